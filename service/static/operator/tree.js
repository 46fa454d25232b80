import { badges, counted, element, number, quiet } from "./dom.js";

const FIELDS = ["arguments", "result", "data", "previous_response_id", "response_id"];

export function tree(session) {
  return [element("h2", {}, `Session ${session.session_id}`), ...session.turns.map(turnOf)];
}

function turnOf(turn, index) {
  const tokens = counted(turn.usage.input_tokens + turn.usage.output_tokens, "token");
  return element(
    "article",
    {},
    element("h3", {}, `Turn ${index + 1} `, quiet(`${number(turn.ms)} ms · ${tokens}`), badges(turn.flags)),
    element("p", { className: "said" }, turn.message),
    nested(turn.steps),
    element("p", { className: turn.error ? "answer error" : "answer" }, turn.error ?? turn.answer),
    folded(["What changed in the state"], Object.entries(turn.changes ?? {})),
    folded(["Context"], Object.entries(turn.context ?? {})),
    quiet(`last_agent: ${turn.agent} · previous_response_id: ${turn.previous_response_id}`),
  );
}

function nested(steps) {
  const lists = [element("ul", { className: "tree" })];
  for (const step of steps) {
    lists[step.depth + 1] = element("ul");
    lists[step.depth].append(element("li", {}, stepOf(step), lists[step.depth + 1]));
  }
  return lists[0];
}

function stepOf(step) {
  const tokens = step.input_tokens && `${number(step.input_tokens)} tokens in, ${number(step.output_tokens)} out`;
  const title = [
    element("span", { className: `kind ${step.kind}` }, step.kind === "llm" ? "LLM" : step.kind),
    step.kind === "routine" ? " " : ` ${step.name} `,
    quiet([step.reason, tokens, `${number(step.ms)} ms`].filter(Boolean).join(" · ")),
    step.error && element("span", { className: "error" }, ` ${step.error}`),
  ];
  const fields = FIELDS.map((name) => [name, step[name]]).filter(([, value]) => value && JSON.stringify(value) !== "{}");
  return folded(title, fields) ?? element("div", {}, title);
}

function folded(title, fields) {
  if (!fields.length) return null;
  const shown = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const rows = fields.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, shown(value))]);
  return element("details", {}, element("summary", {}, title), element("dl", {}, rows));
}
