// The filter form, kept in step with the address.

import { byId, fill, h } from "../dom.js";
import { chosenFilters, go, here, query } from "./address.js";
import { deskName, known, spaced } from "./words.js";

const form = byId("filters");
const option = (value, label) => h("option", { value }, label);

export function offerChoices() {
  fill(form.elements.desk, option("", "All desks"), known.desks.map(({ key }) => option(key, deskName(key))));
  const flags = Object.keys(known.flags).map((flag) => option(flag, spaced(flag)));
  fill(form.elements.flag, option("", "All sessions"), option("any", "Any flag"), flags);
}

export function showFilters() {
  for (const field of form.elements) {
    const value = here()[field.name] ?? "";
    // An address may name a time or a desk that the list doesn't offer.
    if (field.options && ![...field.options].some((each) => each.value === value)) field.append(option(value, value));
    if (field.type === "checkbox") field.checked = Boolean(value);
    else field.value = value;
  }
}

/** The address's filters as the API takes them. */
export function apiQuery(more) {
  const { flag, ...others } = chosenFilters();
  return query({ ...others, ...(flag === "any" ? { flagged: true } : { flag }), ...more });
}

function apply(event) {
  event.preventDefault();
  go({ ...here(), in_answers: null, page: null, ...Object.fromEntries(new FormData(form)) });
}

form.addEventListener("change", apply);
form.addEventListener("submit", apply);
form.elements.search.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && apply(event));
