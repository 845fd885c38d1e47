// A list that holds only the rows in sight, so that 50,000 scroll as well as 50.

import { el } from "./dom.js";
import { viewSignal, whenShown } from "./router.js";

const SPARE_ROWS = 8;

export class VirtualList {
  #items = [];
  #drawn = new Map();
  #draw;

  constructor(label, draw) {
    this.#draw = draw;
    this.node = el(".virtual", { role: "list", "aria-label": label });
    for (const event of ["scroll", "resize"]) {
      addEventListener(event, () => this.#paint(), { passive: true, signal: viewSignal() });
    }
    whenShown(() => this.#paint());
  }

  show(items) {
    this.#items = items;
    this.#drawn.clear();
    this.node.replaceChildren();
    this.node.style.setProperty("--rows", items.length);
    this.#paint();
  }

  // Moves the focus by that many rows, or to the first row in sight when no row has it.
  step(by) {
    const focused = [...this.#drawn].find(([, row]) => row.contains(document.activeElement));
    this.focus(focused ? focused[0] + by : Math.ceil(Math.max(0, this.#rowAt(0))));
  }

  focus(index) {
    if (!(index in this.#items)) return;
    const row = this.#row(index);
    row.scrollIntoView({ block: "nearest" });
    row.querySelector("a").focus({ preventScroll: true });
    this.#paint();
  }

  #rowAt(y) {
    const { top, height } = this.node.getBoundingClientRect();
    return height ? ((y - top) / height) * this.#items.length : 0;
  }

  #paint() {
    if (!this.node.isConnected) return;
    const first = Math.max(0, Math.floor(this.#rowAt(0)) - SPARE_ROWS);
    const end = Math.min(this.#items.length, Math.ceil(this.#rowAt(innerHeight)) + SPARE_ROWS);
    for (const [index, row] of this.#drawn) {
      if ((index < first || index >= end) && !row.contains(document.activeElement)) {
        row.remove();
        this.#drawn.delete(index);
      }
    }
    for (let index = first; index < end; index++) this.#row(index);
  }

  #row(index) {
    if (!this.#drawn.has(index)) {
      const place = {
        role: "listitem",
        "aria-posinset": index + 1,
        "aria-setsize": this.#items.length,
      };
      const row = el("", place, { style: { "--row": index } }, this.#draw(this.#items[index]));
      // Rows stay in order in the document, because Tab follows that order.
      const next = [...this.node.children].find((other) => other.ariaPosInSet > index + 1);
      this.node.insertBefore(row, next ?? null);
      this.#drawn.set(index, row);
    }
    return this.#drawn.get(index);
  }
}
