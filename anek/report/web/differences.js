// Differences against a reference, each drawn as a point with its interval.

import { el } from "./dom.js";
import { largest } from "./format.js";

export const ARROWS = { better: "▲ ", worse: "▼ " };

// Returns a function that draws any of these differences, all on one scale around zero.
export function intervalPlotter(differences) {
  const ends = differences.flatMap((one) => [
    one.difference,
    one.interval?.low,
    one.interval?.high,
  ]);
  const reach = largest(ends.map((end) => Math.abs(end ?? 0))) * 1.05 || 1;
  const at = (value) => `${50 + (value / reach) * 50}%`;
  return ({ difference, interval, finding }) =>
    el(
      `span.interval.${finding}`,
      { "aria-hidden": "true" },
      interval &&
        el("span.range", { style: { left: at(interval.low), right: at(-interval.high) } }),
      difference !== null && el("span.point", { style: { left: at(difference) } }),
    );
}

export function findingOf({ finding, figure, conclusion }) {
  return el(
    ".found",
    el(`p.${finding}`, ARROWS[finding], conclusion),
    finding !== "no_data" && el("p.muted", figure),
  );
}
