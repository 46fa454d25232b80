// What savers often ask, one tap each.

import { h, icon } from "../dom.js";
import { t } from "../texts.js";
import { openSheet } from "./sheet.js";

export function openQuestions(conversation) {
  const ask = (text) => {
    sheet.close();
    conversation.send(text);
  };
  const question = (text) => h("li", h("button", { onclick: () => ask(text) }, text, icon("next")));
  const sheet = openSheet("questions", h("ul.scrolls", t("questions.list").split("\n").map(question)));
}
