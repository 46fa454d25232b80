import { badges, counted, element, quiet, table } from "./dom.js";
import { graph } from "./graph.js";
import { tree } from "./tree.js";

const TOKEN = "triage.operator-token";
const COSTS = { p50_ms: "p50 ms", p95_ms: "p95 ms", p50_tokens: "p50 tokens", p95_tokens: "p95 tokens" };
const $ = (id) => document.getElementById(id);
let desks = [];

async function get(path) {
  const response = await fetch(path, { headers: { Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` } });
  if (response.status === 401) {
    signOut();
    throw new Error("That is not the operator token.");
  }
  const body = await response.json();
  if (!response.ok) throw new Error(body.detail);
  return body;
}

async function attempt(action) {
  $("problem").textContent = "";
  await action().catch((error) => ($("problem").textContent = error.message));
}

function showReview(shown) {
  $("review").hidden = $("sign-out").hidden = !shown;
  $("sign-in").hidden = shown;
}

function signOut() {
  sessionStorage.removeItem(TOKEN);
  for (const id of ["sessions", "session"]) $(id).replaceChildren();
  $("session").hidden = true;
  showReview(false);
  $("token").focus();
}

async function enter() {
  ({ desks } = await get("/api/desks"));
  $("desk").replaceChildren(new Option("All desks", ""), ...desks.map(({ key }) => new Option(key, key)));
  await refresh();
  showReview(true);
}

function filter() {
  const flag = $("flag").value;
  const chosen = { desk: $("desk").value, ...(flag === "any" ? { flagged: true } : { flag }) };
  return String(new URLSearchParams(Object.entries(chosen).filter(([, value]) => value)));
}

async function refresh() {
  const query = filter();
  const [summary, { sessions }] = await Promise.all([get(`/api/traces/summary?${query}`), get(`/api/traces?${query}`)]);
  if (query !== filter()) return; // A later choice is on its way.
  showSummary(summary);
  $("sessions").replaceChildren(...(sessions.length ? sessions.map(listed) : [element("li", {}, quiet("None found."))]));
}

function showSummary({ sessions, turns, limit, flags, handoffs, exits, agents }) {
  const latest = sessions === limit ? "The latest " : "";
  $("totals").textContent = `${latest}${counted(sessions, "session")}, ${counted(turns, "turn")}`;
  const offered = [...$("flag").options].map(({ value }) => value);
  $("flag").append(...Object.keys(flags).filter((flag) => !offered.includes(flag)).map((flag) => new Option(flag)));
  const active = [...new Set(exits.map(({ desk }) => desk))];
  const graphs = active.flatMap((key) => {
    const keys = desks.find((desk) => desk.key === key)?.agents.map((agent) => agent.key) ?? [];
    return [element("h3", {}, key), graph(keys, handoffs.filter(({ desk }) => desk === key))];
  });
  $("graph").replaceChildren(...(graphs.length ? graphs : [quiet("Nothing yet.")]));
  const desk = active.length > 1 ? { desk: "Desk" } : {};
  $("exits").replaceChildren(table(exits, { ...desk, agent: "Last agent", question: "Open question", count: "Sessions" }));
  $("agents").replaceChildren(table(agents, { ...desk, agent: "Agent", ...COSTS }));
}

function listed(session) {
  const about = [session.at.slice(0, 16).replace("T", " "), session.desk, counted(session.turn_count, "turn")];
  const button = element(
    "button",
    { onclick: () => attempt(() => open(session.session_id, button)) },
    element("strong", {}, session.first_message),
    quiet([session.session_id.slice(0, 8), ...about].join(" · ")),
    quiet(session.path.join(" → ")),
    element("span", {}, badges(session.flags)),
  );
  return element("li", {}, button);
}

async function open(id, button) {
  $("session").replaceChildren(...tree(await get(`/api/traces/${id}`)));
  for (const other of $("sessions").querySelectorAll("button")) other.ariaCurrent = String(other === button);
  $("session").hidden = false;
  $("session").focus({ preventScroll: true });
  $("session").scrollIntoView();
}

$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem(TOKEN, $("token").value.trim());
  $("token").value = "";
  attempt(enter);
};
$("sign-out").onclick = signOut;
$("desk").onchange = $("flag").onchange = $("refresh").onclick = () => attempt(refresh);

showReview(false);
if (sessionStorage.getItem(TOKEN)) attempt(enter);
