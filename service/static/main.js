// Starts the page, and decides which conversation is on it.

import { call } from "./api.js";
import { startComposer } from "./composer.js";
import { Conversation } from "./conversation.js";
import { byId } from "./dom.js";
import { announce, drawDesk, foldProgressOnPhones, showTrouble } from "./frame.js";
import { showMemory } from "./memory.js";
import { sessionAcrossReload, tab } from "./storage.js";
import { switchLanguage, t, translatePage } from "./texts.js";

let service;
let conversation;
let earlier = sessionAcrossReload(worthContinuing);

const send = (text) => conversation?.send(text);
const deskCalled = (key) => service.desks.find((desk) => desk.key === key) ?? service.desks[0];

function worthContinuing() {
  return conversation?.lastReply ? conversation.sessionId : earlier;
}

/** Starts a conversation, and offers to go back to the session `offered`. */
function begin(desk, { sessionId = null, offered = null } = {}) {
  conversation?.leave();
  conversation = new Conversation({ desk, sessionId, hasLlm: service.hasLlm, startOver: () => begin(desk) });
  earlier = offered;
  byId("earlier").hidden = !offered;
  tab.set("desk", desk.key);
  drawDesk(service, desk, send);
}

async function load() {
  try {
    const { desks, model } = await call("GET", "desks");
    service = { desks, hasLlm: model !== "builtin" };
  } catch (error) {
    return showTrouble(error, "retry", load);
  }
  begin(deskCalled(tab.get("desk")), { offered: earlier });
}

async function continueEarlier() {
  const sessionId = earlier;
  try {
    const session = await call("GET", `sessions/${encodeURIComponent(sessionId)}`);
    if (earlier !== sessionId || byId("welcome").hidden) return; // The user has moved on meanwhile.
    begin(deskCalled(session.desk), { sessionId });
    conversation.restore(session);
  } catch (error) {
    if (error.code !== "unknown_session") return showTrouble(error, "retry", continueEarlier);
    begin(conversation.desk);
    showTrouble(error);
  }
}

async function reset() {
  const ending = conversation;
  let fresh;
  try {
    fresh = ending.sessionId && (await call("POST", "reset", { session_id: ending.sessionId }));
  } catch (error) {
    if (error.code !== "unknown_session") return showTrouble(error, "retry", reset);
  }
  if (conversation !== ending) return;
  begin(ending.desk, { sessionId: fresh?.session_id });
  announce(t("wasReset"));
}

byId("continue").onclick = continueEarlier;
byId("reset").onclick = () => conversation && reset();
byId("show-memory").onclick = () => showMemory(conversation.desk.key);
byId("desk").onchange = (event) => begin(deskCalled(event.target.value), { offered: worthContinuing() });
byId("language").onclick = () => {
  switchLanguage();
  if (!conversation) return translatePage();
  drawDesk(service, conversation.desk, send);
  conversation.showProgress();
};

translatePage();
foldProgressOnPhones();
startComposer(send);
load();
