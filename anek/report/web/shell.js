// The frame around every view: the top bar, the theme and the list of shortcuts.

import { el, fill, svg } from "./dom.js";
import { onKeys, shortcutsDialog } from "./keys.js";

function switchTheme() {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? preferred) === "dark" ? "light" : "dark";
  withStorage((storage) => storage.setItem("anek-theme", root.dataset.theme));
}

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // A sandboxed frame, such as a mail preview, has none. The theme then lasts for the visit.
  }
}

// Returns the element that views are drawn in.
export function drawShell(...middle) {
  withStorage(
    ({ "anek-theme": theme }) => theme && (document.documentElement.dataset.theme = theme),
  );
  const shortcuts = shortcutsDialog();
  const tool = (spec, label, onclick, face) =>
    el(spec, { type: "button", title: label, "aria-label": label, onclick }, face);
  const halfMoon = svg(
    "svg",
    { viewBox: "0 0 16 16" },
    svg("circle", {
      cx: 8,
      cy: 8,
      r: 6.5,
      fill: "none",
      stroke: "currentColor",
      "stroke-width": 1.5,
    }),
    svg("path", { d: "M8 1.5a6.5 6.5 0 0 1 0 13z", fill: "currentColor" }),
  );
  const bar = el(
    ".bar",
    el("a.wordmark", { href: "#/" }, "anek"),
    el(".bar-middle", middle),
    tool("button.tool.wide-only", "Keyboard shortcuts", () => shortcuts.showModal(), "?"),
    tool("button.tool", "Light or dark", switchTheme, halfMoon),
  );
  const main = el("main", { tabindex: -1 });
  fill(document.getElementById("page"), el("header", bar), main, shortcuts);
  onKeys({ d: switchTheme, "?": () => shortcuts.showModal() });
  return main;
}
