// Ids, counts and times as an operator reads them.

import { h } from "../dom.js";
import { call } from "./api.js";

export const known = { desks: [], flags: {}, endings: {} };

export async function learnNames() {
  const [{ desks }, legend] = await Promise.all([call("desks"), call("traces/legend")]);
  Object.assign(known, { desks }, legend);
}

const deskOf = (key) => known.desks.find((desk) => desk.key === key);
export const agentsOf = (desk) => deskOf(desk)?.agents ?? [];
export const deskName = (key) => deskOf(key)?.titles.en || key;

export function spaced(key) {
  const words = key.replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function agentName(desk, key) {
  const name = agentsOf(desk).find((agent) => agent.key === key)?.names.en;
  return name && name !== key ? name : spaced(key);
}

export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 1 });
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const muted = (...parts) => h("span.muted", parts.filter(Boolean).join(" · "));
export const badges = (flags) => flags.map((flag) => h("span.flag", { title: known.flags[flag] }, spaced(flag)));

/** The service gives Korean time, and it is shown as given. */
export const when = (at) => at.slice(0, 16).replace("T", " ");
export const clock = (at) => h("time.muted", { datetime: at }, at.slice(0, 19).replace("T", " "));

export function duration(seconds) {
  if (seconds < 60) return "under a minute";
  const minutes = Math.floor(seconds / 60);
  return minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h`;
}
