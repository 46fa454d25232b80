// Every product ranked by what it pays on the saver's own amount, after tax.

import { call } from "../api.js";
import { h } from "../dom.js";
import { explain, language, t } from "../texts.js";
import { PARKING } from "./catalog.js";
import { openEditor } from "./editor.js";
import * as field from "./fields.js";
import { RankingTable } from "./ranking-table.js";
import { amountField } from "./sections.js";
import { openSheet } from "./sheet.js";
import { daysBetween, today } from "./units.js";

const TYPICAL = { amount: 10_000_000, months: 3 };
const MONTHS = [1, 2, 3, 6, 12, 24];
const DAYS = [1, 7, 10];
const ALL_ROWS = 10_000;
const TYPING_MS = 250;

/** `query` holds parameters of GET /api/parking/ranking. Without it, they come from the request so far. */
export function openRanking(conversation, query = queryFor(conversation.lastReply)) {
  const filters = filterForm({
    ...query,
    amount: query.amount ?? TYPICAL.amount,
    months: query.months ?? TYPICAL.months,
  });
  const table = new RankingTable();
  let latest = 0;
  let timer;

  const refresh = async () => {
    const mine = ++latest;
    if (!filters.amount.read() || !filters.amount.input.validity.valid)
      return table.say(t("ranking.needsAmount"));
    const parameters = new URLSearchParams({ ...filters.read(), language, limit: ALL_ROWS });
    const outcome = await call("GET", `${PARKING}/ranking?${parameters}`).catch((error) => error);
    if (mine !== latest) return;
    if (outcome instanceof Error)
      table.say(explain(outcome), h("button.button", { onclick: refresh }, t("retry")));
    else table.show(outcome);
  };
  filters.element.addEventListener("input", () => {
    latest += 1;
    table.markStale();
    clearTimeout(timer);
    timer = setTimeout(refresh, TYPING_MS);
  });
  const plan = () => {
    const { amount, months, savings_banks } = filters.read();
    sheet.close();
    openEditor(conversation, { amount, savings_banks, ...(months && { months, ends_on: null }) });
  };
  const sheet = openSheet("ranking", [
    h("div.scrolls", filters.element, table.element),
    h("footer", h("button.button.primary", { onclick: plan }, t("ranking.plan"))),
  ]);
  refresh();
}

function queryFor(reply) {
  const { amount, months, starts_on: startsOn, ends_on: endsOn, savings_banks } = reply?.state ?? {};
  const query = { savings_banks };
  if (amount) query.amount = amount;
  if (months) query.months = months;
  const start = startsOn ?? today();
  if (endsOn && start < endsOn) query.days = daysBetween(start, endsOn);
  return query;
}

/** The chat can rank by more than the table has controls for. */
function isOnlyInChat(name, value) {
  return (
    ["branch", "app", "condition", "min_rate"].includes(name) || (name === "payout" && value !== "daily")
  );
}

function filterForm(query) {
  const spans = (unit, usual) => {
    const counts = [...new Set([...usual, query[unit]])].filter(Boolean).sort((one, other) => one - other);
    return counts.map((count) => [`${unit}=${count}`, t(unit, { count })]);
  };
  const amount = amountField(t("ranking.amount"), query.amount);
  const span = query.days ? `days=${query.days}` : `months=${query.months}`;
  const period = field.select(t("ranking.period"), span, [
    ...spans("days", DAYS),
    ...spans("months", MONTHS),
  ]);
  const bonuses = field.check(t("ranking.bonuses"), query.assume === "all");
  const banksOnly = field.check(t("ranking.banksOnly"), query.savings_banks === false);
  const daily = field.check(t("ranking.daily"), query.payout === "daily");
  const asked = Object.entries(query).filter(([name, value]) => value && isOnlyInChat(name, value));
  const narrowed = field.check(t("ranking.narrowed"), true);
  const read = () => {
    const [unit, count] = period.read().split("=");
    return {
      ...(narrowed.read() && Object.fromEntries(asked)),
      amount: amount.read(),
      [unit]: Number(count),
      assume: bonuses.read() ? "all" : "none",
      savings_banks: !banksOnly.read(),
      ...(daily.read() && { payout: "daily" }),
    };
  };
  const toggles = h(
    "div.toggles",
    bonuses.element,
    banksOnly.element,
    daily.element,
    asked.length > 0 && narrowed.element,
  );
  return { element: h("div.filters", amount.element, period.element, toggles), read, amount };
}
