// Each persona's pass rate, and its gap to the baseline.

import { findingOf, intervalPlotter } from "./differences.js";
import { el } from "./dom.js";
import { BASELINE, groupBy, percent } from "./format.js";
import { bounds, passes } from "./verdict.js";
import { section, table } from "./widgets.js";

export function personasSection(run) {
  const { persona_rows: rows, repeats } = run.results;
  const gaps = rows.map((row) => row.gap).filter(Boolean);
  const plot = intervalPlotter(gaps);
  const several = run.agents.length > 1;
  const headings = [
    "Persona",
    ">Passed",
    ">Pass rate",
    repeats > 1 && `>All ${repeats} pass`,
    ...(gaps.length ? ["Gap to the baseline", " "] : []),
  ];
  const cells = ({ persona, agent, rate, gap }) => [
    el(
      "a",
      {
        href: run.link(["trials"], { persona, agent: several && agent }),
        title: run.results.personas[persona],
      },
      persona,
    ),
    passes(rate),
    rateOf(rate),
    ...(repeats > 1 ? [rate.pass_k.length ? percent(rate.pass_k.at(-1)) : "–"] : []),
    ...(gaps.length
      ? [
          gap ? findingOf(gap) : el("span.absent", persona === BASELINE ? "The baseline" : "–"),
          gap && plot(gap),
        ]
      : []),
  ];
  const tables = [...groupBy(rows, (row) => row.agent)].map(([agent, own]) => [
    several && el("h3", agent),
    table(headings.filter(Boolean), own.map(cells)),
  ]);
  const note = gaps.length
    ? "Each persona against the baseline on the same scenarios, with 95% intervals. A gap counts only when its interval leaves out zero. Simulated personas do not prove fairness to real speakers."
    : "Pass rates, with 95% intervals.";
  return section("Personas", note, tables);
}

export function rateOf({ pass_rate, interval }) {
  return pass_rate === null
    ? "–"
    : [el("p.strong", percent(pass_rate)), interval && el("p.muted", bounds(interval))];
}
