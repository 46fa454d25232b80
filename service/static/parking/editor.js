// "내 조건": a form for the whole request. It sends what was changed as `set`, which needs no reading.

import { fill, h } from "../dom.js";
import { showAlert } from "../frame.js";
import { remembered } from "../memory.js";
import { explain, explainRefusal, t } from "../texts.js";
import { loadCatalog } from "./catalog.js";
import { check } from "./fields.js";
import { answers, basics, circumstances, flows, holdings, limits } from "./sections.js";
import { openSheet } from "./sheet.js";
import { day, spokenWon } from "./units.js";

const PERIOD = ["months", "ends_on"];
// The desk would move these along with the field that was changed. What the form shows must stand.
const FOLLOWERS = { held: "amount", amount: "on_call", months: "all_at_once", ends_on: "all_at_once" };

/** `proposed` holds values to start from that the desk doesn't have yet, such as the ranking's amount. */
export async function openEditor(conversation, proposed = {}) {
  const form = h("form", h("p.scrolls.hint", t("loading")));
  const sheet = openSheet("editor", form);
  let catalog;
  try {
    catalog = await loadCatalog();
  } catch (error) {
    sheet.close();
    return showAlert(explain(error), "retry", () => openEditor(conversation, proposed));
  }
  const { state, view } = conversation.lastReply ?? { state: await remembered(conversation.desk.key) };
  const before = requestForm(state, view, catalog).read();
  const request = requestForm({ ...state, ...proposed }, view, catalog);
  const skip = check(t("editor.skip"), false, { hint: t("editor.skip.hint") });
  const fault = h("p.fault", { role: "alert" });
  const submit = h("button.button.primary", t("editor.submit"));

  const send = async (text, set) => {
    if (submit.disabled) return;
    submit.disabled = true;
    fault.textContent = "";
    const refusal = await conversation.send(text, set);
    submit.disabled = false;
    if (!refusal) return sheet.close();
    const cause = explainRefusal(refusal);
    if (sheet.open) fault.textContent = cause;
    else showAlert(cause);
  };
  const undo = h("button.button", { type: "button", onclick: () => send(t("editor.undo"), { undo: true }) });
  undo.append(t("editor.undo"));

  form.onsubmit = (event) => {
    event.preventDefault();
    const after = request.read();
    const set = changes(before, after);
    const text = summary(after, set);
    if (skip.read()) set.skip_questions = true;
    send(text, Object.keys(set).length ? withFollowers(set, after) : { show: "plans" });
  };
  // The browser can point at a faulty field only if it is in sight.
  form.addEventListener(
    "invalid",
    (event) => event.target.closest("details")?.setAttribute("open", ""),
    true,
  );
  fill(
    form,
    h("div.scrolls", request.elements, h("div.fields", skip.element)),
    h("footer", fault, view?.editor?.can_undo && undo, submit),
  );
}

function requestForm(request, view, catalog) {
  const first = basics(request, catalog);
  const sections = [
    first,
    flows(request),
    holdings(request, catalog, first.amount),
    limits(request, catalog),
    circumstances(request),
    answers(view?.editor?.answers ?? []),
  ];
  return {
    elements: sections.map((section) => section.element),
    read: () => Object.assign({}, ...sections.map((section) => section.read())),
  };
}

/** Only what the saver touched, so that nothing the form can't show is overwritten. */
function changes(before, after) {
  const isChanged = ([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name]);
  // Either way of giving the period clears the other.
  const isNeeded = ([name, value]) => value !== null || !PERIOD.includes(name);
  return Object.fromEntries(Object.entries(after).filter(isChanged).filter(isNeeded));
}

function withFollowers(set, request) {
  const followers = Object.keys(set).flatMap((name) => FOLLOWERS[name] ?? []);
  return { ...Object.fromEntries(followers.map((name) => [name, request[name]])), ...set };
}

/** The line that stands for the change in the log. */
function summary(request, set) {
  const period = request.ends_on
    ? t("until", { day: day(request.ends_on) })
    : t("months", { count: request.months });
  const others = Object.keys(set).filter((name) => name !== "amount" && !PERIOD.includes(name));
  const lines = [t("editor.sent", { amount: spokenWon(request.amount), period })];
  if (others.length)
    lines.push(t("editor.sent.others", { names: others.map((name) => t(`editor.${name}`)).join(", ") }));
  return lines.join("\n");
}
