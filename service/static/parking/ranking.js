// Every product ranked by what it pays on the saver's own amount, after tax.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { explain, language, t } from "../texts.js";
import { bankName } from "./catalog.js";
import { openEditor } from "./editor.js";
import * as field from "./fields.js";
import { amountField } from "./sections.js";
import { openSheet } from "./sheet.js";
import { daysBetween, percent, won } from "./units.js";

const TYPICAL = { amount: 10_000_000, months: 3 };
const MONTHS = [1, 2, 3, 6, 12, 24];
const DAYS = [1, 7, 10];
const FIRST_ROWS = 10;
const ALL_ROWS = 1_000;
const TYPING_MS = 250;

/** `query` holds parameters of GET /api/parking/ranking. Without it, they come from the request so far. */
export function openRanking(conversation, query = queryFor(conversation.lastReply)) {
  const filters = filterForm({ ...TYPICAL, ...query });
  const table = new Table();
  let latest = 0;
  let timer;

  const refresh = async () => {
    const mine = ++latest;
    if (!filters.amount.read() || !filters.amount.input.validity.valid) return table.say(t("ranking.needsAmount"));
    const parameters = new URLSearchParams({ ...filters.read(), language, limit: ALL_ROWS });
    const outcome = await call("GET", `parking/ranking?${parameters}`).catch((error) => error);
    if (mine !== latest) return;
    if (outcome instanceof Error) table.say(explain(outcome), h("button.button", { onclick: refresh }, t("retry")));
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
  const start = startsOn ?? reply?.view?.editor?.today;
  if (endsOn && start && start < endsOn) query.days = daysBetween(start, endsOn);
  return query;
}

function filterForm(query) {
  const spans = (unit, usual) => {
    const counts = [...new Set([...usual, query[unit]])].filter(Boolean).sort((one, other) => one - other);
    return counts.map((count) => [`${unit}=${count}`, t(unit, { count })]);
  };
  const amount = amountField(t("ranking.amount"), query.amount);
  const span = query.days ? `days=${query.days}` : `months=${query.months}`;
  const period = field.select(t("ranking.period"), span, [...spans("days", DAYS), ...spans("months", MONTHS)]);
  const bonuses = field.check(t("ranking.bonuses"), query.assume === "all");
  const banksOnly = field.check(t("ranking.banksOnly"), query.savings_banks === false);
  const daily = field.check(t("ranking.daily"), query.payout === "daily");
  const read = () => {
    const [unit, count] = period.read().split("=");
    return {
      amount: amount.read(),
      [unit]: Number(count),
      assume: bonuses.read() ? "all" : "none",
      savings_banks: !banksOnly.read(),
      ...(daily.read() && { payout: "daily" }),
    };
  };
  const toggles = h("div.toggles", bonuses.element, banksOnly.element, daily.element);
  return { element: h("div.filters", amount.element, period.element, toggles), read, amount };
}

class Table {
  #ranking = null;
  #showsAll = false;
  #picked = new Set();
  #search = h("input", { type: "search", placeholder: t("ranking.search"), "aria-label": t("ranking.search") });
  #compare = field.check(t("ranking.compare"), false);
  #results = h("div.results");
  #count = h("p.unseen", { role: "status" });

  constructor() {
    const finder = h("div.finder", { oninput: () => this.#draw() }, this.#search, this.#compare.element);
    this.element = h("div", finder, this.#count, this.#results);
    this.say(t("loading"));
  }

  say(text, button) {
    this.#ranking = null;
    this.#results.ariaBusy = false;
    this.#count.textContent = text;
    fill(this.#results, h("p.hint", text), button);
  }

  markStale() {
    this.#results.ariaBusy = true;
  }

  show(ranking) {
    this.#ranking = ranking;
    this.#results.ariaBusy = false;
    this.#draw();
  }

  #draw() {
    if (!this.#ranking) return;
    const ranked = this.#ranking.products.map((product, index) => ({ ...product, rank: index + 1 }));
    const found = ranked.filter((product) => this.#isWanted(product));
    const shown = this.#showsAll ? found : found.slice(0, FIRST_ROWS);
    const showAll = () => {
      this.#showsAll = true;
      this.#draw();
      this.#results.querySelectorAll("tbody input")[FIRST_ROWS].focus();
    };
    const headings = ["rank", "product", "net"].map((key) => h("th", { scope: "col" }, t(`ranking.${key}`)));
    const table = h("table", h("thead", h("tr", headings)), h("tbody", shown.map((product) => this.#row(product))));
    const none = t(this.#compare.read() && !this.#picked.size ? "ranking.nonePicked" : "ranking.none");
    this.#count.textContent = t("ranking.count", { count: found.length });
    fill(
      this.#results,
      found.length ? table : h("p.hint", none),
      shown.length < found.length && h("button.button", { onclick: showAll }, t("ranking.all", { count: found.length })),
      h("p.hint", t("ranking.notice", { day: this.#ranking.as_of, sources: this.#ranking.sources })),
    );
  }

  #isWanted(product) {
    if (this.#compare.read()) return this.#picked.has(product.id);
    const plain = (text) => text.normalize("NFKC").toLowerCase();
    const names = plain([product.bank, product.bank_en, product.name].join("")).replace(/\s/g, "");
    return plain(this.#search.value).split(/\s+/).every((word) => names.includes(word));
  }

  #row(product) {
    const onchange = (event) => (event.target.checked ? this.#picked.add(product.id) : this.#picked.delete(product.id));
    const label = t("ranking.pick", { name: `${bankName(product)} ${product.name}` });
    const pick = h("input", { type: "checkbox", checked: this.#picked.has(product.id), "aria-label": label, onchange });
    const terms = [t(`payout.${product.payout}`), ...(product.notes ?? [])];
    const bare = product.net_without_bonuses !== product.net;
    return h(
      "tr",
      h("td", h("label", h("b", product.rank), pick)),
      h(
        "th",
        { scope: "row" },
        h("small", bankName(product)),
        h("strong", product.name),
        h("p", t("ranking.rate", { rate: percent(product.rate) })),
        bare && h("p", t("ranking.bare", { rate: percent(product.rate_without_bonuses), net: won(product.net_without_bonuses) })),
        h("small", terms.join(" · ")),
      ),
      h("td", h("b", won(product.net)), h("small", t("ranking.perDay", { net: won(product.net_per_day) }))),
    );
  }
}
