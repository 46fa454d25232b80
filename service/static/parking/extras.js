// What the parking desk adds to the page: plans as cards, the editor, the ranking and common questions.

import { addTexts } from "../texts.js";
import { Advice } from "./advice.js";
import { openEditor } from "./editor.js";
import en from "./en.js";
import ko from "./ko.js";
import { openQuestions } from "./questions.js";
import { openRanking } from "./ranking.js";

addTexts({ ko, en });

export default function extras(conversation) {
  const advice = new Advice(conversation);
  return {
    layOut: (message) => advice.layOut(message),
    tools: [
      { key: "editor", icon: "edit", open: () => openEditor(conversation) },
      { key: "ranking", icon: "ranking", open: () => openRanking(conversation) },
      { key: "questions", icon: "question", open: () => openQuestions(conversation) },
    ],
  };
}
