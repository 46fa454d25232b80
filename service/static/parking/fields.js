// Form fields. Each is `{element, read}`, where `read()` gives its value as the API takes it, or null.

import { h, icon } from "../dom.js";
import { t } from "../texts.js";
import { grouped, spokenWon } from "./units.js";

const MOST_WON = 100_000_000_000;
const WHOLE_WON = /^(\d+|\d{1,3}(,\d{3})+)$/;

let made = 0;

/** A sum, said back in words as it is typed, so that a missing zero shows. */
export function money(label, value, { hint, required } = {}) {
  const input = h("input", { inputmode: "numeric", autocomplete: "off", required });
  const spoken = h("output");
  const read = () => {
    const text = input.value.normalize("NFKC").trim();
    return WHOLE_WON.test(text) ? Number(text.replaceAll(",", "")) : null;
  };
  const check = () => {
    const amount = read();
    const isUnreadable = amount === null && input.value.trim() !== "";
    const fault = (isUnreadable && t("field.digits")) || (amount > MOST_WON && t("field.tooMuch")) || "";
    input.setCustomValidity(fault);
    spoken.textContent = amount === null || fault ? "" : spokenWon(amount);
  };
  const write = (amount) => {
    input.value = amount === null ? "" : grouped(amount);
    check();
  };
  // The commas are ours, so they leave while the user edits.
  input.addEventListener("beforeinput", () => dropCommas(input));
  input.addEventListener("input", check);
  input.addEventListener("blur", () => input.validity.customError || write(read()));
  write(value ?? null);
  return { element: labelled(label, input, { hint, unit: spoken }), read, write, input };
}

export function number(label, value, { hint, unit, ...limits } = {}) {
  const inputmode = limits.step ? "decimal" : "numeric";
  const input = h("input", { type: "number", inputmode, value, ...limits });
  const read = () => (input.value === "" ? null : input.valueAsNumber);
  return { element: labelled(label, input, { hint, unit: unit && h("span.unit", unit) }), read, input };
}

export function rate(label, value, options) {
  const shown = value === null || value === undefined ? null : Number(value);
  return number(label, shown, { min: 0, max: 30, step: 0.0001, unit: "%", ...options });
}

export function date(label, value, { hint, ...limits } = {}) {
  const input = h("input", { type: "date", value, max: "2099-12-31", ...limits });
  return { element: labelled(label, input, { hint }), read: () => input.value || null, input };
}

export function check(label, value, { hint } = {}) {
  const input = h("input", { type: "checkbox", checked: Boolean(value) });
  const element = h("label.check", input, h("span", label, hint && h("small", hint)));
  return { element, read: () => input.checked, input };
}

/** `options` are `[value, text]` or groups `[title, options]`. A value that isn't among them is kept. */
export function select(label, value, options, { hint, required } = {}) {
  const option = ([key, text]) =>
    Array.isArray(text) ? h("optgroup", { label: key }, text.map(option)) : h("option", { value: key }, text);
  const input = h("select", { required }, options.map(option));
  input.value = value ?? "";
  if (input.selectedIndex < 0) input.append(h("option", { value: value ?? "", selected: true }, value));
  return { element: labelled(label, input, { hint }), read: () => input.value || null, input };
}

export function oneOf(label, value, options) {
  const name = `field-${++made}`;
  const radio = ([key, text]) =>
    h("label", h("input", { type: "radio", name, value: key, checked: key === value }), text);
  const element = h("fieldset.one-of", h("legend", label), h("div", options.map(radio)));
  return { element, read: () => element.querySelector(":checked").value };
}

/** Rows that can be added and removed. `makeRow(value)` gives a field, and gets nothing for a new row. */
export function list(addLabel, values, makeRow) {
  const rows = new Set();
  const items = h("ul");
  const add = (value) => {
    const row = makeRow(value);
    const remove = () => {
      rows.delete(row);
      item.remove();
      addButton.focus();
      announceChange(items);
    };
    const removeButton = h("button.button.quiet", {
      type: "button",
      "aria-label": t("field.remove"),
      onclick: remove,
    });
    const item = h("li", row.element, removeButton);
    removeButton.append(icon("close"));
    rows.add(row);
    items.append(item);
    return item;
  };
  const onclick = () => add().querySelector("input, select").focus();
  const addButton = h("button.button.add", { type: "button", onclick }, icon("add"), addLabel);
  values.forEach((value) => add(value));
  return { element: h("div.rows", items, addButton), read: () => [...rows].map((row) => row.read()) };
}

/** Buttons `[text, act]` that fill in a field. */
export function shortcuts(buttons) {
  const button = ([text, act]) => {
    const onclick = (event) => {
      act();
      announceChange(event.target);
    };
    return h("button.button", { type: "button", onclick }, text);
  };
  return h("div.shortcuts", buttons.map(button));
}

/** A field that doesn't apply is hidden, and can't hold up the form. */
export function showIf(isShown, field) {
  field.element.hidden = !isShown;
  field.input.disabled = !isShown;
}

function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true }));
}

function labelled(label, input, { hint, unit }) {
  const id = `field-${++made}`;
  input.id = id;
  if (hint) input.setAttribute("aria-describedby", `${id}-hint`);
  return h(
    "div.field",
    h("label", { for: id }, label),
    h("div", input, unit),
    hint && h("small", { id: `${id}-hint` }, hint),
  );
}

function dropCommas(input) {
  const { value, selectionStart, selectionEnd } = input;
  if (!value.includes(",")) return;
  const bare = (end) => value.slice(0, end).replaceAll(",", "");
  input.value = bare(value.length);
  input.setSelectionRange(bare(selectionStart).length, bare(selectionEnd).length);
}
