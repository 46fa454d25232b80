// The address holds the view, the filters and the open session, so reload, Back and a shared link all work.

import { h } from "../dom.js";

export const FILTERS = ["search", "in_answers", "since", "until", "desk", "flag", "agent", "ending", "last_agent", "question"];

export const NO_QUESTION = "-";

export const here = () => Object.fromEntries(new URLSearchParams(location.search));

export function query(values) {
  return String(new URLSearchParams(Object.entries(values).filter(([, value]) => value)));
}

export function chosenFilters() {
  return Object.fromEntries(FILTERS.map((name) => [name, here()[name]]));
}

const addressOf = (place) => [location.pathname, query(place)].filter(Boolean).join("?");

export function go(place) {
  if (addressOf(place) !== addressOf(here())) history.pushState(null, "", addressOf(place));
  dispatchEvent(new PopStateEvent("popstate"));
}

/** A real link, which can be copied or opened in a new tab, and is followed without loading the page again. */
export function link(selector, place, ...children) {
  function follow(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(place);
  }
  return h(selector, { href: addressOf(place), onclick: follow }, children);
}
