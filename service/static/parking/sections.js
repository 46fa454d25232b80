// The parts of the editor. Each is `{element, read}`, where `read()` gives its fields of the request.

import { h } from "../dom.js";
import { t } from "../texts.js";
import * as field from "./fields.js";
import { fold } from "./sheet.js";
import { daysAfter, spokenWon } from "./units.js";

const UNLISTED = "(unlisted)";
const OPEN_ENDED_MONTHS = 12;

const column = (fields) =>
  h(
    "div.fields",
    fields.map((each) => each.element),
  );
const readAll = (fields) =>
  Object.fromEntries(Object.entries(fields).map(([name, each]) => [name, each.read()]));

export function amountField(label, value, options) {
  const amount = field.money(label, value, options);
  const add = (sum) => [t(`add.${sum}`), () => amount.write((amount.read() ?? 0) + sum)];
  const clear = [t("field.clear"), () => amount.write(null)];
  amount.element.append(field.shortcuts([add(1e6), add(1e7), add(1e8), clear]));
  return amount;
}

/** How much and until when. Money with no end is planned for a year, all of it on call. */
export function basics(request, { today }) {
  const amount = amountField(t("editor.amount"), request.amount, {
    required: true,
    hint: t("editor.amount.hint"),
  });
  const kinds = ["months", "date", "open"].map((kind) => [kind, t(`editor.period.${kind}`)]);
  const kind = field.oneOf(t("editor.period"), periodKind(request), kinds);
  const limits = { min: 1, max: 120, required: true, unit: t("unit.months") };
  const months = field.number(t("editor.months"), request.months, limits);
  const endsOn = field.date(t("editor.ends_on"), request.ends_on, {
    required: true,
    min: today && daysAfter(today, 1),
  });
  const openEnded = h("p.hint", t("editor.period.open.hint"));
  const startsOn = field.date(t("editor.starts_on"), request.starts_on, { hint: t("editor.starts_on.hint") });
  const onCall = field.money(t("editor.on_call"), request.on_call || null, {
    hint: t("editor.on_call.hint"),
  });
  const atOnce = field.check(t("editor.all_at_once"), request.all_at_once ?? request.ends_on, {
    hint: t("editor.all_at_once.hint"),
  });
  const pick = (count) => [t("months", { count }), () => (months.input.value = count)];
  months.element.append(field.shortcuts([1, 3, 6, 12].map(pick)));

  const showKind = () => {
    field.showIf(kind.read() === "months", months);
    field.showIf(kind.read() === "date", endsOn);
    field.showIf(kind.read() !== "open", onCall);
    field.showIf(kind.read() !== "open", atOnce);
    openEnded.hidden = kind.read() !== "open";
  };
  kind.element.addEventListener("change", () => {
    atOnce.input.checked = kind.read() === "date";
    if (kind.read() !== "open" && periodKind(request) === "open") onCall.write(null);
    showKind();
  });
  showKind();

  const read = () => {
    const isDated = kind.read() === "date";
    const common = { amount: amount.read(), starts_on: startsOn.read() };
    if (kind.read() === "open") {
      return {
        ...common,
        months: OPEN_ENDED_MONTHS,
        ends_on: null,
        all_at_once: null,
        on_call: amount.read(),
      };
    }
    return {
      ...common,
      months: isDated ? null : months.read(),
      ends_on: isDated ? endsOn.read() : null,
      all_at_once: atOnce.read() === isDated ? null : atOnce.read(),
      on_call: onCall.read(),
    };
  };
  const more = fold(t("editor.timing"), h("div.fields", startsOn.element, onCall.element), {
    open: Boolean(request.starts_on || request.on_call),
  });
  const main = h(
    "div.fields",
    amount.element,
    kind.element,
    months.element,
    endsOn.element,
    openEnded,
    atOnce.element,
  );
  return { element: [main, more], read, amount };
}

function periodKind({ ends_on: endsOn, months, on_call: onCall, amount }) {
  if (endsOn) return "date";
  return months === OPEN_ENDED_MONTHS && onCall > 0 && onCall === amount ? "open" : "months";
}

export function flows(request) {
  const rows = field.list(t("editor.flows.add"), request.flows ?? [], flowRow);
  const content = h("div.fields", h("p.hint", t("editor.flows.hint")), rows.element);
  const element = fold(t("editor.flows"), content, { open: request.flows?.length > 0 });
  return { element, read: () => ({ flows: rows.read() }) };
}

function flowRow(flow = {}) {
  const ways = ["in", "out"].map((way) => [way, t(`editor.flow.${way}`)]);
  const way = field.oneOf(t("editor.flow"), flow.amount < 0 ? "out" : "in", ways);
  const amount = field.money(t("editor.flow.amount"), flow.amount && Math.abs(flow.amount), {
    required: true,
  });
  const on = field.date(t("editor.flow.on"), flow.on, { required: true });
  const monthly = field.check(t("editor.flow.monthly"), flow.monthly);
  const read = () => ({
    on: on.read(),
    amount: way.read() === "out" ? -amount.read() : amount.read(),
    monthly: monthly.read(),
  });
  return { element: h("div.fields", way.element, amount.element, on.element, monthly.element), read };
}

/** `amount` is the field of the whole sum, which must cover what is held. */
export function holdings(request, catalog, amount) {
  const fields = {
    held: field.list(t("editor.held.add"), request.held ?? [], (held) => heldRow(catalog, held)),
    current_rate: field.rate(t("editor.current_rate"), request.current_rate ?? 0.1, {
      hint: t("editor.current_rate.hint"),
    }),
    last_opened_on: field.date(t("editor.last_opened_on"), request.last_opened_on, {
      hint: t("editor.last_opened_on.hint"),
    }),
  };
  const total = h("p.hint", { role: "status" });
  const heldSum = () => fields.held.read().reduce((sum, held) => sum + held.amount, 0);
  const content = h(
    "div.fields",
    fields.held.element,
    total,
    fields.current_rate.element,
    fields.last_opened_on.element,
  );
  // The whole sum follows the balances, until the saver makes it something larger.
  let followed = null;
  fields.held.element.addEventListener("input", () => {
    if (!amount.read() || amount.read() === followed) amount.write((followed = heldSum()) || null);
  });
  const showTotal = () => {
    const rest = (amount.read() ?? 0) - heldSum();
    const sums = { held: spokenWon(heldSum()), rest: spokenWon(Math.abs(rest)) };
    total.textContent = t(rest < 0 ? "editor.held.over" : "editor.held.total", sums);
    total.classList.toggle("fault", rest < 0);
    total.hidden = heldSum() === 0;
  };
  content.addEventListener("input", showTotal);
  amount.element.addEventListener("input", showTotal);
  showTotal();
  const element = fold(t("editor.held"), content, { open: request.held?.length > 0 });
  return { element, read: () => readAll(fields) };
}

function heldRow(catalog, held) {
  const options = [["", t("field.pick")], [UNLISTED, t("editor.held.unlisted")], ...catalog.products];
  const product = field.select(t("editor.held.product"), held && (held.product_id ?? UNLISTED), options, {
    required: true,
  });
  const rate = field.rate(t("editor.held.rate"), held?.rate, { required: true });
  const bank = field.select(t("editor.held.bank"), held?.bank, [
    ["", t("editor.held.bank.other")],
    ...catalog.banks,
  ]);
  const amount = field.money(t("editor.held.amount"), held?.amount, { required: true });
  const openedOn = field.date(t("editor.held.opened_on"), held?.opened_on);
  const limited = field.check(t("editor.held.limited"), held?.limited, {
    hint: t("editor.held.limited.hint"),
  });
  const isUnlisted = () => product.read() === UNLISTED;
  const showUnlisted = () => [rate, bank].forEach((each) => field.showIf(isUnlisted(), each));
  product.input.onchange = showUnlisted;
  showUnlisted();
  const read = () => ({
    ...(isUnlisted() ? { rate: rate.read(), bank: bank.read() } : { product_id: product.read() }),
    amount: amount.read(),
    opened_on: openedOn.read(),
    limited: limited.read(),
  });
  return {
    element: h(
      "div.fields",
      product.element,
      rate.element,
      bank.element,
      amount.element,
      openedOn.element,
      limited.element,
    ),
    read,
  };
}

export function limits(request, catalog) {
  const picker = (label, options) => (value) =>
    field.select(label, value, [["", t("field.pick")], ...options], { required: true });
  const picks = (name, options) =>
    field.list(t(`editor.${name}.add`), request[name] ?? [], picker(t(`editor.${name}`), options));
  const depositRow = ([bank, sum] = []) => {
    const where = picker(t("editor.existing"), catalog.banks)(bank);
    const amount = field.money(t("editor.existing.amount"), sum, {
      required: true,
      hint: t("editor.existing.hint"),
    });
    return {
      element: h("div.fields", where.element, amount.element),
      read: () => [where.read(), amount.read()],
    };
  };
  const fields = {
    max_accounts: field.number(t("editor.max_accounts"), request.max_accounts ?? 3, { min: 0, max: 10 }),
    min_rate: field.rate(t("editor.min_rate"), request.min_rate),
    savings_banks: field.check(t("editor.savings_banks"), request.savings_banks ?? true),
    app_only: field.check(t("editor.app_only"), request.app_only),
    branch_only: field.check(t("editor.branch_only"), request.branch_only),
    protected: field.check(t("editor.protected"), request.protected ?? true),
    only_banks: picks("only_banks", catalog.banks),
    excluded_banks: picks("excluded_banks", catalog.banks),
    excluded_products: picks("excluded_products", catalog.products),
    existing: field.list(t("editor.existing.add"), Object.entries(request.existing ?? {}), depositRow),
  };
  const [most, least, ...others] = Object.values(fields);
  const pair = h("div.pair", most.element, least.element);
  const element = fold(
    t("editor.limits"),
    h(
      "div.fields",
      pair,
      others.map((each) => each.element),
    ),
  );
  return { element, read: () => ({ ...readAll(fields), existing: sumsByBank(fields.existing.read()) }) };
}

function sumsByBank(deposits) {
  const sums = {};
  for (const [bank, amount] of deposits) sums[bank] = (sums[bank] ?? 0) + amount;
  return sums;
}

export function circumstances(request) {
  const box = (key) => field.check(t(`editor.${key}`), request.circumstances?.includes(key));
  const fields = Object.fromEntries(["couple", "minor", "tax_free"].map((key) => [key, box(key)]));
  const element = fold(t("editor.circumstances"), column(Object.values(fields)));
  return {
    element,
    read: () => ({ circumstances: Object.keys(fields).filter((key) => fields[key].read()) }),
  };
}

/** `given` is the reply's `view.editor.answers`. An empty choice takes the answer back. */
export function answers(given) {
  const options = [
    ...["yes", "no", "unsure"].map((key) => [key, t(`answer.${key}`)]),
    ["", t("answer.again")],
  ];
  const choice = ({ fact, label, question, answer }) => [
    fact,
    field.select(label, answer, options, { hint: question }),
  ];
  const fields = Object.fromEntries(given.map(choice));
  const content = column(Object.values(fields));
  return {
    element: given.length > 0 && fold(t("editor.answers"), content),
    read: () => ({ answers: readAll(fields) }),
  };
}
