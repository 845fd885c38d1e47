// Has the server check the text as it is typed, marks the lines at fault and lists why.

import { el, fill } from "../../report/web/dom.js";
import { counted, sentence } from "../../report/web/format.js";
import { statusBadge } from "../../report/web/widgets.js";
import { post } from "./api.js";
import { actionButton, problemNotice } from "./page_parts.js";

// Returns the verdict, the list, and the function that checks again.
export function watchForMistakes(box, pathOf) {
  const verdict = el("p", { role: "status" }, statusBadge("running", "Checking…"));
  const list = el(".mistakes");
  let checking = false;

  // One check at a time. What was typed meanwhile is checked next, and old findings never show.
  async function check() {
    if (checking) return;
    checking = true;
    const asked = { path: pathOf(), text: box.text };
    const found = await post(["check"], asked).catch((error) => error);
    checking = false;
    if (asked.text !== box.text || asked.path !== pathOf()) return check();
    if (found instanceof Error) {
      box.mark([]);
      fill(verdict, statusBadge("error", "Not checked"));
      return fill(list, problemNotice(found.message));
    }
    const lineOf = (problem) => problem.path === asked.path && problem.line;
    box.keywords = found.keywords;
    box.mark(found.problems.map(lineOf).filter(Boolean));
    const words = found.total ? counted(found.total, "mistake") : "No mistakes";
    if (verdict.textContent !== words)
      fill(verdict, statusBadge(found.total ? "failed" : "passed", words));
    fill(
      list,
      found.problems.map((problem) => mistake(problem, lineOf(problem))),
    );
    showMistakeAtCaret();
  }

  const mistake = ({ message, hint, path, line }, ownLine) =>
    el(
      "",
      { "data-line": ownLine },
      ownLine
        ? actionButton(`Line ${line}`, () => box.goTo(line), "button.link")
        : el("code", [path, line].filter(Boolean).join(":")),
      el("p", sentence(message)),
      hint && el("p.muted", hint),
    );

  function showMistakeAtCaret() {
    const own = list.querySelector(`[data-line="${box.caret.line}"]`);
    if (own) list.scrollTop = own.offsetTop;
  }

  box.input.addEventListener("input", check);
  box.input.addEventListener("click", showMistakeAtCaret);
  return { verdict, list, check };
}
