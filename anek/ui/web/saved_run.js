// A saved run: the report's own views, with what only a server can add.

import { el } from "../../report/web/dom.js";
import { reviewedSection } from "../../report/web/labels.js";
import { address, viewSignal } from "../../report/web/router.js";
import { Run } from "../../report/web/run.js";
import { runView } from "../../report/web/run_view.js";
import { apiAddress, get } from "./api.js";
import { reviewer } from "./review.js";

let opened;

// A run can grow, by going on or by --resume, so it is kept only while the reader stays in it.
export function leaveRun() {
  opened = null;
}

async function openRun(id) {
  const [overview, labels] = await Promise.all([get(["runs", id]), get(["runs", id, "labels"])]);
  const run = new Run(overview, (n) => get(["runs", id, "batches", n]), ["runs", id]);
  run.reviewOf = reviewer(id, labels);
  run.moreSections = () => reviewedSection(run, labels);
  run.otherRun = async (other) => (await openRun(other)).run;
  return { id, run };
}

export async function savedRunView(id, path, query) {
  const signal = viewSignal();
  const current = opened?.id === id ? opened : await openRun(id);
  signal.throwIfAborted();
  const { run } = (opened = current);
  const actions = el(
    ".actions",
    run.results.ending === "unfinished" && el("a", { href: address(["live", id]) }, "Follow"),
    el("a", { href: address(["compare"], { second: id }) }, "Compare"),
    el("a", { href: address(["judge", id]) }, "Judge again"),
    el("a", { href: apiAddress(["runs", id, "report.html"]), download: true }, "Download"),
  );
  return runView(run, path, query, actions);
}
