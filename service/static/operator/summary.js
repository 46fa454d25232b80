// The totals: where users leave, flags and ratings, who hands to whom, and what each agent costs.

import { h } from "../dom.js";
import { NO_QUESTION, chosenFilters, link } from "./address.js";
import { call } from "./api.js";
import { apiQuery } from "./filters.js";
import { graph } from "./graph.js";
import { card, flagCounts, narrowedTo } from "./lists.js";
import { agentName, agentsOf, counted, deskName, known, muted, number, spaced } from "./words.js";

const EVERY_SESSION = 10_000_000;
const MOST_EXITS = 15;
const OUTCOMES = { abandoned: "Abandoned", finished: "Finished", with_person: "Last with a person" };
const COSTS = { turns: "Turns", p50_ms: "p50 ms", p95_ms: "p95 ms", p50_tokens: "p50 tokens", p95_tokens: "p95 tokens" };

export async function summary() {
  const found = await call(`traces/summary?${apiQuery({ limit: EVERY_SESSION })}`);
  if (!found.sessions) return card("Totals", narrowedTo(), muted("No sessions found."));
  return [
    card("Totals", narrowedTo(), totals(found)),
    h(
      "div.columns",
      card("Where users leave", Object.keys(OUTCOMES).map((outcome) => exits(found.exits, outcome))),
      h(
        "div",
        card("Flags", Object.keys(found.flags).length ? flagCounts(found.flags, chosenFilters()) : muted("Nothing was flagged.")),
        card("Who hands to whom", graphs(found)),
      ),
    ),
    card("Time and tokens in a turn", costs(found.agents)),
  ];
}

function totals({ sessions, turns, erased, outcomes, ratings }) {
  const share = (count) => `${number(count)} (${Math.round((100 * count) / sessions)}%)`;
  const figures = {
    Sessions: number(sessions),
    Turns: number(turns),
    Finished: share(outcomes.finished),
    Abandoned: share(outcomes.abandoned),
    "With a person": share(outcomes.with_person),
    "Rated helpful": number(ratings.helpful),
    "Rated unhelpful": number(ratings.unhelpful),
  };
  return [
    h("dl.totals", Object.entries(figures).map(([name, value]) => h("div", h("dt", name), h("dd", value)))),
    erased > 0 && muted(`Counted, but no longer there to read: ${counted(erased, "erased session")}.`),
  ];
}

function exits(all, outcome) {
  const chosen = all.filter((exit) => exit.outcome === outcome);
  if (!chosen.length) return null;
  const list = (some) => h("ul.counts", some.map(exitRow));
  const rest = chosen.slice(MOST_EXITS);
  return [
    h("h3", OUTCOMES[outcome]),
    list(chosen.slice(0, MOST_EXITS)),
    rest.length > 0 && h("details", h("summary", `${rest.length} more`), list(rest)),
  ];
}

function exitRow({ desk, agent, question, question_text: text, ending, count, recent, outcome }) {
  const place = { ...chosenFilters(), view: "sessions", desk, ending, last_agent: agent, question: question ?? NO_QUESTION };
  const asked = (text ?? question) && h("q", text ?? spaced(question));
  const mayReturn = outcome === "abandoned" && recent > 0 && `${number(recent)} active in the last half hour`;
  const words = [h("strong", known.endings[ending].meaning), asked, muted(deskName(desk), agentName(desk, agent), mayReturn)];
  return h("li", link("a", place, h("b.count", number(count)), h("span.lines", words)));
}

function graphs({ handoffs }) {
  const desks = [...new Set(handoffs.map(({ desk }) => desk))];
  if (!desks.length) return muted("No handoffs.");
  return desks.map((key) => [
    h("h3", deskName(key)),
    graph(agentsOf(key).map((agent) => agent.key), handoffs.filter(({ desk }) => desk === key), (agent) => agentName(key, agent)),
  ]);
}

function costs(agents) {
  const head = h("tr", h("th", "Desk"), h("th", "Agent"), Object.values(COSTS).map((title) => h("th.number", title)));
  const body = agents.map((row) =>
    h("tr", h("td", deskName(row.desk)), h("td", agentName(row.desk, row.agent)), Object.keys(COSTS).map((key) => h("td.number", number(row[key])))),
  );
  return [h("div.scrolls", { tabindex: 0 }, h("table", head, body)), muted("Over the latest 1,000 of these sessions.")];
}
