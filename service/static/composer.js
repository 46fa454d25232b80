// The box that the user types in.

import { byId } from "./dom.js";

const input = byId("message");

/** `send(text)` says whether it took the message. */
export function startComposer(send) {
  const form = byId("composer");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const text = input.value.trim();
    input.focus();
    if (text && send(text)) write("");
  });
  input.addEventListener("input", fit);
  input.addEventListener("keydown", (event) => {
    // Safari ends the composition before the keydown of its Enter, and only keyCode 229 tells.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    form.requestSubmit();
  });
}

/** Gives back a message that couldn't be sent, ahead of anything typed since. */
export function giveBack(text) {
  write(`${text}\n${input.value}`.trim());
}

function write(text) {
  input.value = text;
  fit();
}

function fit() {
  input.style.height = "auto";
  input.style.height = `${input.scrollHeight}px`;
}
