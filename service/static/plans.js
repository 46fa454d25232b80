// Lays out the advice: `view` has the server's words for it, and `data` its figures.

import { h, icon, marked, withWholeDates } from "./dom.js";
import { textIn } from "./texts.js";

const RATE = /(\d+(?:\.\d+)?%)/;
const PERIOD = / ?\((.*)\)/;
const FIRST_SENTENCE = /^(.*?\.)(?= )/;
const CLAUSE = /.+?(?:, | (?=\()|$)/g;
const DATED = /^(\d{4}-\d\d-\d\d):?\s*(.*)$/s;

let groups = 0;

export function advice({ data, view, language, state }) {
  const say = (key, values) => textIn(language, key, values);
  const won = (amount) => say("won", { amount: amount.toLocaleString("en-US") });
  const words = { say, won, language };
  const stays = data.reason === "stay";
  const plans = data.plans.map((figures) => ({
    ...view.plans[figures.kind],
    figures,
    isFirstShown: figures.kind === data.recommended,
    isRecommended: figures.kind === data.recommended && !stays,
  }));

  const detail = h("section.detail", { "aria-live": "off" });
  const show = (plan) => detail.replaceChildren(...details(plan, view, state, words).filter(Boolean));
  show(plans.find((plan) => plan.isFirstShown));
  const group = `plans-${++groups}`;
  const cards = plans.map((plan) => card(plan, group, show, detail, words));

  return h(
    "div.advice",
    h("h2", view.heading.replace(PERIOD, "").replace(/:$/, ""), " ", h("small", view.heading.match(PERIOD)?.[1])),
    h("p.recommendation", marked(view.recommendation, FIRST_SENTENCE, "strong")),
    chart(plans, data.present.net, stays, words),
    h("div.cards", { role: "radiogroup", "aria-label": say("plans") }, cards),
    detail,
    h("footer", h("p", view.assumptions), h("p", withWholeDates(view.notice))),
  );
}

function card(plan, group, show, detail, { say, won }) {
  const choice = h("input", {
    type: "radio",
    name: group,
    checked: plan.isFirstShown,
    "aria-label": [plan.title, plan.net, plan.isRecommended && say("recommended")].filter(Boolean).join(", "),
    onchange: () => show(plan),
  });
  // A tap goes on to the details, which may be a screen away. Arrow keys stay among the cards.
  const onclick = (event) => event.detail && setTimeout(() => detail.scrollIntoView({ block: "nearest" }));
  const count = plan.warnings.length;
  const accounts = plan.accounts.map((line, index) => account(line, plan.figures.accounts[index]));
  return h(
    plan.isRecommended ? "div.card.recommended" : "div.card",
    h("header", h("h3", plan.title), plan.isRecommended && h("span.badge", say("recommended"))),
    h("p.net", plan.net),
    h("p.bare", h("span", say("noConditionsMet")), " ", h("b", won(plan.figures.net_without_bonuses))),
    plan.remark ? h("p.remark", plan.remark) : h("ul.accounts", accounts),
    h(
      "label",
      { onclick },
      choice,
      h("span.idle", say("showPlan")),
      h("span.chosen", say("shownPlan")),
      count > 0 && h("span.count", icon("alert"), say("warningCount", { count })),
    ),
  );
}

/** The name gets a line of its own, and the rates with and without bonuses the same weight. */
function account(line, figures) {
  if (!figures) return h("li", line); // The money left unplaced.
  const name = figures.name.trim().replace(/\s+/g, " ");
  const end = line.includes(name) ? line.indexOf(name) + name.length : 0;
  const terms = line.slice(end).replace(/^[,\s]+/, "").match(CLAUSE) ?? [];
  const clauses = terms.map((term) => [h("span", marked(term, RATE, "b")), " "]);
  return h("li", h("strong", line.slice(0, end)), clauses);
}

function chart(plans, present, stays, { say, won }) {
  const most = Math.max(1, present, ...plans.map((plan) => plan.figures.net));
  const row = (selector, title, amount, text) => {
    const bar = h("span.fill");
    bar.style.width = `${(100 * amount) / most}%`;
    return h(selector, h("span", title), h("span.track", bar), h("b", text));
  };
  const rows = plans.map((plan) =>
    row(plan.isRecommended ? "li.recommended" : "li", plan.title, plan.figures.net, plan.net),
  );
  const forScale = row(stays ? "li.recommended" : "li", say("present"), present, won(present));
  return h("ul.chart", { "aria-label": say("chart") }, forScale, rows);
}

function details(plan, view, state, { say, language }) {
  const part = (selector, title, items) => items.length > 0 && h(selector, h("h4", title), h("ul", items));
  const steps = plan.steps.map((line) => step(line, language));
  const conditions = plan.conditions.map((line) => h("li", icon("check"), h("span", line)));
  const warnings = [...plan.warnings, ...view.unsure].map((line) => h("li", line));
  const sums = plan.calculation.map((line) => h(/^\s/.test(line) ? "li.part" : "li", line.replace(/^[\s·]+/, "")));
  const timeline = steps.length > 0 && h("div.steps", h("h4", say("steps")), h("ol.timeline", steps));
  const cautions = [
    part("div.warnings", [icon("alert"), say("warnings")], warnings),
    part("div.conditions", say("conditions"), conditions),
  ].filter(Boolean);
  return [
    h("h3", plan.title, plan.isRecommended && h("span.badge", say("recommended"))),
    plan.remark && h("p.remark", plan.remark),
    h("div.columns", cautions.length > 0 && h("div.cautions", cautions), timeline),
    h(
      "details.calculation",
      { open: state.output_format === "detailed" },
      h("summary", say("calculation"), icon("next")),
      h("ul", sums),
    ),
  ];
}

function step(line, language) {
  const [, day, action = line] = line.match(DATED) ?? [];
  const format = { year: "numeric", month: "short", day: "numeric", weekday: "short", timeZone: "UTC" };
  const date = day && h("time", { datetime: day }, new Date(day).toLocaleDateString(language, format));
  return h("li", date, action.match(/.+?(?:, |$)/g).map((clause) => h("p", clause)));
}
