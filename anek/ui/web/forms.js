// The parts of the forms that start work.

import { el, fill } from "../../report/web/dom.js";
import { address, go } from "../../report/web/router.js";
import { post } from "./api.js";
import { problemNotice } from "./page_parts.js";

export function field(label, name, help, attributes) {
  return el(
    "label.field",
    el("span.strong", label),
    el("input", { name, autocomplete: "off" }, attributes),
    help && el("span.note", help),
  );
}

const ticking =
  (type) =>
  (name, value, label, help, checked = false) =>
    el(
      "label.tick",
      el("input", { type, name, value, checked }),
      el("span", label, " ", el("span.muted", help)),
    );

export const choice = ticking("checkbox");
export const soleChoice = ticking("radio");

export const choices = (legend, help, ...content) =>
  el("fieldset", el("legend.strong", legend), help && el("p.note", help), content);

// `offline` is what the config says. The two texts tell what each choice means here.
export const modelChoices = (offline, whenOnline, whenOffline) =>
  choices(
    "Models",
    null,
    soleChoice("offline", "no", "Online", whenOnline, !offline),
    soleChoice("offline", "yes", "Offline", whenOffline, offline),
    choice("skip_judged", "on", "Skip judged steps", "They are counted apart, never as passes."),
  );

export const metricsField = (usual) =>
  field(
    "Metrics",
    "metrics",
    usual.length
      ? `Left empty, the judge scores ${usual.join(", ")}.`
      : "For the judge to score on every trial, as in: helpfulness, goal_completion",
  );

export const typedIn = (data, name) => data.get(name).trim() || null;

export const gradingOrder = (data) => ({
  metrics: data
    .get("metrics")
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean),
  offline: data.get("offline") === "yes",
  skip_judged: data.has("skip_judged"),
  judge_model: typedIn(data, "judge_model"),
});

// Starts the work and goes to watch it, or shows the refusal in `problem`.
export async function startWork(path, orderOf, problem) {
  try {
    const { id } = await post(path, await orderOf());
    go(address(["live", id]));
  } catch (error) {
    fill(problem, problemNotice(error.message));
  }
}

// A refusal can come after the form has been left, so what the reader changed in it is kept.
// The fields that they left alone follow the config.
const changedFields = new Map();

// `keyOf(name)` says under what a field's value is kept. With none, it is not kept.
export function workForm(label, path, orderOf, fields, keyOf = () => null) {
  const problem = el("");
  const submit = el("button.primary", label);
  const form = el("form.card.padded.work", { onsubmit, oninput }, fields, problem, submit);
  for (const input of form.querySelectorAll("input")) {
    const kept = changedFields.get(keyOf(input.name));
    if (!kept) continue;
    if (["checkbox", "radio"].includes(input.type)) input.checked = kept.includes(input.value);
    else input.value = kept[0];
    if (input.closest("details") && kept[0]) input.closest("details").open = true;
  }
  function oninput({ target: { name } }) {
    if (keyOf(name)) changedFields.set(keyOf(name), new FormData(form).getAll(name));
  }
  async function onsubmit(event) {
    event.preventDefault();
    if (submit.ariaDisabled) return;
    submit.ariaDisabled = "true";
    await startWork(path, () => orderOf(new FormData(form)), problem);
    submit.ariaDisabled = null;
  }
  return form;
}
