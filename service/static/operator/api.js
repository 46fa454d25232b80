// The operator's routes, and who is calling them.

import { browser, tab } from "../storage.js";

const TOKEN = "operator-token";

export class Refused extends Error {}

export const isSignedIn = () => Boolean(tab.get(TOKEN));
export const forgetToken = () => tab.set(TOKEN, null);

export function signIn(token, name) {
  // A browser refuses to put such text in a header, with a message that helps nobody.
  if (/[^\x20-\x7e]/.test(token)) {
    throw new Refused("The token has only Latin letters, digits and symbols. Switch the keyboard to English (한/영) and type it again.");
  }
  tab.set(TOKEN, token);
  browser.set("operator-name", name);
}

export const typedName = () => browser.get("operator-name") ?? "";

export function randomHex(bytes) {
  return Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Operators share a token and may share a name, so each browser adds a tag of its own. */
export function me() {
  if (!browser.get("operator-tag")) browser.set("operator-tag", randomHex(2));
  return `${typedName() || "Operator"} #${browser.get("operator-tag")}`;
}

export async function request(path, body) {
  const headers = { Authorization: `Bearer ${tab.get(TOKEN)}`, "Content-Type": "application/json" };
  const options = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal: AbortSignal.timeout(90_000) };
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("The service can't be reached.");
  });
  if (response.ok) return response;
  if (response.status === 401) throw new Refused("That is not the operator token.");
  // A proxy's error page is no JSON.
  const { code, detail = `The service answered ${response.status}.` } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail), { code });
}

export const call = async (path, body) => (await request(path, body)).json();

/** Runs `action`, and shows in `place` why it failed. A refused token ends the sitting. */
export async function attempt(place, action) {
  try {
    await action();
    place.textContent = "";
  } catch (error) {
    if (error instanceof Refused) dispatchEvent(new CustomEvent("refused", { detail: error.message }));
    else place.textContent = error.message;
  }
}
