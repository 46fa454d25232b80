// The page's language, and the look-up of its words. Those of an answer come from the server.

import { browser } from "./storage.js";
import en from "./texts/en.js";
import ko from "./texts/ko.js";

export const TEXTS = { ko, en };

const wishes = [browser.get("language"), new URLSearchParams(location.search).get("language")];
const spoken = navigator.languages.map((tag) => tag.slice(0, 2));
export let language = [...wishes, ...spoken].find((each) => Object.hasOwn(TEXTS, each)) ?? "en";

export function switchLanguage() {
  language = language === "ko" ? "en" : "ko";
  browser.set("language", language);
}

/** Adds a desk's own words, given as `{ko, en}`. */
export function addTexts(texts) {
  for (const tongue in TEXTS) Object.assign(TEXTS[tongue], texts[tongue]);
}

/** The text with its `{names}` filled in, or undefined if there is none. */
export function textIn(tongue, key, values) {
  return TEXTS[tongue][key]?.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

export const t = (key, values) => textIn(language, key, values);
export const explain = (error) => t(`errors.${error.code}`) ?? t("errors.other");

/** When typed changes are refused, the server's own words name the value at fault. */
export const explainRefusal = (error) =>
  error.status === 400 ? error.message.replace(` (${error.code})`, "") : explain(error);

/** Words every element that names a text in `data-text` or `data-label`. */
export function translatePage() {
  document.documentElement.lang = language;
  for (const each of document.querySelectorAll("[data-text]")) each.textContent = t(each.dataset.text);
  for (const each of document.querySelectorAll("[data-label]")) {
    each.setAttribute("aria-label", t(each.dataset.label));
  }
}
