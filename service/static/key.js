// Asks for the service's API key, which is kept for this tab only.

import { byId } from "./dom.js";
import { tab } from "./storage.js";
import { t } from "./texts.js";

/** Whether the user gave a key. */
export async function askForKey() {
  const [dialog, input] = [byId("key"), byId("key-value")];
  byId("key-note").textContent = t(tab.get("key") ? "keyRefused" : "keyNote");
  dialog.returnValue = input.value = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  tab.set("key", dialog.returnValue && input.value.trim());
  return Boolean(dialog.returnValue);
}
