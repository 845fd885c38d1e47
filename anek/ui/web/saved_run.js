// A saved run: the report's own views, with what only a server can add.

import { el } from "../../report/web/dom.js";
import { reviewedSection } from "../../report/web/labels.js";
import { address, viewSignal } from "../../report/web/router.js";
import { Run } from "../../report/web/run.js";
import { runView } from "../../report/web/run_view.js";
import { trialView } from "../../report/web/trial.js";
import { notice } from "../../report/web/widgets.js";
import { apiAddress, get } from "./api.js";
import { keepRefreshing } from "./keeping_place.js";
import { repeatButton } from "./repeating.js";
import { reviewer } from "./review.js";

let opened;

// A large run takes much memory, so it is kept only while the reader stays in it.
export function leaveRun() {
  opened = null;
}

async function openRun(id) {
  const [overview, labels] = await Promise.all([get(["runs", id]), get(["runs", id, "labels"])]);
  const run = new Run(overview, (n) => get(["runs", id, "batches", n]), ["runs", id]);
  run.reviewOf = reviewer(id, labels);
  run.moreSections = () => reviewedSection(run, labels);
  run.otherRun = openRun;
  return run;
}

export async function savedRunView(id, path, query) {
  const signal = viewSignal();
  const trial = path[0] === "trials" && path[1];
  const entry = await get(["runs", id, "entry"]);
  signal.throwIfAborted();
  if (entry.status === "running")
    return trial ? trialSoFar(id, trial, query) : location.replace(address(["live", id]));

  const state = JSON.stringify(entry);
  const run = opened?.state === state ? opened.run : await openRun(id);
  signal.throwIfAborted();
  opened = { state, run };
  if (entry.resumable && !trial) keepRefreshing(() => followIfResumed(id, state, signal), Boolean);

  const problem = el("");
  const isHunt = entry.kind === "hunt";
  const actions = el(
    ".actions",
    trial && !isHunt && repeatButton("Run again", id, trial, problem, "button.link"),
    !isHunt && el("a", { href: address(["compare"], { run: id }) }, "Compare"),
    !isHunt && el("a", { href: address(["judge", id]) }, "Judge again"),
    el("a", { href: apiAddress(["runs", id, "report.html"]), download: true }, "Download"),
  );
  const [tabs, ...content] = await runView(run, path, query, actions);
  return [tabs, entry.resumable && !path.length && resumeOffer(entry, problem), problem, content];
}

async function followIfResumed(id, state, signal) {
  const entry = await get(["runs", id, "entry"]);
  if (!signal.aborted && JSON.stringify(entry) !== state) location.replace(address(["live", id]));
}

function resumeOffer({ id, cut_short }, problem) {
  const why = cut_short
    ? "This run stopped before its end. Resume sends only what is left."
    : "Some trials could not be measured. Resume tries only those again.";
  return el(
    ".card.offer",
    el("p", why),
    repeatButton("Resume", id, null, problem, "button.primary"),
  );
}

async function trialSoFar(id, trial, query) {
  const signal = viewSignal();
  const { overview, batches } = await get(["runs", id, "trials", trial, "so-far"]);
  signal.throwIfAborted();
  const run = new Run(overview, async (n) => batches[n], ["runs", id]);
  // Whom a scenario fails for is not known until all of its trials are in.
  run.blameOf = () => null;
  const progress = el("a", { href: address(["live", id]) }, "See its progress");
  const going = notice("running", "This run is still going. ", progress);
  return [going, await trialView(run, trial, query)];
}
