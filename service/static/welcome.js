// The first screen: earlier conversations, a greeting, the desk's tools and messages to start with.

import { byId, fill, h, icon } from "./dom.js";
import { isEmbedded } from "./embedding.js";
import { recentAt } from "./recent.js";
import { language, t } from "./texts.js";

const EARLIER_SHOWN = 3;

export function drawWelcome(conversation, resume) {
  const { desk, hasLlm, extras } = conversation;
  const isLocked = desk.needs_llm && !hasLlm;
  const greeting = desk.greetings?.[language];
  const earlier = isEmbedded ? [] : recentAt(desk.key).slice(0, EARLIER_SHOWN);
  const opener = (text) => {
    const attributes = { disabled: isLocked, onclick: () => conversation.send(text) };
    return h("li", h("button", attributes, h("span", text), icon("next")));
  };

  fill(
    byId("earlier"),
    earlier.map((session) => earlierSession(session, resume)),
  );
  byId("greeting").textContent = t(`greeting.${desk.key}`) ?? t("greeting");
  byId("pitch").textContent = greeting || (t(`pitch.${desk.key}`) ?? t("pitch"));
  byId("needs-key").hidden = !isLocked;
  fill(byId("tiles"), (extras?.tools ?? []).map(tile));
  fill(byId("openers"), (desk.openers[language] ?? Object.values(desk.openers)[0] ?? []).map(opener));
}

function earlierSession({ id, summary, at }, resume) {
  const when = new Date(at).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
  const words = h("span", h("strong", summary || t("chat")), h("small", when));
  return h("li", h("button", { onclick: () => resume(id) }, words, h("b", t("continue"))));
}

function tile(tool) {
  const words = h("span", h("strong", t(tool.key)), h("small", t(`${tool.key}.pitch`)));
  return h("button", { onclick: () => tool.open() }, icon(tool.icon), words);
}
