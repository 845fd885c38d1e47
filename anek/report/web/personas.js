// Each persona's pass rate, and how it fares against plain wording.

import { ARROWS, findingOf, intervalPlotter } from "./differences.js";
import { el } from "./dom.js";
import { BASELINE, number, percent } from "./format.js";
import { bounds, measuredPasses } from "./verdict.js";
import { answered, behind, statusBadge, table } from "./widgets.js";

export function personasSection(run) {
  const { persona_rows: rows, repeats } = run.results;
  const gaps = rows.map((row) => row.gap).filter(Boolean);
  const plot = intervalPlotter(gaps);
  const several = run.agents.length > 1;
  const name = ({ persona, agent }) => {
    const href = run.link(["trials"], { persona, agent: several && agent });
    return el("a", { href, title: run.results.personas[persona] }, persona);
  };
  const tables = (columns) =>
    [...Map.groupBy(rows, (row) => row.agent)].map(([agent, own]) => [
      several && el("h3", `On ${agent}`),
      columnTable(columns, own),
    ]);
  const allTries = ({ rate }) =>
    (rate.pass_k[repeats - 1] ?? null) === null ? "–" : percent(rate.pass_k.at(-1));
  return answered(
    "Personas",
    run.personas.length > 1 && run.answers.personas,
    tables([
      ["Persona", name],
      ...rateColumns(rows),
      gaps.length > 0 && ["Against plain wording", (row) => plainGap(run, row)],
    ]),
    behind(
      "How sure is this?",
      el("p.note", run.persona_method),
      tables([
        ["Persona", (row) => row.persona],
        [
          ">Likely pass rate",
          ({ rate }) => (rate.measured_interval ? bounds(rate.measured_interval) : "–"),
        ],
        repeats > 1 && [`>Passes ${repeats} of ${repeats} tries`, allTries],
        gaps.length > 0 && ["Gap to the baseline", ({ gap }) => gap && findingOf(gap)],
        gaps.length > 0 && [" ", ({ gap }) => gap && plot(gap)],
      ]),
    ),
  );
}

// Each column is a heading, and a function that gives an item's cell.
export function columnTable(columns, items) {
  const shown = columns.filter(Boolean);
  return table(
    shown.map(([heading]) => heading),
    items.map((item) => shown.map(([, cell]) => cell(item))),
  );
}

// Errors and skipped trials have columns of their own, and are no part of the rate.
export function rateColumns(items) {
  const apart = (heading, status, count) =>
    items.some(({ rate }) => rate[count]) && [
      heading,
      ({ rate }) => rate[count] > 0 && statusBadge(status, number(rate[count])),
    ];
  const share = ({ rate }) =>
    rate.measured_rate === null ? "Not measured" : el("strong", percent(rate.measured_rate));
  return [
    [">Passed", ({ rate }) => measuredPasses(rate)],
    [">Pass rate", share],
    apart(">Errors", "error", "errored"),
    apart(">Skipped", "skipped", "skipped"),
  ];
}

function plainGap(run, { persona, agent, gap }) {
  if (!gap || gap.difference === null) {
    return el("span.muted", persona === BASELINE ? "This is the plain wording" : "Not compared");
  }
  const { finding, difference } = gap;
  const unclear =
    Math.abs(difference) < 1e-9
      ? "The same"
      : `${difference < 0 ? "Lower" : "Higher"}, but not clearly`;
  const words = finding === "no_difference" ? unclear : `Clearly ${finding}`;
  const paired = run.paired_rates[agent][persona];
  return el(
    ".found",
    el(`p.${finding}`, ARROWS[finding], words),
    paired && el("p.muted", `On shared scenarios: ${paired}`),
  );
}
