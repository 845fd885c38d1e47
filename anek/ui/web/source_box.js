// A text box for Gherkin. The browser's own textarea takes the keys, and its text is see-through:
// what shows is a copy under it, with colours, line numbers and marks.

import { el, fill } from "../../report/web/dom.js";
import { highlightedLine } from "./highlighting.js";

export class SourceBox {
  #lines = [];
  #keywords;
  #copy = el(".copy", { "aria-hidden": "true" });

  constructor(text, keywords) {
    this.#keywords = keywords;
    this.input = el("textarea", {
      "aria-label": "Feature",
      spellcheck: "false",
      autocapitalize: "off",
      autocomplete: "off",
      oninput: () => this.#draw(),
    });
    this.node = el(".card.source-box", this.#copy, this.input);
    this.input.value = text;
    this.input.setSelectionRange(text.length, text.length);
    this.#draw();
  }

  get text() {
    return this.input.value;
  }

  set keywords(keywords) {
    if (String(keywords) === String(this.#keywords)) return;
    this.#keywords = keywords;
    this.#lines = [];
    fill(this.#copy);
    this.#draw();
  }

  // The line that the caret is on: where it starts, and its text on each side of the caret.
  get caret() {
    const { value, selectionStart: at } = this.input;
    const start = at && value.lastIndexOf("\n", at - 1) + 1;
    const typed = value.slice(start, at);
    const line = value.slice(0, start).split("\n").length;
    const indent = typed.match(/^\s*/)[0];
    return { at, start, line, typed, indent, after: this.#lines[line - 1].slice(typed.length) };
  }

  lineNode(line) {
    return this.#copy.children[line - 1];
  }

  // 0 once that line has been edited.
  lineOf(node) {
    return [...this.#copy.children].indexOf(node) + 1;
  }

  // execCommand is the one way to change a textarea that Undo can take back.
  replace(start, end, text) {
    this.input.focus({ preventScroll: true });
    this.input.setSelectionRange(start, end);
    document.execCommand("insertText", false, text);
  }

  // Puts a step in place of what is typed on the caret's line, with the caret in its first blank.
  fillLine(text) {
    const { start, at, indent } = this.caret;
    const lines = indent + text.replaceAll("\n", `\n${indent}`);
    const typedBefore = this.text.slice(start, at).split('"').length - 1;
    this.replace(start, at, lines);
    const quotes = [...lines.matchAll(/(?<!")"(?="(?!"))|"""\n *(?=\n)/g)];
    const blank = quotes.find(({ index }) => lines.slice(0, index).split('"').length > typedBefore);
    const place = start + (blank ? blank.index + blank[0].length : lines.length);
    this.input.setSelectionRange(place, place);
  }

  // A new line keeps the indent, and goes one deeper under a title.
  breakLine() {
    const { at, typed, indent } = this.caret;
    const isTitle = this.#keywords.some(
      (word) => word.endsWith(":") && typed.trim().startsWith(word),
    );
    this.replace(at, this.input.selectionEnd, `\n${indent}${isTitle ? "  " : ""}`);
  }

  goTo(line) {
    const above = this.#lines.slice(0, line);
    const end = above.join("\n").length;
    this.input.focus({ preventScroll: true });
    this.input.setSelectionRange(end, end);
    this.lineNode(above.length).scrollIntoView({ block: "center" });
  }

  mark(nodes) {
    for (const node of this.#copy.querySelectorAll(".mistaken")) node.classList.remove("mistaken");
    for (const node of nodes) node.classList.add("mistaken");
  }

  // Only the lines that have changed are drawn again, so that typing costs the same in any file.
  #draw() {
    const [old, now] = [this.#lines, this.text.split("\n")];
    const most = Math.min(old.length, now.length);
    let [head, tail] = [0, 0];
    while (head < most && old[head] === now[head]) head++;
    while (head + tail < most && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
    const nodes = [...this.#copy.children];
    nodes.slice(head, old.length - tail).forEach((node) => node.remove());
    const fresh = document.createDocumentFragment();
    for (const line of now.slice(head, now.length - tail))
      fresh.append(el("", highlightedLine(line, this.#keywords)));
    this.#copy.insertBefore(fresh, nodes[old.length - tail] ?? null);
    this.#lines = now;
    // It scrolled to keep the caret in sight, before the copy had made room.
    this.input.scrollTop = 0;
  }
}
