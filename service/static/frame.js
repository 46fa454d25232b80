// What surrounds the conversation: the bar, the side panel, and the notices above the composer.

import { byId, fill, h, icon } from "./dom.js";
import { givenSession, isEmbedded } from "./embedding.js";
import { worded } from "./messages.js";
import { language, t, translatePage } from "./texts.js";

export function agentName(desk, key) {
  if (key === "person") return t("person");
  return desk.agents.find((agent) => agent.key === key)?.names[language] ?? key;
}

export function drawFrame({ desks, hasLlm }, desk) {
  const option = (each) => {
    const title = each.titles[language];
    const text = each.needs_llm && !hasLlm ? t("needsKey", { title }) : title;
    return h("option", { value: each.key, selected: each === desk }, text);
  };
  const title = desk.titles[language];
  const hasChoice = desks.length > 1 && !isEmbedded;

  translatePage();
  paint(desk.color);
  document.title = hasChoice ? `${title} · Triage` : title;
  const logo = h("img", { src: "/static/favicon.svg", alt: "", width: 28, height: 28 });
  fill(byId("brand"), hasChoice ? [logo, h("span.product", "Triage")] : h("span", title));
  fill(byId("desk"), desks.map(option));
  byId("picker").hidden = !hasChoice;
  byId("show-memory").hidden = !desk.remembers.length || Boolean(givenSession);
  byId("message").placeholder = t("placeholder");
  byId("footnote").textContent = t(hasLlm ? "footnoteAi" : "footnote");
}

/** A desk's tools are `{key, icon, open}`, where `key` names a text. */
export function drawTools(tools) {
  const button = (tool) =>
    h("button.button", { onclick: () => tool.open() }, icon(tool.icon), h("span", t(tool.key)));
  fill(byId("tools"), tools.map(button));
}

export function drawProgress(desk, speaker, facts) {
  const member = ({ key }) => h("li", { "aria-current": key === speaker && "true" }, agentName(desk, key));
  fill(byId("team"), desk.agents.map(member));
  fill(
    byId("facts"),
    facts.map((fact) => h("li", fact)),
  );
  byId("facts-panel").hidden = facts.length === 0;
}

/** Says that a person has the conversation, by the key of a text, or nothing. */
export function drawPresence(key) {
  fill(byId("presence"), key && h("p", icon("person"), worded("span", key)));
}

/** Says what went wrong. `remedy` names the text of a button that runs `act`. */
export function showAlert(text, remedy, act) {
  const button = remedy && h("button.button", { "data-text": remedy, onclick: act }, t(remedy));
  fill(byId("trouble"), h("div", icon("alert"), h("p", text), button));
  if (document.hasFocus() && document.activeElement === document.body) button?.focus();
}

export const clearAlert = () => fill(byId("trouble"));

export function announce(text) {
  byId("status").textContent = text;
}

/** Scrolls to the end, but not so far that the start of `entry` leaves the screen. */
export function reveal(entry) {
  byId("scroller").scrollTo({ top: entry.offsetTop - 12 });
}

/** Black or white, whichever has more contrast with a colour written `#rrggbb`. */
export function inkOn(color) {
  const [red, green, blue] = color.match(/\w\w/g).map((hex) => (parseInt(hex, 16) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 ? "#000" : "#fff";
}

function paint(color) {
  const root = document.documentElement;
  root.classList.toggle("painted", Boolean(color));
  root.style.setProperty("--accent-fill", color || "");
  root.style.setProperty("--on-accent", color ? inkOn(color) : "");
}
