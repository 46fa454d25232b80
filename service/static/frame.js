// What surrounds the conversation: the desk picker, the welcome, the specialists, the facts and the alert.

import { byId, h, icon } from "./dom.js";
import { explain, language, t, translatePage } from "./texts.js";

export function agentName(desk, key) {
  return desk.agents.find((agent) => agent.key === key)?.names[language] ?? key;
}

export function drawDesk({ desks, hasLlm }, desk, send) {
  const isLocked = (each) => each.needs_llm && !hasLlm;
  const option = (each) => {
    const title = each.titles[language];
    const text = isLocked(each) ? t("needsKey", { title }) : title;
    return h("option", { value: each.key, selected: each === desk }, text);
  };
  const opener = (text) =>
    h("li", h("button", { disabled: isLocked(desk), onclick: () => send(text) }, h("span", text), icon("next")));

  translatePage();
  document.title = `${desk.titles[language]} · Triage`;
  byId("desk").replaceChildren(...desks.map(option));
  byId("show-memory").hidden = !desk.remembers.length;
  byId("greeting").textContent = t(`greeting.${desk.key}`) ?? t("greeting");
  byId("pitch").textContent = t(`pitch.${desk.key}`) ?? t("pitch");
  byId("needs-key").hidden = !isLocked(desk);
  byId("openers").replaceChildren(...(desk.openers[language] ?? desk.openers.ko ?? []).map(opener));
  byId("message").placeholder = t("placeholder");
  byId("footnote").textContent = t(hasLlm ? "footnoteAi" : "footnote");
}

export function drawProgress(desk, speaker, facts) {
  const member = ({ key }) => h("li", { "aria-current": key === speaker && "true" }, agentName(desk, key));
  byId("team").replaceChildren(...desk.agents.map(member));
  byId("speaker").textContent = agentName(desk, speaker);
  byId("facts").replaceChildren(...facts.map((fact) => h("li", fact)));
  byId("facts-preview").textContent = facts.join(" · ");
  byId("no-facts").hidden = facts.length > 0;
}

/** Says what went wrong. `remedy` names the text of a button that runs `act`. */
export function showTrouble(error, remedy, act) {
  const button = remedy && h("button.button", { "data-text": remedy, onclick: act }, t(remedy));
  byId("trouble").replaceChildren(h("div", icon("alert"), h("p", explain(error)), button));
  if (document.activeElement === document.body) button?.focus();
}

export const clearTrouble = () => byId("trouble").replaceChildren();

export function announce(text) {
  byId("status").textContent = text;
}

/** Scrolls to the end, but not so far that the start of `entry` leaves the screen. */
export function reveal(entry) {
  byId("scroller").scrollTo({ top: entry.offsetTop - 20 });
}

/** The side panel is always open on a wide screen, and folds to one line on a narrow one. */
export function foldProgressOnPhones() {
  const wide = matchMedia("(min-width: 900px)");
  wide.onchange = () => (byId("progress").open = wide.matches);
  wide.onchange();
}
