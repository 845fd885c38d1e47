// Each side's mean for each criterion, on a radar chart.

import { el, svg } from "./dom.js";
import { percent, sentence, spaced } from "./format.js";

const RADIUS = 110;
// Lines differ in dash as well as in colour.
const DASHES = ["", "7 4", "2 4", "10 3 2 3"];

export function radarChart(sides) {
  const shareOf = (side, name) => side.scores.find((score) => score.name === name)?.share ?? null;
  const criteria = sides[0].scores
    .filter((score) => score.metric !== score.rubric)
    .map((score) => score.name);
  const axes = criteria.filter((name) => sides.every((side) => shareOf(side, name) !== null));
  if (axes.length < 3) return null;
  const at = (index, share) => {
    const angle = (index / axes.length) * 2 * Math.PI;
    return [Math.sin(angle) * share * RADIUS, -Math.cos(angle) * share * RADIUS];
  };
  const outline = (shareAt) => ({
    points: axes.map((name, index) => at(index, shareAt(name))).join(" "),
  });
  const line = (index) => ({
    "stroke-dasharray": DASHES[index % 4],
    style: { color: `var(--series-${index % 5})` },
  });
  const axis = (name, index) => {
    const [[x2, y2], [x, y]] = [at(index, 1), at(index, 1.12)];
    const anchor = Math.abs(x) < 8 ? "middle" : x > 0 ? "start" : "end";
    return [
      svg("line.grid", { x2, y2 }),
      svg("text", { x, y: y + 4, "text-anchor": anchor }, sentence(spaced(name))),
    ];
  };
  const figures = (side) =>
    axes.map((name) => `${spaced(name)} ${percent(shareOf(side, name))}`).join(", ");
  const chart = svg(
    "svg",
    {
      viewBox: "-250 -140 500 280",
      role: "img",
      "aria-label": `Scores by criterion. ${sides.map((side) => `${side.label}: ${figures(side)}`).join(". ")}`,
    },
    [0.25, 0.5, 0.75, 1].map((share) =>
      svg(
        "polygon.grid",
        outline(() => share),
      ),
    ),
    axes.map(axis),
    sides.map((side, index) =>
      svg(
        "polygon.series",
        outline((name) => shareOf(side, name)),
        line(index),
      ),
    ),
  );
  const sample = (index) =>
    svg(
      "svg",
      { viewBox: "0 0 28 8", "aria-hidden": "true" },
      svg("path.series", { d: "M0 4h28" }, line(index)),
    );
  const key = sides.map((side, index) => el("span", sample(index), side.label));
  return el(
    "figure.card.radar",
    chart,
    el("figcaption", key, el("span.muted", "The edge is the top of each scale.")),
  );
}
