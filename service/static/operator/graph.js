// Agents in a column. A handoff to the next one runs straight down; others arc, onward right and back left.

import { svg } from "../dom.js";
import { number } from "./words.js";

const [WIDTH, BOX, HEIGHT, PITCH] = [360, 140, 34, 76];

export function graph(agents, handoffs, nameOf) {
  const keys = [...new Set([...agents, ...handoffs.flatMap(({ from, to }) => [from, to])])];
  const most = Math.max(1, ...handoffs.map(({ count }) => count));
  const label = handoffs.map(({ from, to, count }) => `${from} to ${to}: ${count}`).join("; ") || "No handoffs";
  const tip = { id: "tip", viewBox: "0 0 10 10", refX: 7, refY: 5, markerWidth: 10, markerHeight: 10 };
  return svg(
    "svg.graph",
    { viewBox: `0 0 ${WIDTH} ${middle(keys.length - 1) + HEIGHT}`, role: "img", "aria-label": label },
    svg("marker", { ...tip, markerUnits: "userSpaceOnUse", orient: "auto" }, svg("path", { d: "M0 0L10 5L0 10z" })),
    ...handoffs.map((handoff) => edge(handoff, keys, most)),
    ...keys.map((key, row) => node(nameOf(key), row)),
  );
}

const middle = (row) => HEIGHT + row * PITCH;

function node(name, row) {
  return svg(
    "g",
    { class: "node" },
    svg("title", {}, name),
    svg("rect", { x: (WIDTH - BOX) / 2, y: middle(row) - HEIGHT / 2, width: BOX, height: HEIGHT, rx: 9 }),
    svg("text", { x: WIDTH / 2, y: middle(row) }, name.length > 18 ? `${name.slice(0, 17)}…` : name),
  );
}

function edge({ from, to, count }, keys, most) {
  const span = keys.indexOf(to) - keys.indexOf(from);
  const [start, end, side] = [middle(keys.indexOf(from)), middle(keys.indexOf(to)), Math.sign(span)];
  const x = WIDTH / 2 + (side * (BOX + 6)) / 2;
  const reach = side * (20 + (100 * Math.abs(span)) / (keys.length - 1));
  const [d, labelX] =
    span === 1
      ? [`M${WIDTH / 2} ${start + HEIGHT / 2}V${end - HEIGHT / 2 - 4}`, WIDTH / 2 + 20]
      : [`M${x} ${start + side * 6}C${x + reach} ${start} ${x + reach} ${end} ${x} ${end - side * 6}`, x + reach * 0.75];
  return svg(
    "g",
    { class: "edge" },
    svg("title", {}, `${from} → ${to}: ${number(count)}`),
    svg("path", { d, "stroke-width": 1 + (2.5 * count) / most, "marker-end": "url(#tip)" }),
    svg("text", { x: labelX, y: (start + end) / 2 }, number(count)),
  );
}
