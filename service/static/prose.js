// An answer's text as paragraphs, with bold and links. All other markup stays text.

import { h, marked, withWholeDates } from "./dom.js";

// The page's only links go to http and https. An address ends before Hangul and closing punctuation.
const ADDRESS = /(https?:\/\/[\w\-.~:/?#@!$&+,;=%]*[\w/=#])/;
const CITATION = /\[((?:[^[\]]|\[[^[\]]*\])+)\]\((https?:\/\/(?:[^\s()]|\([^\s()]*\))+)\)/;
const BOLD = /\*\*(.+?)\*\*/;
const HEADING = /^#{1,6} /;

/** `question` is the line to stress. Only an LLM's text can have links that are worded. */
export function prose(text, { question, isAi } = {}) {
  const json = asJson(text);
  if (json) return code(json);
  const inline = isAi ? withCitations : withBold;
  const line = (each) => {
    if (each === question) return h("p.question", inline(each));
    if (isAi && HEADING.test(each)) return h("p", h("b", inline(each.replace(HEADING, ""))));
    return h(each.startsWith("※") ? "p.note" : "p", inline(each));
  };
  return h(
    "div.text",
    text.split(/\n{2,}/).map((paragraph) => h("div", paragraph.split("\n").map(line))),
  );
}

export const code = (value) => h("pre", { tabindex: 0 }, JSON.stringify(value, null, 2));

export function asJson(text) {
  try {
    return /^[{[]/.test(text) ? JSON.parse(text) : null;
  } catch {
    return null;
  }
}

function withCitations(line) {
  const found = line.match(CITATION);
  if (!found) return withBold(line);
  const [whole, words, address] = found;
  const [before, after] = [line.slice(0, found.index), line.slice(found.index + whole.length)];
  return [withBold(before), link(address, words), withCitations(after)];
}

function withBold(line) {
  return marked(line, BOLD, "b").map((part) => (part instanceof Node ? part : withAddresses(part)));
}

function withAddresses(text) {
  return text.split(ADDRESS).map((part, index) => (index % 2 ? link(part, part) : withWholeDates(part)));
}

/** Words can promise one site and lead to another, so a worded link also shows its host. */
function link(address, words) {
  if (!URL.canParse(address)) return words;
  const { href, host } = new URL(address);
  const namesItsHost = words === address || words === host;
  const attributes = { href, target: "_blank", rel: "noopener noreferrer nofollow" };
  return h("a", attributes, words, !namesItsHost && h("small", ` (${host})`));
}
