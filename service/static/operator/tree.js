// One turn's trace, folded: agents, handoffs, tools and model calls as a tree.

import { h } from "../dom.js";
import { counted, muted, number } from "./words.js";

const FIELDS = ["arguments", "result", "data", "previous_response_id", "response_id"];

export function traceOf(turn) {
  if (!turn.steps.length) return null;
  const tokens = counted(turn.usage.input_tokens + turn.usage.output_tokens, "token");
  return h(
    "details.trace",
    h("summary", muted("Trace", `${number(turn.ms)} ms`, tokens)),
    nested(turn.steps),
    folded("What changed in the state", Object.entries(turn.changes ?? {})),
    folded("Context", Object.entries(turn.context ?? {})),
    muted(`last_agent: ${turn.agent}`, `previous_response_id: ${turn.previous_response_id}`),
  );
}

function nested(steps) {
  const lists = [h("ul.tree")];
  for (const step of steps) {
    lists[step.depth + 1] = h("ul");
    lists[step.depth].append(h("li", stepOf(step), lists[step.depth + 1]));
  }
  return lists[0];
}

function stepOf(step) {
  const tokens = step.input_tokens && `${number(step.input_tokens)} tokens in, ${number(step.output_tokens)} out`;
  const title = [
    h("span", { class: `kind ${step.kind}` }, step.kind === "llm" ? "LLM" : step.kind),
    step.kind === "routine" ? " " : ` ${step.name} `,
    muted(step.reason, tokens, `${number(step.ms)} ms`),
    step.error && h("span.error", ` ${step.error}`),
  ];
  const fields = FIELDS.map((name) => [name, step[name]]).filter(([, value]) => value && JSON.stringify(value) !== "{}");
  return folded(title, fields) ?? h("div", title);
}

function folded(title, fields) {
  if (!fields.length) return null;
  const shown = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  return h("details", h("summary", title), h("dl", fields.map(([name, value]) => [h("dt", name), h("dd", shown(value))])));
}
