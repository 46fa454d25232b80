// The messages on the screen, in the order of the server's log, and the buttons under the last.

import { byId, fill, h } from "./dom.js";
import { answer, personMessage, userMessage } from "./messages.js";
import { t } from "./texts.js";

const SECOND_TAP_MS = 500;

const entries = byId("log");
const offers = byId("offers");

export class Log {
  /** The number of the last message shown. */
  count = 0;
  #style;
  #tappedAt = -Infinity;

  /** Takes over the screen. `style` is what `answer` takes. */
  constructor(style) {
    this.#style = style;
    fill(entries);
    fill(offers);
  }

  /** Shows a message that the server hasn't confirmed. Confirmed ones go before it. */
  addPending(element) {
    element.classList.add("pending");
    if (!element.isConnected) entries.append(element);
    byId("welcome").hidden = true;
    fill(offers);
  }

  /** The server has the user's message as it is shown. Any other that is pending was never sent. */
  confirm() {
    for (const each of entries.querySelectorAll(".pending")) each.classList.remove("pending");
    this.count += 1;
  }

  add(message) {
    const entry = this.#entry(message);
    entries.insertBefore(entry, entries.querySelector(".pending"));
    byId("welcome").hidden = true;
    this.count = message.n;
    return entry;
  }

  /** Offers a reply's choices and suggestions, or nothing. */
  offer(reply, send) {
    const choices = reply?.question?.choices ?? [];
    const suggestions = (reply?.suggestions ?? []).filter((text) => !choices.includes(text));
    // An answer comes faster than the second tap of a double tap, which would land on the next question.
    const pause = this.#tappedAt + SECOND_TAP_MS - performance.now();
    const choose = (text) => {
      this.#tappedAt = performance.now();
      send(text);
    };
    const group = (selector, label, texts) => {
      const buttons = texts.map((text) => h("button.button", { onclick: () => choose(text) }, text));
      const element = h(
        selector,
        { "aria-label": label, lang: reply.language, disabled: pause > 0 },
        buttons,
      );
      setTimeout(() => (element.disabled = false), pause);
      return element;
    };
    fill(
      offers,
      choices.length > 0 && group("fieldset.choices", reply.question.text, choices),
      suggestions.length > 0 && group("fieldset.suggestions", t("suggestions"), suggestions),
    );
  }

  #entry(message) {
    if (message.role === "user") return userMessage(message.text);
    if (message.role === "person") return personMessage(message.text);
    return answer(message, this.#style);
  }
}
