// One session at one desk: sending, retrying, and drawing what comes back.

import { chat, newRequestId } from "./api.js";
import { giveBack } from "./composer.js";
import { byId } from "./dom.js";
import { agentName, announce, clearTrouble, drawProgress, reveal, showTrouble } from "./frame.js";
import { keepMemoryId, memoryId } from "./memory.js";
import { answer, draft, earlierAnswer, markUnanswered, userMessage } from "./messages.js";
import { language, t } from "./texts.js";

const ENDS_THE_SESSION = ["unknown_session", "session_full", "wrong_desk"];
const RETRY_IS_USELESS = [
  "invalid_input",
  "invalid_json",
  "too_large",
  "request_id_reused",
  "llm_required",
  "unknown_desk",
];

const log = byId("log");

export class Conversation {
  lastReply = null;
  #failed = null;
  #isBusy = false;
  #leaving = new AbortController();

  /** Takes over the screen. `startOver` is offered when the session can't go on. */
  constructor({ desk, sessionId, hasLlm, startOver }) {
    Object.assign(this, { desk, sessionId, hasLlm, startOver });
    log.replaceChildren();
    byId("welcome").hidden = false;
    this.#setBusy(false);
    clearTrouble();
    this.showProgress();
  }

  get #speaker() {
    return this.lastReply?.agent ?? this.desk.agents[0].key;
  }

  #nameOf = (key) => agentName(this.desk, key);

  showProgress(speaker = this.#speaker) {
    drawProgress(this.desk, speaker, this.lastReply?.facts ?? []);
  }

  leave() {
    this.#leaving.abort();
  }

  restore({ messages, last_reply: reply }) {
    const entry = ({ role, text }) => (role === "user" ? userMessage(text) : earlierAnswer(text));
    byId("welcome").hidden = true;
    log.append(...messages.slice(0, -1).map(entry));
    this.#show(reply);
  }

  /** Whether the message was taken: one is answered at a time. */
  send(text) {
    if (this.#isBusy) return false;
    // Typing a failed message again is a retry too, since the server may have answered it.
    const isRetry = this.#failed?.text === text;
    const turn = isRetry ? this.#failed : { text, id: newRequestId(), element: userMessage(text) };
    if (!isRetry) log.append(turn.element);
    byId("welcome").hidden = true;
    log.querySelector(".choices")?.remove();
    this.#take(turn);
    return true;
  }

  async #take(turn) {
    const pending = draft(this.#nameOf(this.#speaker), this.hasLlm);
    this.#failed = null;
    this.#setBusy(true);
    clearTrouble();
    markUnanswered(turn.element, false);
    log.append(pending.element);
    reveal(pending.element);
    const outcome = await this.#ask(turn, pending).catch((error) => error);
    if (this.#leaving.signal.aborted) return;
    pending.element.remove();
    this.#setBusy(false);
    if (outcome instanceof Error) this.#fail(turn, outcome);
    else this.#show(outcome);
  }

  async #ask(turn, pending) {
    const desk = this.desk.key;
    const remembered = memoryId(desk);
    const ids = { session_id: this.sessionId, request_id: turn.id, memory_id: remembered };
    const listen = (event, data) => this.#hear(pending, event, data);
    try {
      const reply = await chat({ message: turn.text, desk, language, ...ids }, listen, this.#leaving.signal);
      if (reply.memory_id !== remembered) keepMemoryId(desk, reply.memory_id);
      return reply;
    } catch (error) {
      if (error.code !== "unknown_memory" || !remembered) throw error;
      keepMemoryId(desk, null);
      return this.#ask(turn, pending);
    }
  }

  #hear(pending, event, data) {
    if (event === "handoff") {
      pending.handOff(this.#nameOf(data.from), this.#nameOf(data.to));
      this.showProgress(data.to);
      announce(t("handedTo", { name: this.#nameOf(data.to) }));
    } else if (event === "delta") {
      pending.write(data);
      reveal(pending.element);
    }
  }

  #show(reply) {
    const entry = answer(reply, this.#nameOf, (choice) => this.send(choice));
    this.sessionId = reply.session_id;
    this.lastReply = reply;
    log.append(entry);
    this.showProgress();
    // The button that was pressed is gone, so the keyboard goes on from the answer.
    if (document.activeElement === document.body || byId("welcome").contains(document.activeElement)) {
      entry.focus({ preventScroll: true });
    }
    reveal(entry);
  }

  #fail(turn, error) {
    if (!error.code) reportError(error);
    this.showProgress();
    markUnanswered(turn.element, true);
    if (ENDS_THE_SESSION.includes(error.code)) {
      giveBack(turn.text);
      showTrouble(error, "startOver", this.startOver);
    } else if (RETRY_IS_USELESS.includes(error.code)) {
      giveBack(turn.text);
      showTrouble(error);
    } else {
      this.#failed = turn;
      showTrouble(error, "retry", () => this.send(turn.text));
    }
    reveal(turn.element);
  }

  #setBusy(isBusy) {
    this.#isBusy = isBusy;
    byId("send").setAttribute("aria-disabled", isBusy);
    announce(isBusy ? t("working") : "");
  }
}
