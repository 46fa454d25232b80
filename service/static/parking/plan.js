// One plan: its accounts and warnings in sight, and its steps, chart and calculation folded.

import { download, sessionPath } from "../api.js";
import { h, icon } from "../dom.js";
import { showAlert } from "../frame.js";
import { explain, language } from "../texts.js";
import { balanceChart } from "./chart.js";
import { fold } from "./sheet.js";
import { day, today, won } from "./units.js";

export const lines = (texts) =>
  h(
    "ul.lines",
    texts.map((text) => h("li", text)),
  );

export function planFigures({ figures }, { say, data, language }) {
  const figure = (key, amount) => h("div", h("dt", say(key)), h("dd", won(amount, language)));
  return h(
    "dl.figures",
    figure("plan.bare", figures.net_without_bonuses),
    figure("plan.present", data.present.net),
  );
}

export function planBody(plan, context) {
  const { say } = context;
  const sums = plan.calculation.map((line) =>
    h(/^\s/.test(line) ? "li.part" : "li", line.replace(/^[\s·]+/, "")),
  );
  return [
    h(
      "ul.accounts",
      plan.accounts.map((each) => account(each, say)),
      plan.left && h("li", h("small", plan.left)),
    ),
    plan.conditions.length > 0 && conditions(plan.conditions, say),
    warnings(plan, say),
    plan.steps.length > 0 && fold(say("plan.steps"), steps(plan, context)),
    plan.accounts.length > 0 && fold(say("plan.chart"), balanceChart(plan, context)),
    fold(say("plan.calculation"), h("ul.calculation", sums), { open: context.isDetailed }),
  ];
}

function account({ name, amount, rate, note, held }, say) {
  return h(
    "li",
    h("strong", name, held && h("span.badge.held", say("plan.held"))),
    h("span", amount),
    h("b", rate),
    note && h("small", note),
  );
}

function conditions(texts, say) {
  return h(
    "div.conditions",
    h("h3", say("plan.conditions")),
    h(
      "ul",
      texts.map((text) => h("li", icon("check"), text)),
    ),
  );
}

/** No serious warning is ever folded. */
export function warnings({ warnings: texts, serious_warnings: serious }, say) {
  if (texts.length === 0) return null;
  const inSight = Math.max(serious, 1);
  const rest = texts.slice(inSight);
  return h(
    "div.warnings",
    h("h3", icon("alert"), say("plan.warnings")),
    lines(texts.slice(0, inSight)),
    rest.length > 0 && fold(say("plan.moreWarnings", { count: rest.length }), lines(rest)),
  );
}

function steps(plan, context) {
  const { say, language, conversation } = context;
  const firstOpen = plan.steps.findIndex((each) => !each.done);
  const step = ({ on, text, done }, index) => {
    const set = { plan: plan.key, done: index + 1 };
    const onclick = () =>
      conversation.press(say("plan.didSteps", { count: index + 1, plan: plan.title }), set);
    const isWithdrawal = index === plan.steps.length - 1;
    const canBeDone = !done && !isWithdrawal && (on <= today() || index === firstOpen);
    const button = canBeDone && h("button.button.live", { onclick }, icon("check"), say("plan.done"));
    return h(done ? "li.done" : "li", h("time", { datetime: on }, day(on, language)), h("p", text), button);
  };
  const onclick = () => saveCalendar(conversation.sessionId, plan.key);
  return [
    h("ol.timeline", plan.steps.map(step)),
    h("button.button.live", { onclick }, icon("calendar"), say("plan.calendar")),
  ];
}

/** Fetched rather than linked, since a link can't carry the API key. */
async function saveCalendar(sessionId, key) {
  try {
    const href = URL.createObjectURL(
      await download(`${sessionPath(sessionId)}/plan.ics?plan=${key}&language=${language}`),
    );
    h("a", { href, download: "plan.ics" }).click();
  } catch (error) {
    showAlert(explain(error), "retry", () => saveCalendar(sessionId, key));
  }
}
