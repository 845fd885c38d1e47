// Agents, or two runs, head to head.

import { ARROWS, findingOf, intervalPlotter } from "./differences.js";
import { el, fill } from "./dom.js";
import { counted, fixed, percent, sentence, spaced } from "./format.js";
import { columnTable, rateColumns } from "./personas.js";
import { radarChart } from "./radar.js";
import { answered, behind, notice, select, table } from "./widgets.js";

const BASES = {
  score: "The higher score wins a pair of trials.",
  pass: "A pass beats a failure in each pair of trials.",
  mixed: "The higher score wins a pair of trials, or else a pass does.",
};

// `trialLink(side, id, otherSide, otherId)` gives the address of one side's trial beside another's.
export function comparisonSection(comparison, trialLink) {
  const { sides, head_to_heads: duels } = comparison;
  const detail = el("");
  const show = (index) =>
    fill(detail, duels[index] && headToHead(duels[index], comparison, trialLink));
  show(0);
  const pairs = duels.map((duel, index) => [index, `${duel.second} against ${duel.first}`]);
  return answered(
    "Comparison",
    comparison.conclusion,
    comparison.notes.map((note) => notice("info", note)),
    columnTable([["Agent", (side) => el("strong", side.label)], ...rateColumns(sides)], sides),
    el("p.note", "A pass rate counts each trial once, and leaves errors out."),
    duels.length > 1 && el("label.pick", "Head to head ", select("Head to head", pairs, 0, show)),
    detail,
  );
}

function winMatrix({ sides, matrix, head_to_heads }) {
  const cell = (rate, own, other) => {
    if (rate === null) return el("span.absent", "–");
    const met = head_to_heads.find(({ first, second }) =>
      [own, other].every(({ label }) => label === first || label === second),
    );
    const finding = !["better", "worse"].includes(met?.finding)
      ? "no_difference"
      : rate < 0.5
        ? "worse"
        : "better";
    return el(`span.cell.win.${finding}`, ARROWS[finding], percent(rate));
  };
  const rows = sides.map((side, index) => [
    el("span.strong", side.label),
    ...matrix[index].map((rate, column) => cell(rate, side, sides[column])),
  ]);
  return table(["Win rate", ...sides.map((side) => `>against ${side.label}`)], rows);
}

function headToHead(duel, comparison, trialLink) {
  const { sides } = comparison;
  const [first, second] = [duel.first, duel.second].map((label) =>
    sides.find((side) => side.label === label),
  );
  const changes = (title, list) => {
    const row = ([{ title, persona, before, after, first_trial, second_trial }, ...more]) => [
      title,
      [persona, ...more.map((change) => change.persona)].join(", "),
      el("a", { href: trialLink(first, first_trial, second, second_trial) }, before),
      el("a", { href: trialLink(second, second_trial, first, first_trial) }, after),
    ];
    const headings = [
      "Scenario",
      "Personas",
      `>Passed on ${duel.first}`,
      `>Passed on ${duel.second}`,
    ];
    const alike = Map.groupBy(list, (one) => `${one.scenario_id} ${one.before} ${one.after}`);
    const scenarios = new Set(list.map((change) => change.scenario_id)).size;
    return (
      list.length > 0 && [
        el("h3", `${title}: ${counted(scenarios, "scenario")}`),
        table(headings, [...alike.values()].map(row), 10),
      ]
    );
  };
  const personas = duel.by_persona.length > 1 ? duel.by_persona : [];
  const criteria = duel.by_criterion.map((one) => ({ ...one, name: sentence(spaced(one.name)) }));
  return [
    sides.length > 2 && el("p.lead", duel.conclusion),
    duel.notes.map((note) => notice("info", note)),
    changes("Newly failing", duel.newly_failing),
    changes("Newly flaky", duel.newly_flaky),
    changes("Newly passing", duel.newly_passing),
    behind(
      "How sure is this?",
      el("p.standing", duel.standing),
      el("p.note", BASES[duel.basis], " An arrow marks a clear difference."),
      sides.length > 2 && winMatrix(comparison),
      differenceTable("Pass rate, over the trials that both have", "Persona", duel, [
        { ...duel.pass_rate, name: "All personas" },
        ...personas,
      ]),
      differenceTable("Scores, over the trials that both have", "Criterion", duel, criteria),
      radarChart(sides),
    ),
  ];
}

function differenceTable(title, subject, duel, differences) {
  const plot = intervalPlotter(differences);
  const shown = (value, unit) =>
    value === null ? "–" : unit === "rate" ? percent(value) : fixed(value, 2);
  const rows = differences.map((one) => [
    one.name,
    shown(one.reference, one.unit),
    shown(one.value, one.unit),
    findingOf(one),
    plot(one),
  ]);
  return (
    rows.length > 0 && [
      el("h3", title),
      table([subject, `>${duel.first}`, `>${duel.second}`, "Difference (likely range)", " "], rows),
    ]
  );
}
