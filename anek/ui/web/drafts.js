// Reviewing a draft: accept, edit or drop it, and go on to the next.

import { el, fill } from "../../report/web/dom.js";
import { address } from "../../report/web/router.js";
import { notice } from "../../report/web/widgets.js";
import { get, post } from "./api.js";
import { field } from "./forms.js";
import { runAddress } from "./new_run.js";
import { actionButton, problemNotice } from "./page_parts.js";

let lastReview;

// What became of the draft before, said once on the page that follows it.
export function reviewOutcome() {
  const said = lastReview && notice("passed", lastReview);
  lastReview = null;
  return said;
}

export function draftReview({ path, version }) {
  const [buttons, problem] = [el(".actions"), el("")];
  const ask = el("");

  function offer() {
    const then = "It then moves to features/, so look first for anything personal in it.";
    fill(
      ask,
      el("p", "This is a draft. Accept it if each Then step says what a right reply holds."),
      el("p.note", then),
    );
    fill(
      buttons,
      actionButton("Accept", () => accept(), "button.primary"),
      el("a.button", { href: address(["edit", path]) }, "Edit"),
      el("a.button", { href: runAddress(path) }, "Try it"),
      actionButton("Drop", confirmDrop),
    );
  }

  function confirmDrop() {
    const keep = actionButton("Keep it", () => {
      offer();
      buttons.lastChild.focus();
    });
    fill(ask, "Dropping deletes this file, with any edits that you made to it.");
    fill(buttons, actionButton("Delete the draft", drop, "button.primary"), keep);
    keep.focus();
  }

  async function accept(to) {
    try {
      const saved = await post(["drafts", "accept"], { path, version, to });
      const link = el("a", { href: address(["features", saved.path]) }, saved.path);
      await moveOn(path, ["Accepted as ", link, ". It now counts in each run."]);
    } catch (error) {
      const isTaken = error.status === 409 && error.message.includes("exists already");
      fill(problem, problemNotice(error.message, isTaken && renaming(accept)));
      problem.querySelector("input")?.focus();
    }
  }

  async function drop() {
    try {
      await post(["drafts", "drop"], { path, version });
      await moveOn(path, `Dropped ${path}.`);
    } catch (error) {
      fill(problem, problemNotice(error.message));
    }
  }

  offer();
  return [el(".card.offer", ask, buttons), problem];
}

function renaming(accept) {
  function onsubmit(event) {
    event.preventDefault();
    accept(new FormData(event.target).get("to").trim());
  }
  return el(
    "form.renaming",
    { onsubmit },
    field("File", "to", null, { value: "features/", required: true }),
    el("button", "Accept under this name"),
  );
}

// The page of the draft is replaced, since Back would find its file gone.
async function moveOn(path, outcome) {
  const left = (await get(["features"])).filter((file) => file.draft);
  const next = left.find((file) => file.path > path) ?? left[0];
  lastReview = outcome;
  location.replace(address(next ? ["features", next.path] : ["features"]));
}
