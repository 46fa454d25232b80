// The conversations that this browser can go back to, newest first.

import { isEmbedded, tellHost } from "./embedding.js";
import { browser } from "./storage.js";

const KEPT = 10;

export const recentAt = (desk) => all().filter((each) => each.desk === desk);

export function keepRecent(id, desk, facts) {
  if (isEmbedded) return tellHost("session", { id });
  const summary = facts.slice(0, 2).join(" · ");
  save([{ id, desk, summary, at: Date.now() }, ...allBut(id)].slice(0, KEPT));
  // Back comes to this entry of the tab's history. Safari limits how often it may be written.
  if (history.state?.session !== id) history.replaceState({ session: id }, "");
}

export function forgetRecent(id) {
  if (isEmbedded) tellHost("session", { id: "" });
  else save(allBut(id));
}

const allBut = (id) => all().filter((each) => each.id !== id);
const all = () => JSON.parse(browser.get("recent") ?? "[]");
const save = (sessions) => browser.set("recent", JSON.stringify(sessions));
