// The first page: past runs and their trend.

import { el } from "../../report/web/dom.js";
import { duration, moment, percent, sentence } from "../../report/web/format.js";
import { address } from "../../report/web/router.js";
import { passes, runStatus, statusBar } from "../../report/web/verdict.js";
import { emptyState, statusBadge, table } from "../../report/web/widgets.js";
import { get } from "./api.js";
import { pageHead, startWork } from "./forms.js";
import { passRate, trendChart } from "./trend.js";

export async function runListView() {
  const entries = await get(["runs"]);
  const problem = el("");
  const demo = el(
    "button",
    { type: "button", onclick: () => startWork(["demo"], () => ({}), problem) },
    "Run the demo",
  );
  const compare = entries.length > 1 && el("a.button", { href: address(["compare"]) }, "Compare");
  const head = pageHead(
    "Runs",
    null,
    compare,
    demo,
    el("a.button.primary", { href: address(["new"]) }, "New run"),
  );
  if (!entries.length) {
    return [
      head,
      problem,
      emptyState(
        el("h2", "No runs yet"),
        el(
          "p",
          "The demo tests a bundled support bot in five voices. It needs no key and no set-up.",
        ),
      ),
    ];
  }
  const runs = table(
    ["Run", "Result", "Trials passed", "Agent", ">Took"],
    entries.map(runCells),
    30,
  );
  return [head, problem, trendChart(entries), el(".runs", runs)];
}

function runCells({ id, status, started_at, headline, summary, agents, seconds, derived_from }) {
  const link = el(
    "a.strong",
    { href: address([status === "running" ? "live" : "runs", id]) },
    started_at ? moment(started_at) : id,
  );
  const rate = summary && passRate(summary);
  return [
    [link, el("p.muted", id, derived_from.length > 0 && ` · from ${derived_from.join(", ")}`)],
    statusBadge(status === "damaged" ? "error" : runStatus(status), sentence(status)),
    summary
      ? [
          el("p", passes(summary), rate !== null && el("span.muted", ` · ${percent(rate)}`)),
          statusBar(summary),
        ]
      : el("p.muted", headline),
    agents.join(", "),
    seconds > 0 && duration(seconds * 1000),
  ];
}
