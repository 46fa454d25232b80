// The two questions that the page asks for itself.

import { byId } from "./dom.js";
import { tab } from "./storage.js";
import { t } from "./texts.js";

/** Whether the user gave the service's API key, which is kept for this tab only. */
export async function askForKey() {
  const input = byId("key-value");
  byId("key-note").textContent = t(tab.get("key") ? "keyRefused" : "keyNote");
  input.value = "";
  const wasGiven = await ask(byId("key"));
  tab.set("key", wasGiven && input.value.trim());
  return wasGiven;
}

export const confirmReset = () => ask(byId("confirm-reset"));

async function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return dialog.returnValue === "yes";
}
