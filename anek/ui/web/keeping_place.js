// Keeps the reader's place in a view that is drawn anew: after Back, or when its data changes.

import { viewSignal } from "../../report/web/router.js";
import { table } from "../../report/web/widgets.js";

const REFRESH_MS = 2000;
const rowsShown = new Map();

const controlsIn = (area) => [...area.querySelectorAll("a, button, input, select, summary")];
const likenessOf = (node) =>
  [
    node.tagName,
    node.getAttribute("href") || node.name || node.ariaLabel || node.textContent,
  ].join();

// Returns the function that gives the focus to the like of the control that has it now.
export function noteFocus(area) {
  const focused = document.activeElement;
  const likeness = likenessOf(focused);
  const alike = () => controlsIn(area).filter((node) => likenessOf(node) === likeness);
  // Counted from the end, since a new run adds its links at the top.
  const fromEnd = alike().reverse().indexOf(focused);
  return () => alike().reverse()[fromEnd]?.focus({ preventScroll: true });
}

// Call it before the router starts, so that it hears of a move while the old view still stands.
export function keepFocusOnReturn(area) {
  const refocusAt = new Map();
  addEventListener("hashchange", (event) =>
    refocusAt.set(new URL(event.oldURL).hash, noteFocus(area)),
  );
  area.addEventListener("shown", () => {
    if (document.activeElement === area) refocusAt.get(location.hash)?.();
  });
}

// A table that comes back with as many rows showing as it had.
export function keptTable(name, headings, rows, pageSize) {
  const before = rowsShown.get(name)?.rows.length ?? 0;
  const drawn = table(headings, rows, Math.max(pageSize, before));
  rowsShown.set(name, drawn.querySelector("tbody"));
  return drawn;
}

// Calls `refresh` every few seconds until the reader leaves, and then `report` with any failure.
export function keepRefreshing(refresh, report, signal = viewSignal()) {
  async function again() {
    if (signal.aborted) return;
    if (!document.hidden) await refresh().then(() => report(null), report);
    setTimeout(again, REFRESH_MS);
  }
  setTimeout(again, REFRESH_MS);
}
