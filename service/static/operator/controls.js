// Taking the open conversation, writing to its user, and giving it back.

import { byId, fill, h } from "../dom.js";
import { attempt, call, me, randomHex } from "./api.js";
import { redraw } from "./redraw.js";
import { agentName, agentsOf, duration } from "./words.js";

const [holder, reply, release, problem] = ["holder", "reply", "release", "action-problem"].map(byId);
const drafts = new Map();
let current = null;
let unconfirmed = null;

export function clearControls() {
  if (current) drafts.set(current.id, reply.elements.text.value);
  current = null;
  reply.hidden = release.hidden = true;
  release.reset();
  holder.replaceChildren();
  problem.textContent = "";
}

export function showControls({ session_id: id, desk, inbox: entry }, refresh) {
  if (current?.id !== id) {
    const agents = agentsOf(desk).map(({ key }) => h("option", { value: key }, agentName(desk, key)));
    fill(release.elements.to, h("option", { value: "" }, "Same agent"), agents);
    reply.elements.text.value = drafts.get(id) ?? "";
  }
  current = { id, refresh };
  const isMine = entry?.operator === me();
  reply.hidden = release.hidden = !isMine;
  redraw(holder, h("p", standing(entry, isMine)), !isMine && takeButton(entry));
}

function standing(entry, isMine) {
  if (!entry) return "The agents have this conversation.";
  const who = entry.operator && (isMine ? "You have it." : `${entry.operator} has it.`);
  const wait = entry.waited_seconds !== null && `Waiting ${duration(entry.waited_seconds)}.`;
  return [h("b", [who, wait].filter(Boolean).join(" ")), " ", entry.reason];
}

function takeButton(entry) {
  const force = Boolean(entry?.operator);
  const label = force ? "Take over" : entry ? "Take" : "Step in";
  async function take() {
    await act("take", { force });
    reply.elements.text.focus();
  }
  return h(entry && !force ? "button.button.primary" : "button.button", { onclick: take }, label);
}

async function act(action, body, done = () => {}) {
  const { id, refresh } = current;
  await attempt(problem, async () => {
    await call(`inbox/${id}/${action}`, { operator: me(), ...body });
    done();
  });
  await attempt(byId("session-problem"), refresh);
  dispatchEvent(new Event("inboxchange"));
}

reply.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { id } = current;
  const field = reply.elements.text;
  if (field.readOnly || !field.value.trim()) return;
  // Sent again after a failure, the same text keeps its id, so the user gets it once.
  if (unconfirmed?.text !== field.value) unconfirmed = { text: field.value, request_id: randomHex(16) };
  field.readOnly = true;
  await act("reply", unconfirmed, () => {
    unconfirmed = null;
    drafts.delete(id);
    if (current?.id === id) field.value = "";
    field.readOnly = false;
  });
  if (unconfirmed) field.readOnly = false;
});

reply.elements.text.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  reply.requestSubmit();
});

release.addEventListener("submit", (event) => {
  event.preventDefault();
  const { to, note } = release.elements;
  act("release", { to: to.value || null, note: note.value || null }, () => release.reset());
});
