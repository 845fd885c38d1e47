// A person's own verdict on a check, which stands beside anek's.

import { el, fill } from "../../report/web/dom.js";
import { labelLine, latestLabel, verdictWord } from "../../report/web/labels.js";
import { deleteAt, post } from "./api.js";
import { problemNotice } from "./page_parts.js";

// Returns the function that draws the label, or the way to add one, under a step.
export function reviewer(runId, labels) {
  return (trial, index) => {
    const step = trial.steps[index];
    if (step.phase !== "then" || !["passed", "failed"].includes(step.status)) return null;
    const box = el(".review");
    const label = () => latestLabel(labels, trial, index);

    function show() {
      const own = label();
      const open = el(
        "button.link",
        { type: "button", onclick: edit },
        own ? "Change" : "Overrule",
      );
      fill(box, own && labelLine(own, step), open);
      return open;
    }

    function edit() {
      const note = el("input", {
        "aria-label": "Why",
        placeholder: "Why? (optional)",
        maxlength: 2000,
        value: label()?.note,
      });
      const problem = el("");
      async function save(event) {
        event.preventDefault();
        try {
          const passed = event.submitter.value === "passed";
          labels.push(
            await post(["runs", runId, "labels"], {
              trial: trial.id,
              step: index,
              passed,
              note: note.value.trim(),
            }),
          );
          show().focus();
        } catch (error) {
          fill(problem, problemNotice(error.message));
        }
      }
      async function remove() {
        try {
          await deleteAt(["runs", runId, "labels", trial.id, index]);
          while (label()) labels.splice(labels.indexOf(label()), 1);
          show().focus();
        } catch (error) {
          fill(problem, problemNotice(error.message));
        }
      }
      const opposite = verdictWord(step.status !== "passed");
      const verdicts = [
        el("button", { value: opposite }, `Mark as ${opposite}`),
        el("button", { value: step.status }, `Confirm ${step.status}`),
      ];
      // Enter presses the first button, and must not change a verdict that was given already.
      if (label() && verdictWord(label().passed) === step.status) verdicts.reverse();
      verdicts[0].classList.add("primary");
      const buttons = [
        verdicts,
        label() && el("button", { type: "button", onclick: remove }, "Remove"),
        el("button", { type: "button", onclick: () => show().focus() }, "Cancel"),
      ];
      function onkeydown(event) {
        event.stopPropagation();
        if (event.key === "Escape") show().focus();
      }
      fill(box, el("form", { onsubmit: save, onkeydown }, note, buttons), problem);
      note.focus();
    }

    show();
    return box;
  };
}
