// Resuming a run, or running one of its trials again. A secret that it needs is asked for first.

import { el, fill } from "../../report/web/dom.js";
import { address, go } from "../../report/web/router.js";
import { notice } from "../../report/web/widgets.js";
import { get } from "./api.js";
import { field, startWork, workForm } from "./forms.js";
import { actionButton, pageHead, problemNotice } from "./page_parts.js";

const repeatPath = (id, trial) =>
  trial ? ["runs", id, "trials", trial, "rerun"] : ["runs", id, "resume"];

// One click starts it, unless there is something to ask. With no `trial`, it resumes the run.
export function repeatButton(label, id, trial, problem, spec) {
  async function begin() {
    try {
      const { secrets, once } = await get(repeatPath(id, trial));
      if (secrets.length || once) go(address(["again", id], { trial }));
      else await startWork(repeatPath(id, trial), () => ({}), problem);
    } catch (error) {
      fill(problem, problemNotice(error.message));
    }
  }
  return actionButton(label, begin, spec);
}

export async function repeatView(id, trial) {
  const { secrets, once } = await get(repeatPath(id, trial));
  const secretField = ({ before, after }, index) =>
    field(
      secrets.length > 1 ? `Secret ${index + 1}` : "Secret",
      "secrets",
      el("code", before, el("strong", "secret"), after),
      { type: "password", required: true },
    );
  const fields = [
    once && notice("info", "This scenario is tagged @once: what it asks the agent to do is real."),
    secrets.length > 0 && el("p", "A run saves no secret, so give it again. It is not kept."),
    secrets.map(secretField),
  ];
  const orderOf = (data) => ({ secrets: data.getAll("secrets").map((one) => one.trim()) });
  return [
    pageHead(trial ? "Run this trial again" : "Resume", `Run ${id}`),
    workForm(trial ? "Run it" : "Resume", repeatPath(id, trial), orderOf, fields),
  ];
}
