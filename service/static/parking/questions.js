// What savers often ask, one tap each. The note is named in `set`, so no question can be misread.

import { h, icon } from "../dom.js";
import { t } from "../texts.js";
import { openSheet } from "./sheet.js";

const NOTES = [
  "protection",
  "transfer_limit",
  "twenty_days",
  "deposit",
  "cma",
  "variable_rate",
  "bonuses",
  "tax",
  "autopay",
  "credit_score",
  "rejoining",
  "opening_ahead",
];

export function openQuestions(conversation) {
  const question = (note) => {
    const text = t(`question.${note}`);
    const onclick = () => {
      sheet.close();
      conversation.press(text, { note });
    };
    return h("li", h("button", { onclick }, text, icon("next")));
  };
  const sheet = openSheet("questions", h("ul.scrolls", NOTES.map(question)));
}
