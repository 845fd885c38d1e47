// Keyboard shortcuts, and the dialog that lists them.

import { el } from "./dom.js";

const SHORTCUTS = [
  ["s", "Summary"],
  ["t", "Trials"],
  ["/", "Search the trials"],
  ["j", "Next trial"],
  ["k", "Previous trial"],
  ["Enter", "Open the trial"],
  ["Esc", "Back to the list"],
  ["d", "Light or dark"],
  ["?", "This list"],
];

export function onKeys(actions, signal) {
  function press(event) {
    const typing = event.target.closest("input, select, textarea, dialog");
    if (typing || event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  }
  addEventListener("keydown", press, { signal });
}

export function shortcutsDialog() {
  const rows = SHORTCUTS.map(([key, action]) => el("", el("dt", el("kbd", key)), el("dd", action)));
  const close = el("button", { type: "button", onclick: () => dialog.close() }, "Close");
  const dialog = el(
    "dialog.card",
    { "aria-label": "Keyboard" },
    el("h2", "Keyboard"),
    el("dl", rows),
    close,
  );
  return dialog;
}
