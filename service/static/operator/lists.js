// The two views that list sessions: what needs attention, and all of them.

import { h } from "../dom.js";
import { NO_QUESTION, here, link, query } from "./address.js";
import { call, me } from "./api.js";
import { apiQuery } from "./filters.js";
import { agentName, badges, counted, deskName, duration, known, muted, number, spaced, when } from "./words.js";

const PAGE = 50;
const RECENT = { since: "24h", flag: "any" };

export const card = (title, ...children) => h("section.card", h("h2", title), children);

export async function attention(inbox) {
  const found = await call(`traces?${query({ since: RECENT.since, flagged: true, limit: 10 })}`);
  const all = link("a.more", { view: "sessions", ...RECENT }, `All ${counted(found.total, "flagged session")}`);
  return [
    card("Inbox", inboxList(inbox)),
    card(
      "Flagged in the last 24 hours",
      found.total ? [flagCounts(found.flags, RECENT), rows(found.sessions.map(listed)), all] : muted("Nothing was flagged."),
    ),
  ];
}

export async function sessions() {
  const page = Math.max(1, Number.parseInt(here().page, 10) || 1);
  const found = await call(`traces?${apiQuery({ limit: PAGE, offset: (page - 1) * PAGE })}`);
  const flags = Object.keys(found.flags).length > 0 && h("details", h("summary", "Flags among them"), flagCounts(found.flags, here()));
  const list = found.sessions.length ? rows(found.sessions.map(listed)) : muted("None found.");
  return card(counted(found.total, "session"), narrowedTo(), flags, list, pager(page, found));
}

export function flagCounts(counts, filters) {
  const items = Object.entries(counts).map(([flag, count]) => {
    const place = { ...filters, view: "sessions", flag, page: null };
    return h("li", link("a", place, h("b.count", number(count)), h("span", h("strong", spaced(flag)), " ", muted(known.flags[flag]))));
  });
  return h("ul.counts", items);
}

/** The filters that a link set, and that the form has no field for. */
export function narrowedTo() {
  const { desk, agent, ending, last_agent: last, question } = here();
  if (!(agent || ending || last || question)) return null;
  const words = [known.endings[ending]?.meaning, (last ?? agent) && agentName(desk, last ?? agent), question && question !== NO_QUESTION && spaced(question)];
  const without = { ...here(), agent: null, ending: null, last_agent: null, question: null, page: null };
  return h("p.narrowed", `Only: ${words.filter(Boolean).join(" · ")} `, link("a", without, "Clear"));
}

function inboxList({ sessions: entries, total, staffed }) {
  const off = !staffed && h("p.muted", "TRIAGE_STAFFED is off, so users who ask for a person aren't sent here.");
  if (!entries.length) return off || muted("Nobody is waiting.");
  const more = total > entries.length && muted(`The ${entries.length} most urgent of ${number(total)}.`);
  return [off, rows(entries.map(waiting)), more];
}

function waiting(entry) {
  const holder = entry.operator && `With ${entry.operator === me() ? "you" : entry.operator}`;
  const wait = entry.waited_seconds !== null && `Waiting ${duration(entry.waited_seconds)}`;
  return row(
    entry.id,
    h("strong", entry.last_message),
    muted(deskName(entry.desk), entry.reason),
    h("span", wait && h("span.flag.urgent", wait), holder && h("span.flag.held", holder)),
  );
}

function listed(session) {
  return row(
    session.session_id,
    h("strong", session.first_message),
    muted(when(session.at), deskName(session.desk), counted(session.turn_count, "turn"), session.session_id.slice(0, 8)),
    muted(session.path.map((key) => agentName(session.desk, key)).join(" → ")),
    h("span", badges(session.flags)),
  );
}

function row(id, ...children) {
  const anchor = link("a", { ...here(), session: id }, children);
  if (here().session && id.startsWith(here().session)) anchor.ariaCurrent = "true";
  return h("li", anchor);
}

const rows = (items) => h("ul.sessions", items);

function pager(page, { sessions: shown, total }) {
  if (page === 1 && total <= PAGE) return null;
  const first = (page - 1) * PAGE + 1;
  const last = first + shown.length - 1;
  return h(
    "nav.pager",
    { "aria-label": "Pages" },
    page > 1 && link("a.button", { ...here(), page: page - 1 }, "Newer"),
    shown.length > 0 && muted(`${number(first)}–${number(last)} of ${number(total)}`),
    last < total && link("a.button", { ...here(), page: page + 1 }, "Older"),
  );
}
