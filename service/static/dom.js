// Elements are built from nodes and strings, never from markup, so that any text stays text.

export const byId = (id) => document.getElementById(id);

/** `h("p.note", {lang: "ko"}, "text", child)`. The attributes are optional; empty children are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `#icon-${name}`);
  svg.append(use);
  return svg;
}

/** The text, with whatever the pattern's one group matches wrapped in `selector`. */
export function marked(text, pattern, selector) {
  return text.split(pattern).map((part, index) => (index % 2 ? h(selector, part) : part));
}

/** Keeps a line from breaking at a date's hyphens. */
export const withWholeDates = (text) => marked(text, /(\d{4}-\d\d-\d\d)/, "time");
