// Has the server check the text as it is typed, marks the lines at fault and lists why.

import { el, fill } from "../../report/web/dom.js";
import { counted, sentence } from "../../report/web/format.js";
import { statusBadge } from "../../report/web/widgets.js";
import { post } from "./api.js";
import { actionButton, problemNotice } from "./page_parts.js";

const PAUSE_MS = 400;
const LONG_FILE = 5000;
const isSlowToCheck = (text) => text.length > LONG_FILE || /@dataset/i.test(text);

// Where a check is slow, a key has only the scenario at the caret checked, and a pause all of it.
// Returns the verdict, the list, and the function that checks the whole file.
export function watchForMistakes(box, pathOf) {
  const verdict = el("p", { role: "status" }, statusBadge("running", "Checking…"));
  const list = el(".mistakes");
  // Each holds the element of its line, which moves with the text and goes when that is edited.
  let mistakes = null;
  let unlisted = 0;
  let checking = false;
  let next = null;
  let pause;
  let wholeCheckMs = 0;

  // One check at a time. What was asked meanwhile comes next, and old findings never show.
  async function check(scope) {
    clearTimeout(pause);
    if (checking) return (next = scope);
    checking = true;
    const asked = { path: pathOf(), text: box.text };
    const isQuick = scope === "caret" && mistakes && isSlowToCheck(asked.text);
    const line = isQuick ? box.caret.line : null;
    const began = performance.now();
    const found = await post(["check"], { ...asked, line }).catch((error) => error);
    if (!isQuick) wholeCheckMs = performance.now() - began;
    checking = false;
    if (asked.text === box.text && asked.path === pathOf()) take(found, asked.path);
    const waiting = next;
    next = null;
    if (waiting) check(waiting);
    // A key that comes during the whole check has to wait, so a slow one needs a longer pause.
    else if (found.lines) pause = setTimeout(check, Math.min(PAUSE_MS + wholeCheckMs, 3000), "file");
  }

  function take(found, path) {
    if (found instanceof Error) {
      mistakes = null;
      box.mark([]);
      fill(verdict, statusBadge("error", "Not checked"));
      return fill(list, problemNotice(found.message));
    }
    box.keywords = found.keywords;
    const fresh = found.problems.map((one) => ({
      ...one,
      node: one.path === path && one.line && box.lineNode(one.line),
    }));
    if (!found.lines) unlisted = found.total - fresh.length;
    mistakes = [...(found.lines ? outside(found.lines) : []), ...fresh];
    draw(mistakes.sort((a, b) => (a.node ? a.line : 0) - (b.node ? b.line : 0)));
  }

  const outside = ([first, last]) =>
    mistakes
      .map((one) => (one.node ? { ...one, line: box.lineOf(one.node) } : one))
      .filter(({ node, line }) => !node || (line && (line < first || line > last)));

  function draw(all) {
    box.mark(all.map(({ node }) => node).filter(Boolean));
    const words = all.length ? counted(all.length + unlisted, "mistake") : "No mistakes";
    if (verdict.textContent !== words)
      fill(verdict, statusBadge(all.length ? "failed" : "passed", words));
    fill(list, all.map(mistakeEntry));
    showMistakeAtCaret();
  }

  const mistakeEntry = ({ message, hint, path, line, node }) =>
    el(
      "",
      { "data-line": node && line },
      node
        ? actionButton(`Line ${line}`, () => box.goTo(line), "button.link")
        : el("code", [path, line].filter(Boolean).join(":")),
      el("p", sentence(message)),
      hint && el("p.muted", hint),
    );

  function showMistakeAtCaret() {
    const own = list.querySelector(`[data-line="${box.caret.line}"]`);
    if (own) list.scrollTop = own.offsetTop;
  }

  box.input.addEventListener("input", () => check("caret"));
  box.input.addEventListener("click", showMistakeAtCaret);
  return { verdict, list, check: () => check("file") };
}
