import { fill } from "../dom.js";

/**
 * Replaces what `element` holds, unless it would look the same. What was unfolded stays so, and the focus stays,
 * since the page refreshes while it is being read.
 */
export function redraw(element, ...children) {
  const fresh = fill(document.createElement("div"), children);
  const folds = fresh.querySelectorAll("details");
  element.querySelectorAll("details").forEach((old, index) => folds[index]?.toggleAttribute("open", old.open));
  if (fresh.innerHTML === element.innerHTML) return false;
  const controls = () => [...element.querySelectorAll("a, button, summary")];
  const focused = controls().indexOf(document.activeElement);
  element.replaceChildren(...fresh.childNodes);
  controls()[focused]?.focus({ preventScroll: true });
  return true;
}
