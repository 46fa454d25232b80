// One session at one desk: sending, retrying, and keeping the screen level with the server's log.

import { call, Problem, sessionPath } from "./api.js";
import { giveBack } from "./composer.js";
import { byId } from "./dom.js";
import { givenSession, tellHost } from "./embedding.js";
import { follow } from "./feed.js";
import { agentName, announce, clearAlert, drawPresence, drawProgress, reveal, showAlert } from "./frame.js";
import { Log } from "./log.js";
import { draft, markUnanswered } from "./messages.js";
import { forgetRecent, keepRecent } from "./recent.js";
import { explain, explainRefusal, language, t } from "./texts.js";
import { Turn } from "./turn.js";

const ENDS_THE_SESSION = ["unknown_session", "session_full", "wrong_desk"];
const RETRY_IS_USELESS = ["stale_question", "request_id_reused", "llm_required", "unknown_desk", "too_large"];

export class Conversation {
  lastReply = null;
  isBusy = false;
  /** The user pressed the language switch, and the server hasn't heard yet. */
  hasNewLanguage = false;
  #log;
  #failed = null; // The last turn that got no reply. The server may have answered it.
  #heard = 0; // The number of the last message that the event stream told of.
  #isWithPerson = false;
  #isFollowing = false;
  #leaving = new AbortController();

  /** Takes over the screen. `extras(conversation)` makes the desk's own parts, if it has any. */
  constructor({ desk, sessionId, hasLlm, extras, startOver }) {
    Object.assign(this, { desk, sessionId, hasLlm, startOver });
    this.extras = extras?.(this);
    this.#log = new Log({ nameOf: this.#nameOf, layOut: this.extras?.layOut, rate: this.#rate });
    this.#setBusy(false);
    this.#setPresence({ with_person: false });
    this.showProgress();
    clearAlert();
  }

  get isEmpty() {
    return this.#log.count === 0;
  }

  leave() {
    this.#leaving.abort();
  }

  showProgress(speaker = this.#speaker) {
    drawProgress(this.desk, speaker, this.lastReply?.facts ?? []);
  }

  /** Shows what is new in a session as GET /api/sessions/ID gives it. */
  restore(session) {
    if (this.#leaving.signal.aborted || session.message_count < this.#log.count) return;
    const news = session.log.filter((message) => message.n > this.#log.count);
    const reply = session.last_reply;
    const inFull = (message) =>
      message.n === reply?.message_count ? { ...asMessage(reply), ...message } : message;
    const entries = news.map((message) => this.#log.add(inFull(message)));
    if (news.some(({ role, text }) => role === "user" && text === this.#failed?.text)) {
      this.#failed.element.remove();
      this.#failed = null;
      clearAlert();
    }
    this.#settle(reply, session.with_person);
    if (entries.length) reveal(entries.at(-1));
  }

  /**
   * Sends a message, with typed changes if `set` is given.
   *
   * Gives the Problem if the server refuses those changes. Any other outcome is shown here.
   */
  async send(text, set) {
    if (this.isBusy) return new Problem("session_busy");
    if (set && this.#isWithPerson) return new Problem("with_person"); // No agent is there to apply it.
    // Typing a failed message again is a retry too.
    if (!set && this.#failed?.text === text) return this.#take(this.#failed);
    const isAnswer = !set && !this.#isWithPerson;
    const turn = new Turn({
      message: text,
      set,
      desk: this.desk.key,
      session_id: this.sessionId,
      question_id: isAnswer ? this.lastReply?.question?.id : undefined,
      language,
      answer_in: this.hasNewLanguage ? language : undefined,
    });
    return this.#take(turn);
  }

  /** `send` for a button, which has no place of its own to show a refusal. */
  async press(text, set) {
    const refusal = await this.send(text, set);
    if (refusal) showAlert(explainRefusal(refusal));
  }

  get #speaker() {
    return this.lastReply?.agent ?? this.desk.agents[0].key;
  }

  #nameOf = (key) => agentName(this.desk, key);

  #rate = (n, helpful) => call("POST", "feedback", { session_id: this.sessionId, message_count: n, helpful });

  async #take(turn) {
    const pending = draft(this.#nameOf(this.#speaker), this.hasLlm);
    this.#setBusy(true);
    clearAlert();
    markUnanswered(turn.element, false);
    this.#log.addPending(turn.element);
    if (!this.#isWithPerson) this.#log.addPending(pending.element);
    reveal(turn.element);
    const error = await this.#exchange(turn, pending).catch((thrown) => thrown);
    if (this.#leaving.signal.aborted) return;
    pending.element.remove();
    this.#setBusy(false);
    if (pending.wantsRetry && error) return this.#take(turn);
    const refusal = error && this.#fail(turn, error);
    const isBehind = this.#heard > this.#log.count || error?.code === "stale_question";
    if (isBehind) this.#catchUpOrSay();
    return refusal;
  }

  async #exchange(turn, pending) {
    if (turn.isTyped && this.#failed && this.#failed !== turn) await this.#refuseIfBehind();
    const reply = await turn.send((event, data) => this.#hearTurn(turn, pending, event, data));
    if (this.#leaving.signal.aborted) return;
    this.sessionId = reply.session_id;
    this.hasNewLanguage = false;
    this.#failed = null;
    pending.element.remove();
    clearAlert();
    const isNext = reply.message_count === this.#log.count + (reply.answer ? 2 : 1);
    if (isNext) return this.#show(reply);
    await this.#catchUp();
    turn.element.remove();
  }

  /** After a lost reply, "yes" would answer a question that the user never saw. */
  async #refuseIfBehind() {
    const shown = this.#log.count;
    if (this.sessionId) await this.#catchUp();
    if (this.#log.count > shown) throw new Problem("stale_question");
  }

  #hearTurn(turn, pending, event, data) {
    if (this.#leaving.signal.aborted) return turn.giveUp();
    if (event === "handoff") {
      pending.handOff(this.#nameOf(data.from), this.#nameOf(data.to));
      this.showProgress(data.to);
      announce(t("handedTo", { name: this.#nameOf(data.to) }));
    } else if (event === "delta") {
      pending.write(data);
      reveal(pending.element);
    } else if (event === "slow") {
      showAlert(t("slow"), "retry", () => {
        pending.wantsRetry = true;
        turn.giveUp();
      });
    }
  }

  #show(reply) {
    this.#log.confirm();
    const entry = reply.answer && this.#log.add(asMessage(reply));
    this.#settle(reply, reply.with_person);
    if (!entry) return;
    // The button that was pressed is gone, so the keyboard goes on from the answer.
    if (document.hasFocus() && !byId("composer").contains(document.activeElement)) {
      entry.focus({ preventScroll: true });
    }
    reveal(entry);
  }

  /** Brings everything around the messages up to date. */
  #settle(reply, isWithPerson) {
    this.lastReply = reply;
    if (isWithPerson !== this.#isWithPerson) this.#setPresence({ with_person: isWithPerson, waiting: true });
    this.#offer();
    this.showProgress();
    if (!givenSession && !this.isEmpty) keepRecent(this.sessionId, this.desk.key, reply?.facts ?? []);
    if (!this.#isFollowing)
      follow(this.sessionId, () => this.#log.count, this.#hearFeed, this.#leaving.signal);
    this.#isFollowing = true;
  }

  #offer() {
    this.#log.offer(this.#isWithPerson ? null : this.lastReply, (text) => this.send(text));
  }

  #hearFeed = async (event, data) => {
    if (this.#leaving.signal.aborted) return;
    if (event === "status") this.#setPresence(data);
    if (event === "gone") this.#end(new Problem("unknown_session"));
    if (event !== "message" || data.n <= this.#log.count) return;
    if (data.role === "person") tellHost("unread");
    this.#heard = data.n;
    if (!this.isBusy) await this.#catchUp();
  };

  async #catchUp() {
    this.restore(await call("GET", sessionPath(this.sessionId)));
  }

  #catchUpOrSay() {
    this.#catchUp().catch((error) => showAlert(explain(error), "retry", () => this.#catchUpOrSay()));
  }

  #fail(turn, error) {
    if (!error.code) reportError(error);
    this.showProgress();
    const hasEnded = ENDS_THE_SESSION.includes(error.code);
    if (!hasEnded && error.status !== 400 && !RETRY_IS_USELESS.includes(error.code)) {
      this.#failed = turn;
      markUnanswered(turn.element, true);
      showAlert(explain(error), "retry", () => this.isBusy || this.#take(turn));
      return;
    }
    turn.element.remove();
    byId("welcome").hidden = byId("log").hasChildNodes();
    if (turn.isTyped) giveBack(turn.text);
    if (hasEnded) return this.#end(error);
    this.#offer();
    if (!turn.isTyped) return error;
    showAlert(explain(error));
  }

  #end(error) {
    if (error.code === "unknown_session") forgetRecent(this.sessionId);
    // Only the site's backend can start another session for its user.
    if (givenSession) showAlert(t("signInAgain"));
    else showAlert(explain(error), "startOver", this.startOver);
  }

  #setPresence({ with_person: isWithPerson = false, waiting }) {
    this.#isWithPerson = isWithPerson;
    drawPresence(isWithPerson && (waiting ? "waitingForPerson" : "withPerson"));
  }

  #setBusy(isBusy) {
    this.isBusy = isBusy;
    byId("send").setAttribute("aria-disabled", isBusy);
    announce(isBusy ? t("working") : "");
  }
}

function asMessage(reply) {
  return { ...reply, n: reply.message_count, role: "assistant", text: reply.answer, author: reply.agent };
}
