// The parts of the forms that start work.

import { el, fill } from "../../report/web/dom.js";
import { address, go } from "../../report/web/router.js";
import { notice } from "../../report/web/widgets.js";
import { post } from "./api.js";

export const pageHead = (title, note, ...actions) =>
  el(".page-head", el("", el("h1", title), note && el("p.note", note)), el(".actions", actions));

export const problemNotice = (message) => notice("error", el("pre", message));

export function field(label, name, help, attributes) {
  return el(
    "label.field",
    el("span.strong", label),
    el("input", { name, autocomplete: "off" }, attributes),
    el("span.note", help),
  );
}

export function choice(name, value, label, help, checked = false) {
  return el(
    "label.choice",
    el("input", { type: "checkbox", name, value, checked }),
    el("span", label, " ", el("span.muted", help)),
  );
}

export const choices = (legend, help, ...content) =>
  el("fieldset", el("legend.strong", legend), help && el("p.note", help), content);

export const gradingFields = () => [
  field("Metrics", "metrics", "Scored by the judge on every trial, with commas between them.", {
    placeholder: "helpfulness, goal_completion",
  }),
  choices(
    "Models",
    null,
    choice(
      "offline",
      "on",
      "Offline",
      "No model call: saved wordings and verdicts, else rule voices.",
    ),
    choice("skip_judged", "on", "Skip judged steps", "They are counted apart, never as passes."),
  ),
];

export const gradingOrder = (data) => ({
  metrics: data
    .get("metrics")
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean),
  offline: data.has("offline"),
  skip_judged: data.has("skip_judged"),
});

// Starts the work and goes to watch it, or shows the refusal in `problem`.
export async function startWork(path, orderOf, problem) {
  try {
    const { id } = await post(path, orderOf());
    go(address(["live", id]));
  } catch (error) {
    fill(problem, problemNotice(error.message));
  }
}

// A refusal can come after the form has been left, so each form keeps what was typed in it.
const drafts = new Map();

export function workForm(label, path, orderOf, fields, { fresh = false } = {}) {
  const problem = el("");
  const form = el(
    "form.card.padded.work",
    { onsubmit },
    fields,
    problem,
    el("button.primary", label),
  );
  const draft = !fresh && drafts.get(label);
  for (const input of draft ? form.querySelectorAll("input") : []) {
    if (input.type === "checkbox") input.checked = draft.getAll(input.name).includes(input.value);
    else input.value = draft.get(input.name);
  }
  function onsubmit(event) {
    event.preventDefault();
    drafts.set(label, new FormData(form));
    startWork(path, () => orderOf(new FormData(form)), problem);
  }
  return form;
}
