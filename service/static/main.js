// Starts the page, and decides which conversation is on it.

import { call, sessionPath } from "./api.js";
import { startComposer } from "./composer.js";
import { Conversation } from "./conversation.js";
import { confirmReset } from "./dialogs.js";
import { byId } from "./dom.js";
import { earlierSession, givenSession, isEmbedded, tellHost } from "./embedding.js";
import { announce, drawFrame, drawTools, inkOn, showAlert } from "./frame.js";
import { showMemory } from "./memory.js";
import { forgetRecent } from "./recent.js";
import { explain, language, switchLanguage, t, translatePage } from "./texts.js";
import { drawWelcome } from "./welcome.js";

/** The desks that bring parts of their own. */
const EXTRAS = { parking: () => import("./parking/extras.js") };

const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
const leftHere = history.state?.session;

let service;
let conversation;

const deskCalled = (key) => service.desks.find((desk) => desk.key === key);

async function load() {
  const wanted = givenSession ? null : new URLSearchParams(location.search).get("desk");
  try {
    const { desks, model } = await call("GET", givenSession ? `${sessionPath(givenSession)}/desk` : "desks");
    service = { desks, hasLlm: model !== "builtin" };
  } catch (error) {
    const hasEnded = givenSession && [401, 404].includes(error.status);
    return hasEnded ? showAlert(t("signInAgain")) : showAlert(explain(error), "retry", load);
  }
  const isUnknown = wanted && !deskCalled(wanted);
  // A site that names a desk wrongly mustn't get some other desk.
  if (!(isUnknown && isEmbedded)) await begin(deskCalled(wanted) ?? service.desks[0], givenSession);
  if (isUnknown) return showAlert(t("errors.unknown_desk"));
  const carriedOver = sessionToCarryOver();
  if (carriedOver) await resume(carriedOver);
}

/** The widget goes on from page to page of its site, and Back returns to what was left. Else the user picks. */
function sessionToCarryOver() {
  if (isEmbedded) return givenSession ?? earlierSession;
  return cameBack && leftHere;
}

async function begin(desk, sessionId = null) {
  const extras = Object.hasOwn(EXTRAS, desk.key) ? (await EXTRAS[desk.key]()).default : null;
  conversation?.leave();
  history.replaceState(null, "");
  conversation = new Conversation({
    desk,
    sessionId,
    extras,
    hasLlm: service.hasLlm,
    startOver: () => begin(desk),
  });
  redraw();
  byId("welcome").hidden = false;
}

function redraw() {
  drawFrame(service, conversation.desk);
  drawTools(conversation.extras?.tools ?? []);
  drawWelcome(conversation, resume);
  conversation.showProgress();
}

async function resume(sessionId) {
  const { desk } = conversation;
  const before = conversation;
  try {
    const session = await call("GET", sessionPath(sessionId));
    if (conversation !== before || byId("welcome").hidden) return; // The user has moved on meanwhile.
    await begin(desk, sessionId);
    conversation.hasNewLanguage = before.hasNewLanguage;
    conversation.restore(session);
  } catch (error) {
    if (error.code !== "unknown_session") return showAlert(explain(error), "retry", () => resume(sessionId));
    forgetRecent(sessionId);
    redraw();
    if (!isEmbedded) showAlert(explain(error));
  }
}

async function askToReset() {
  if (!conversation) return;
  if (conversation.isEmpty) return begin(conversation.desk);
  if (await confirmReset()) await reset(conversation);
}

async function reset(ending) {
  let fresh;
  try {
    fresh = await call("POST", "reset", { session_id: ending.sessionId });
  } catch (error) {
    if (error.code !== "unknown_session") return showAlert(explain(error), "retry", () => reset(ending));
  }
  forgetRecent(ending.sessionId);
  if (conversation !== ending) return;
  await begin(ending.desk, fresh?.session_id);
  announce(t(fresh ? "wasReset" : "wasGone"));
}

function changeDesk(key) {
  history.replaceState(null, "", `?${new URLSearchParams({ desk: key })}`);
  begin(deskCalled(key));
}

function changeLanguage() {
  switchLanguage();
  if (!conversation) return translatePage();
  conversation.hasNewLanguage = true;
  redraw();
  introduce();
}

/** Gives widget.js what its button needs. */
function introduce() {
  const title = conversation?.desk.titles[language] ?? t("chat");
  const color = conversation?.desk.color;
  const labels = { open: t("openChat", { title }), unread: t("openChatUnread", { title }) };
  tellHost("ready", { title, labels, color, ink: color && inkOn(color) });
}

function send(text) {
  const canSend = Boolean(conversation) && !conversation.isBusy;
  if (canSend) conversation.send(text);
  return canSend;
}

byId("reset").onclick = askToReset;
byId("reset").hidden = Boolean(givenSession);
byId("show-memory").onclick = () => showMemory(conversation.desk.key);
byId("desk").onchange = (event) => changeDesk(event.target.value);
byId("language").onclick = changeLanguage;
byId("close").onclick = () => tellHost("close");
byId("close").hidden = !isEmbedded;
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing && !document.querySelector("dialog[open]"))
    tellHost("close");
});

document.body.classList.toggle("embedded", isEmbedded);
translatePage();
startComposer(send);
await load();
introduce();
