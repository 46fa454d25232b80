// The entries of the conversation's log.

import { h, icon, marked, withWholeDates } from "./dom.js";
import { advice } from "./plans.js";
import { t } from "./texts.js";

const label = (selector, key) => h(selector, { "data-text": key }, t(key));

export function userMessage(text) {
  return h("div.message.user", label("span.unseen", "you"), h("p", text));
}

export function markUnanswered(message, isUnanswered) {
  message.querySelector(".unanswered")?.remove();
  if (isUnanswered) message.append(label("span.unanswered", "unanswered"));
}

/** An answer of a continued conversation, of which only the text is known. */
export function earlierAnswer(text) {
  return h("div.message.answer", byline([], t("assistant")), body(text));
}

export function answer(reply, nameOf, choose) {
  // Someone who asked for JSON gets JSON.
  const json = asJson(reply.answer);
  const showsPlans = reply.view?.plans && !json;
  const text = showsPlans ? reply.view.lead : reply.answer;
  const route = reply.handoffs.map((handoff) => nameOf(handoff.from));
  return h(
    "div.message.answer",
    { tabindex: -1 },
    byline(route, nameOf(reply.agent), reply.ai_generated),
    h("div", { lang: reply.language }, text && body(text, reply.question), showsPlans && advice(reply)),
    reply.data && !showsPlans && !json && h("details.data", label("summary", "data"), code(reply.data)),
    reply.degraded && h("p.degraded", icon("alert"), label("span", "degraded")),
    reply.question && choices(reply, choose),
  );
}

/** The answer while it is on its way. Screen readers skip it, and hear the finished one once. */
export function draft(speaker, mayBeAi) {
  const dots = h("div.dots", h("span"), h("span"), h("span"));
  const element = h("div.message.draft", { "aria-hidden": true }, byline([], speaker), dots);
  const route = [];
  let text = "";
  const redraw = () => element.replaceChildren(byline(route, speaker, mayBeAi && Boolean(text)), text ? body(text) : dots);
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

function byline(route, speaker, isAi) {
  return h(
    "div.byline",
    h("img", { src: "/static/favicon.svg", alt: "", width: 22, height: 22 }),
    route.length > 0 && h("span.route", label("span.unseen", "route"), route.map((name) => h("span", name, icon("next")))),
    h("strong", speaker),
    isAi && label("span.badge.ai", "ai"),
  );
}

function body(text, question) {
  const json = asJson(text);
  if (json) return code(json);
  const line = (each) => {
    const selector = each === question?.text ? "p.question" : each.startsWith("※") ? "p.note" : "p";
    const parts = marked(each, /\*\*(.+?)\*\*/, "b");
    return h(selector, parts.map((part) => (part instanceof Node ? part : withWholeDates(part))));
  };
  return h("div.text", text.split(/\n{2,}/).map((paragraph) => h("div", paragraph.split("\n").map(line))));
}

function choices({ question, language }, choose) {
  // The second click of a double click would answer the next question, unseen.
  const button = (text) => h("button.button", { onclick: (event) => event.detail < 2 && choose(text) }, text);
  return h("div.choices", { role: "group", "aria-label": question.text, lang: language }, question.choices.map(button));
}

const code = (value) => h("pre", { tabindex: 0 }, JSON.stringify(value, null, 2));

function asJson(text) {
  try {
    return text.startsWith("{") && JSON.parse(text);
  } catch {
    return false;
  }
}
