// The labelled lines of a card that shows one exchange.

import { el } from "./dom.js";
import { markdown } from "./markdown.js";
import { markDifference } from "./word_diff.js";
import { statusIcon } from "./widgets.js";

const LONGEST_EXAMPLE = 400;

export const exampleCard = (status, title, about, ...content) =>
  el(
    "article.card.cause",
    statusIcon(status),
    el("", el("h3", title), el("p.muted", about), content),
  );

export const exampleLine = (label, content) =>
  content && el(".example-line", el("span.tag", label), el("", el("bdi", content)));

export const shortened = (text) =>
  text.length > LONGEST_EXAMPLE ? `${text.slice(0, LONGEST_EXAMPLE).toWellFormed()}…` : text;

export const replyLine = (label, text) =>
  exampleLine(label, text && el(".rich", markdown(shortened(text))));

// The words that pass and those that fail, a line for each message, with the difference marked.
export function markedPair(plainLines, failingLines, changes) {
  const [plain, failing] = [plainLines, failingLines].map((lines) => lines.join("\n"));
  return markDifference(plain, failing, changes).map((marked) => el("span.typed", marked));
}
