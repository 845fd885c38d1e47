// One agent's pass rate over past runs, oldest at the left.

import { el, fill, svg } from "../../report/web/dom.js";
import { counted, moment, percent } from "../../report/web/format.js";
import { address } from "../../report/web/router.js";
import { measuredPasses } from "../../report/web/verdict.js";
import { select, statusIcon } from "../../report/web/widgets.js";
import { isWholeRun } from "./run_words.js";

const MOST_POINTS = 30;
let chosenTrend;

// An error says nothing about the agent, and a run of mostly errors says too little for a rate.
const agentsRate = ({ passed, failed, errored }) =>
  passed + failed > errored ? passed / (passed + failed) : null;

// Only runs of one agent on the same features make a trend, so a menu picks among them.
export function trendChart(entries) {
  const points = entries
    .filter((entry) => isWholeRun(entry) && entry.summary.total)
    .flatMap((entry) =>
      Object.entries(entry.by_agent).map(([agent, counts]) => ({ entry, agent, counts })),
    )
    .filter(({ counts }) => counts.total > counts.skipped);
  const nameOf = ({ agent, entry }) =>
    `${agent} · ${entry.kind === "demo" ? "the demo" : entry.scope}`;
  const trends = new Map([...Map.groupBy(points, nameOf)].filter(([, own]) => own.length > 1));
  if (!trends.size) return null;
  const names = [...trends.keys()];
  const first = trends.has(chosenTrend) ? chosenTrend : names[0];
  const [answer, plot] = [el("h2"), el("")];
  function show(name) {
    const own = trends.get(name).slice(0, MOST_POINTS).reverse();
    fill(answer, trendInWords(own));
    fill(plot, trendPlot(own));
  }
  show(first);
  const options = names.map((name) => [name, name]);
  const which =
    names.length > 1
      ? select("Trend of", options, first, (name) => show((chosenTrend = name)))
      : el("span.muted", first);
  return el("figure.card.padded.trend", el("figcaption", answer, which), plot);
}

function trendInWords(points) {
  const rates = points.map(({ counts }) => agentsRate(counts));
  const latest = rates.pop();
  const before = rates.findLast((rate) => rate !== null);
  if (latest === null) return "The latest of these runs could not be measured.";
  const now = `${percent(latest)} of trials passed in the latest of these runs`;
  if (before === undefined) return `${now}.`;
  if (percent(latest) === percent(before)) return `${now}, as before.`;
  return `${now}, ${latest > before ? "up" : "down"} from ${percent(before)}.`;
}

function trendPlot(points) {
  const placed = points.map((point, index) => ({
    ...point,
    rate: agentsRate(point.counts),
    left: (index / (points.length - 1)) * 100,
  }));
  const rated = placed.filter(({ rate }) => rate !== null);
  const unrated = placed.filter(({ rate }) => rate === null);
  const floor = Math.min(0.8, ...rated.map(({ rate }) => Math.floor(rate * 5) / 5));
  const depth = (rate) => ((1 - rate) / (1 - floor)) * 100;
  const line = svg(
    "svg.line",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("polyline", { points: rated.map(({ left, rate }) => [left, depth(rate)]).join(" ") }),
  );
  const levels = [floor, (floor + 1) / 2, 1].map((share) =>
    el("span.level", { style: { top: `${depth(share)}%` } }, el("span", percent(share))),
  );
  const ends = [points[0], points.at(-1)].map(({ entry }) => el("span", moment(entry.started_at)));
  return [
    el(
      ".plot",
      levels,
      line,
      rated.map((point) => trendPoint(point, depth(point.rate))),
    ),
    unrated.length > 0 &&
      el(
        ".plot.unrated",
        el("span.level", el("span", "No rate")),
        unrated.map((point) => trendPoint(point, 0)),
      ),
    el(".ends", ends),
    points.some(({ counts }) => counts.errored) &&
      el("p.note", "Errors, such as a judge that was down, are not the agent’s and are left out."),
  ];
}

function trendPoint({ entry, counts, rate, left }, top) {
  const found = [
    rate === null ? "not measured" : `${measuredPasses(counts)} trials passed`,
    counts.errored > 0 && counted(counts.errored, "error"),
  ];
  const label = `${moment(entry.started_at)}: ${found.filter(Boolean).join(", ")}`;
  const style = { left: `${left}%`, top: `${top}%` };
  return el(
    "a",
    { href: address(["runs", entry.id]), title: label, "aria-label": label, style },
    statusIcon(counts.errored ? "error" : counts.failed ? entry.status : "passed"),
  );
}
