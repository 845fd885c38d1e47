// The pass rate of past runs, oldest at the left.

import { el, fill, svg } from "../../report/web/dom.js";
import { groupBy, moment, percent } from "../../report/web/format.js";
import { address } from "../../report/web/router.js";
import { passes, runStatus } from "../../report/web/verdict.js";
import { select, statusIcon } from "../../report/web/widgets.js";

const MOST_POINTS = 30;

export const passRate = ({ passed, total, skipped }) =>
  total > skipped ? passed / (total - skipped) : null;

// Runs of different agents make no trend together, so a menu picks among them.
export function trendChart(entries) {
  const rated = entries.filter(
    (entry) => entry.summary && entry.status !== "interrupted" && passRate(entry.summary) !== null,
  );
  const trends = [...groupBy(rated, (entry) => entry.agents.join(", "))].filter(
    ([, runs]) => runs.length > 1,
  );
  if (!trends.length) return null;
  const plot = el("");
  const show = (index) => fill(plot, trendPlot(trends[index][1].slice(0, MOST_POINTS).reverse()));
  show(0);
  const agent =
    trends.length > 1
      ? select(
          "Agent",
          trends.map(([name], index) => [index, name]),
          0,
          show,
        )
      : el("span.muted", trends[0][0]);
  return el("figure.card.padded.trend", el("figcaption", el("h2", "Pass rate"), agent), plot);
}

function trendPlot(entries) {
  const rates = entries.map((entry) => passRate(entry.summary));
  const floor = Math.min(0.8, Math.floor(Math.min(...rates) * 5) / 5);
  const depth = (rate) => ((1 - rate) / (1 - floor)) * 100;
  const at = rates.map((rate, index) => [(index / (rates.length - 1)) * 100, depth(rate)]);
  const point = (entry, index) => {
    const label = `${moment(entry.started_at)}: ${entry.status}, ${passes(entry.summary)} trials passed`;
    const style = { left: `${at[index][0]}%`, top: `${at[index][1]}%` };
    return el(
      "a",
      { href: address(["runs", entry.id]), title: label, "aria-label": label, style },
      statusIcon(runStatus(entry.status)),
    );
  };
  const line = svg(
    "svg.line",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("polyline", { points: at.join(" ") }),
  );
  const levels = [floor, (floor + 1) / 2, 1].map((share) =>
    el("span.level", { style: { top: `${depth(share)}%` } }, el("span", percent(share))),
  );
  const ends = [entries[0], entries.at(-1)].map((entry) => el("span", moment(entry.started_at)));
  return [el(".plot", levels, line, entries.map(point)), el(".ends", ends)];
}
