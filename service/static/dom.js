// Elements are built from nodes and strings, never from markup, so that any text stays text.

const SVG = "http://www.w3.org/2000/svg";

export const byId = (id) => document.getElementById(id);

/**
 * `h("p.note", {lang: "ko", onclick}, "text", child)`. The attributes are optional.
 *
 * An attribute that is false, null or undefined is left out, and so is such a child. Lists are flattened.
 */
export function h(selector, ...parts) {
  return build((tag) => document.createElement(tag), selector, parts);
}

/** Like `h`, for SVG. */
export function svg(selector, ...parts) {
  return build((tag) => document.createElementNS(SVG, tag), selector, parts);
}

/** Replaces an element's children, which are taken as `h` takes them. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

/** One of the symbols in icons.svg. */
export function icon(name) {
  return svg("svg.icon", { "aria-hidden": true }, svg("use", { href: `/static/icons.svg#${name}` }));
}

/** The text, with whatever the pattern's one group matches wrapped in `selector`. */
export function marked(text, pattern, selector) {
  return text.split(pattern).map((part, index) => (index % 2 ? h(selector, part) : part));
}

/** Keeps a line from breaking at a date's hyphens. */
export const withWholeDates = (text) => marked(text, /(\d{4}-\d\d-\d\d)/, "time");

function build(create, selector, parts) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (!isPresent(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  return fill(element, parts);
}

function isPresent(value) {
  return value !== false && value !== null && value !== undefined;
}
