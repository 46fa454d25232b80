// The open session: what is known, the conversation, and each turn's trace.

import { byId, h } from "../dom.js";
import { here, link } from "./address.js";
import { attempt, call, request } from "./api.js";
import { clearControls, showControls } from "./controls.js";
import { redraw } from "./redraw.js";
import { traceOf } from "./tree.js";
import { agentName, badges, clock, deskName, known, muted } from "./words.js";

const [panel, head, conversation] = ["session", "session-head", "conversation"].map(byId);
let opened = null;
let latestAsked = 0;

export function openSession(id) {
  panel.hidden = !id;
  if (id === opened) return;
  opened = id;
  redraw(head, title(id));
  conversation.replaceChildren();
  clearControls();
  if (id) panel.focus({ preventScroll: true });
}

export async function refreshSession() {
  const [id, asked] = [opened, ++latestAsked];
  if (!id) return;
  const isCurrent = () => id === opened && asked === latestAsked;
  try {
    const session = await call(`traces/${encodeURIComponent(id)}`);
    if (isCurrent()) show(session);
  } catch (error) {
    if (!isCurrent()) return;
    if (error.code === "unknown_session") {
      redraw(head, title(id));
      conversation.replaceChildren();
      clearControls();
    }
    throw error;
  }
}

function show(session) {
  const isAtTheEnd = conversation.scrollHeight - conversation.scrollTop - conversation.clientHeight < 60;
  const download = h("button.button.quiet", { onclick: () => attempt(byId("session-problem"), downloadReplay) }, "Download replay");
  redraw(
    head,
    title(session.session_id, download),
    h("p", muted(deskName(session.desk), known.endings[session.ending].meaning), " ", badges(session.flags)),
    session.facts.length > 0 && h("ul.facts", { "aria-label": "Known facts" }, session.facts.map((fact) => h("li", fact))),
  );
  showControls(session, refreshSession);
  const hasChanged = redraw(conversation, session.turns.map((turn, index) => turnOf(turn, index, session.desk)));
  if (hasChanged && isAtTheEnd) conversation.scrollTop = conversation.scrollHeight;
}

function title(id, action) {
  const close = link("a.button.quiet", { ...here(), session: null }, "Close");
  return h("div.title", h("h2", `Session ${id?.slice(0, 8)}`), action, close);
}

function turnOf(turn, index, desk) {
  const rating = { true: "Rated helpful", false: "Rated unhelpful" }[turn.helpful];
  const answer = turn.error ?? turn.answer;
  return h(
    "article",
    h("p.about", h("b", `Turn ${index + 1}`), " ", clock(turn.at)),
    h("p.said", turn.message),
    answer && h("p.about", muted(agentName(desk, turn.agent), rating)),
    answer && h(turn.error ? "p.answer.error" : "p.answer", answer),
    turn.flags.map((flag) => h("p.about", badges([flag]), muted(known.flags[flag]))),
    traceOf(turn),
    (turn.then ?? []).map((event) => eventOf(event, desk)),
  );
}

function eventOf({ kind, at, operator, text, to, note }, desk) {
  const who = operator ?? "A person";
  const what = {
    take: `${who} took the conversation`,
    reply: who,
    release: `${who} released it${to ? ` to ${agentName(desk, to)}` : ""}${note ? `, noting: ${note}` : ""}`,
    timeout: "Nobody answered in time, so it went back to the desk",
  }[kind];
  return [h("p.about.event", what, " ", clock(at)), text && h(kind === "reply" ? "p.answer.person" : "p.answer", text)];
}

async function downloadReplay() {
  const name = `session-${opened.slice(0, 8)}.yaml`;
  const url = URL.createObjectURL(await (await request(`traces/${encodeURIComponent(opened)}/replay`)).blob());
  h("a", { href: url, download: name }).click();
  URL.revokeObjectURL(url);
}
