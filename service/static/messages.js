// How each entry of the log looks. A message is `{n, role, text, author, view, data, …}`.

import { h, icon } from "./dom.js";
import { asJson, code, prose } from "./prose.js";
import { t } from "./texts.js";

/** An element whose text follows the language switch. */
export const worded = (selector, key) => h(selector, { "data-text": key }, t(key));

export function userMessage(text) {
  return h("div.message.user", worded("span.unseen", "you"), h("p", text));
}

export function markUnanswered(message, isUnanswered) {
  message.querySelector(".unanswered")?.remove();
  if (isUnanswered) message.append(worded("span.unanswered", "unanswered"));
}

export function personMessage(text) {
  return h(
    "div.message.person",
    h("div.byline", icon("person"), worded("strong", "person")),
    h("p.text", text),
  );
}

/** `layOut(message)` is the desk's own way to show an answer, if it has one. */
export function answer(message, { nameOf, layOut, rate }) {
  const route = (message.handoffs ?? []).map((handoff) => nameOf(handoff.from));
  const speaker = message.author ? nameOf(message.author) : t("assistant");
  // Someone who asked for JSON gets JSON.
  const isJson = Boolean(asJson(message.text));
  const laidOut = !isJson && tryLayout(layOut, message);
  const text = () => prose(message.text, { question: message.question?.text, isAi: message.ai_generated });
  const hasOtherData = Boolean(message.data) && !isJson && !laidOut;
  return h(
    "div.message.answer",
    { tabindex: -1 },
    byline(route, speaker, message.ai_generated),
    h("div.body", { lang: message.language }, laidOut || text()),
    hasOtherData && h("details.data", worded("summary", "data"), code(message.data)),
    message.degraded && h("p.degraded", icon("alert"), worded("span", "degraded")),
    thumbs((helpful) => rate(message.n, helpful)),
  );
}

/** The answer while it is on its way. Screen readers skip it, and hear the finished one once. */
export function draft(speaker, mayBeAi) {
  const dots = h("div.dots", h("span"), h("span"), h("span"));
  const element = h("div.message.draft", { "aria-hidden": true }, byline([], speaker), dots);
  const route = [];
  let text = "";
  const redraw = () => {
    element.replaceChildren(byline(route, speaker, mayBeAi && text !== ""), text ? prose(text) : dots);
  };
  return {
    element,
    handOff(from, to) {
      route.push(from);
      speaker = to;
      redraw();
    },
    write(delta) {
      text = delta.replace ? delta.text : text + delta.text;
      redraw();
    },
  };
}

/** A layout that fails must not cost the user the answer, which is whole as text too. */
function tryLayout(layOut, message) {
  try {
    return layOut?.(message);
  } catch (error) {
    reportError(error);
    return null;
  }
}

function byline(route, speaker, isAi) {
  const passed = route.map((name) => h("span", name, icon("next")));
  return h(
    "div.byline",
    route.length > 0 && h("span.route", worded("span.unseen", "route"), passed),
    h("strong", speaker),
    isAi && worded("span.badge.ai", "ai"),
  );
}

function thumbs(rate) {
  const note = h("span", { role: "status" });
  const press = async (pressed, helpful) => {
    try {
      await rate(helpful);
    } catch {
      note.textContent = t("notRated");
      return;
    }
    for (const each of buttons) each.setAttribute("aria-pressed", each === pressed);
    note.textContent = t("rated");
  };
  const buttons = ["helpful", "unhelpful"].map((key) => {
    const onclick = (event) => press(event.currentTarget, key === "helpful");
    const attributes = { "data-label": key, "aria-label": t(key), "aria-pressed": "false", onclick };
    return h(`button.${key}`, attributes, icon("thumb"));
  });
  return h("div.thumbs", buttons, note);
}
