// The first page: past runs and their trend. It follows the results folder as that changes.

import { el, fill } from "../../report/web/dom.js";
import { duration, moment } from "../../report/web/format.js";
import { address, viewSignal } from "../../report/web/router.js";
import { statusBar, verdictOf } from "../../report/web/verdict.js";
import { emptyState, statusBadge } from "../../report/web/widgets.js";
import { get } from "./api.js";
import { startWork } from "./forms.js";
import { keepRefreshing, keptTable, noteFocus } from "./keeping_place.js";
import { actionButton, pageHead, problemNotice } from "./page_parts.js";
import { isComparable, runDescription } from "./run_words.js";
import { trendChart } from "./trend.js";

export async function runListView() {
  const signal = viewSignal();
  const [problem, lost, listing] = [el(""), el(""), el(".runs")];
  const compare = el("a.button", { href: address(["compare"]) }, "Compare");
  let drawn;

  async function refresh() {
    const entries = await get(["runs"]);
    if (drawn === (drawn = JSON.stringify(entries))) return;
    compare.hidden = entries.filter(isComparable).length < 2;
    const refocus = noteFocus(listing);
    fill(listing, entries.length ? [trendChart(entries), runTable(entries)] : noRuns());
    refocus();
  }

  await refresh();
  keepRefreshing(
    refresh,
    (error) => {
      if (lost.textContent !== (error?.message ?? ""))
        fill(lost, error && problemNotice(error.message));
    },
    signal,
  );
  const head = pageHead(
    "Runs",
    null,
    compare,
    actionButton("Run the demo", () => startWork(["demo"], () => ({}), problem)),
    el("a.button.primary", { href: address(["new"]) }, "New run"),
  );
  return [head, problem, lost, listing];
}

const noRuns = () =>
  emptyState(
    el("h2", "No runs yet"),
    el("p", "The demo tests a bundled support bot in five voices. It needs no key and no set-up."),
  );

const runTable = (entries) =>
  keptTable("runs", ["Run", "Result", "What it tested", ">Took"], entries.map(runCells), 30);

function runCells(entry) {
  const { id, status, started_at, agents, seconds } = entry;
  const href = address([status === "running" ? "live" : "runs", id]);
  return [
    [el("a.strong", { href }, started_at ? moment(started_at) : id), el("p.muted", id)],
    runResult(entry),
    [el("p", agents.join(", ")), el("p.muted", runDescription(entry))],
    seconds > 0 && duration(seconds * 1000),
  ];
}

// In the words of the run's own page.
function runResult(entry) {
  if (entry.status === "running") return statusBadge("running");
  if (!entry.summary) return [statusBadge("error", "Damaged"), el("p.muted", entry.headline)];
  const { status, word, rest } = verdictOf(entry);
  const counts = entry.summary.total ? entry.summary : (entry.drafts ?? entry.summary);
  return [
    statusBadge(status, word),
    el("p.muted", rest),
    entry.kind !== "hunt" && statusBar(counts),
  ];
}
