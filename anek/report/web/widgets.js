// The small parts that every view is made of.

import { el, fill, svg } from "./dom.js";
import { number } from "./format.js";

// Each status has its own shape and word, so that colour never stands alone.
const STATUSES = {
  passed: ["Passed", "M4.6 8.3l2.3 2.3 4.5-4.9"],
  failed: ["Failed", "M5.4 5.4l5.2 5.2M10.6 5.4l-5.2 5.2"],
  error: ["Error", "M8 4.4v4.2M8 11.4v.1"],
  skipped: ["Skipped", "M5 8h6"],
  not_run: ["Not run", "M8 8v.1"],
  info: ["Note", "M8 7.4v4.2M8 4.6v.1"],
  running: ["Running", "M8 4.6V8l2.4 1.6"],
};

export const statusWord = (status) => STATUSES[status][0];

export function statusIcon(status) {
  const [word, path] = STATUSES[status];
  const shapes = [svg("circle", { cx: 8, cy: 8, r: 8 }), svg("path", { d: path })];
  return svg(
    `svg.icon.${status}`,
    { viewBox: "0 0 16 16", role: "img", "aria-label": word },
    shapes,
  );
}

export function statusBadge(status, word = statusWord(status)) {
  const icon = statusIcon(status);
  icon.setAttribute("aria-hidden", "true");
  return el(`span.status.${status}`, icon, word);
}

export function section(title, note, ...content) {
  return el("section.section", el("h2", title), note && el("p.note", note), content);
}

// A section that starts with the answer to its reader's question.
export function answered(title, answer, ...content) {
  return section(title, null, answer && el("p.answer", answer), content);
}

// Figures and their explanation, one click away.
export function behind(label, ...content) {
  return el("details.behind", el("summary", label), content);
}

// A heading that starts with ">" marks a column of numbers. On a phone, each row is a card.
export function table(headings, rows, pageSize = 25) {
  const numeric = headings.map((heading) => heading.startsWith(">"));
  const labels = headings.map((heading) => heading.replace(/^>/, "").trim());
  const cell = (tag, content, column) =>
    el(numeric[column] ? `${tag}.number` : tag, { "data-label": labels[column] || null }, content);
  const head = labels.map((label, column) => cell("th", [{ scope: "col" }, label], column));
  const body = el("tbody");
  const more = paged(
    body,
    rows,
    (row) =>
      el(
        "tr",
        row.map((item, i) => cell("td", item, i)),
      ),
    pageSize,
  );
  return el("", scroller(el("table.stacking", el("thead", el("tr", head)), body)), more);
}

export const scroller = (content) => el(".card.scroller", content);

// Draws the first few items into `parent`, and returns the button that draws more.
export function paged(parent, items, draw, first) {
  let shown = 0;
  const button = el("button.more", { type: "button", onclick: showMore });
  function showMore() {
    const [next] = reveal(100);
    // The button may have gone, and the focus would go with it.
    next.tabIndex = -1;
    next.focus({ preventScroll: true });
  }
  function reveal(count) {
    const drawn = items.slice(shown, shown + count).map(draw);
    parent.append(...drawn);
    shown += count;
    const left = items.length - shown;
    button.hidden = left <= 0;
    fill(button, left > 100 ? `Show 100 more of ${number(left)}` : `Show ${left} more`);
    return drawn;
  }
  // A button that hides only a few is more trouble than it saves.
  reveal(items.length > first * 1.3 ? first : items.length);
  return button;
}

export function facts(pairs) {
  const known = pairs.filter((pair) => pair && pair[1]);
  return el(
    "dl.facts",
    known.map(([name, value]) => el("", el("dt", name), el("dd", value))),
  );
}

export function meter(share) {
  const width = `${Math.min(1, Math.max(0, share)) * 100}%`;
  return el("span.meter", { "aria-hidden": "true" }, el("span", { style: { width } }));
}

export function copyable(text) {
  const code = el("code", text);
  const button = el("button", { type: "button", onclick: copy }, "Copy");
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      fill(button, "Copied");
    } catch {
      getSelection().selectAllChildren(code);
      fill(button, "Selected");
    }
  }
  return el(".command", code, button);
}

export function notice(status, ...content) {
  return el(`.notice.${status}`, { role: "status" }, statusIcon(status), el("", content));
}

export const emptyState = (...content) => el(".card.empty", content);

export function select(label, options, chosen, onChoose) {
  const items = options.map(([value, text]) =>
    el("option", { value, selected: value === chosen }, text),
  );
  return el(
    "select",
    { "aria-label": label, onchange: (event) => onChoose(event.target.value) },
    items,
  );
}
