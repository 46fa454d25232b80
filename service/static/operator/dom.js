// Strings become text nodes, so nothing that a user typed is ever read as markup.

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const quiet = (text) => element("span", { className: "quiet" }, text);
export const badges = (flags) => flags.map((flag) => element("span", { className: "flag" }, flag));
export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 1 });
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function table(rows, headings) {
  if (!rows.length) return quiet("Nothing yet.");
  const keys = Object.keys(headings);
  const cell = (tag, key, text) => element(tag, { className: typeof rows[0][key] }, text);
  const shown = (value) => (typeof value === "number" ? number(value) : (value ?? "–"));
  const head = element("tr", {}, keys.map((key) => cell("th", key, headings[key])));
  const body = rows.map((row) => element("tr", {}, keys.map((key) => cell("td", key, shown(row[key])))));
  return element("div", { className: "scrolls", tabIndex: 0 }, element("table", {}, head, body));
}
