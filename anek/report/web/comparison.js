// Agents, or two runs, head to head.

import { ARROWS, findingOf, intervalPlotter } from "./differences.js";
import { el, fill } from "./dom.js";
import { counted, fixed, number, percent, sentence, spaced } from "./format.js";
import { rateOf } from "./personas.js";
import { radarChart } from "./radar.js";
import { passes } from "./verdict.js";
import { facts, notice, section, select, table } from "./widgets.js";

const BASES = { score: "rubric score", pass: "passing", mixed: "rubric score, else passing" };

// `trialLink(side, id)` gives the address of one side's trial.
export function comparisonSection(comparison, trialLink) {
  const { sides, head_to_heads: duels } = comparison;
  const detail = el("");
  const show = (index) => fill(detail, duels[index] && headToHead(duels[index], sides, trialLink));
  show(0);
  const pairs = duels.map((duel, index) => [index, `${duel.second} against ${duel.first}`]);
  return section(
    "Comparison",
    null,
    el("p.headline", comparison.conclusion),
    comparison.notes.map((note) => notice("info", note)),
    winMatrix(comparison),
    el(
      "p.note",
      "The row’s win rate against the column. A tie is half a win, so 50% is level. An arrow marks a difference beyond chance.",
    ),
    radarChart(sides),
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
    passes(side.rate),
    rateOf(side.rate),
    ...matrix[index].map((rate, column) => cell(rate, side, sides[column])),
  ]);
  return table(
    [" ", ">Passed", ">Pass rate", ...sides.map((side) => `>against ${side.label}`)],
    rows,
  );
}

function headToHead(duel, sides, trialLink) {
  const [first, second] = [duel.first, duel.second].map((label) =>
    sides.find((side) => side.label === label),
  );
  const tally = facts([
    ["Wins", number(duel.wins)],
    ["Ties", number(duel.ties)],
    ["Losses", number(duel.losses)],
    ["Over", counted(duel.scenarios, "scenario")],
    ["Decided by", BASES[duel.basis]],
  ]);
  const changes = (title, list) => {
    const row = (change) => [
      change.title,
      change.persona,
      el("a", { href: trialLink(first, change.first_trial) }, change.before),
      el("a", { href: trialLink(second, change.second_trial) }, change.after),
    ];
    const headings = ["Scenario", "Persona", `>${duel.first}`, `>${duel.second}`];
    return (
      list.length > 0 && [
        el("h3", `${title} (${number(list.length)})`),
        table(headings, list.map(row), 10),
      ]
    );
  };
  const personas = duel.by_persona.length > 1 ? duel.by_persona : [];
  return [
    el("h3", `${duel.second} against ${duel.first}`),
    el(".card.padded", sides.length > 2 && el("p.lead", duel.conclusion), tally),
    duel.notes.map((note) => notice("info", note)),
    differenceTable("Pass rate", "Persona", duel, [
      { ...duel.pass_rate, name: "All trials" },
      ...personas,
    ]),
    differenceTable(
      "Scores",
      "Criterion",
      duel,
      duel.by_criterion.map((one) => ({ ...one, name: sentence(spaced(one.name)) })),
    ),
    changes("Newly failing", duel.newly_failing),
    changes("Newly flaky", duel.newly_flaky),
    changes("Newly passing", duel.newly_passing),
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
      table([subject, `>${duel.first}`, `>${duel.second}`, "Difference", " "], rows),
    ]
  );
}
