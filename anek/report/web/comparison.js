// Agents, or two runs, head to head.

import { findingOf, intervalPlotter } from "./differences.js";
import { el, fill } from "./dom.js";
import { counted, number, percent, sentence, spaced } from "./format.js";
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
    comparison.notes.map((note) => notice("skipped", note)),
    winMatrix(comparison),
    el("p.note", "The row’s win rate against the column. A tie is half a win, so 50% is level."),
    radarChart(sides),
    duels.length > 1 && el("label.pick", "Head to head ", select("Head to head", pairs, 0, show)),
    detail,
  );
}

function winMatrix({ sides, matrix }) {
  const cell = (rate) => {
    if (rate === null) return el("span.muted", "–");
    const lean = rate < 0.5 ? "failed" : "passed";
    return el(`span.cell.win.${lean}`, { style: { "--heat": Math.abs(rate - 0.5) * 2 } }, percent(rate));
  };
  const rows = sides.map((side, index) => [el("span.strong", side.label), passes(side.rate), rateOf(side.rate), ...matrix[index].map(cell)]);
  return table([" ", ">Passed", ">Pass rate", ...sides.map((side) => `>against ${side.label}`)], rows);
}

function headToHead(duel, sides, trialLink) {
  const [first, second] = [duel.first, duel.second].map((label) => sides.find((side) => side.label === label));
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
    return list.length > 0 && [el("h3", `${title} (${number(list.length)})`), table(headings, list.map(row), 10)];
  };
  const personas = duel.by_persona.length > 1 ? duel.by_persona : [];
  return [
    el("h3", `${duel.second} against ${duel.first}`),
    el(".card.padded", sides.length > 2 && el("p.lead", duel.conclusion), tally),
    duel.notes.map((note) => notice("skipped", note)),
    differenceTable("Pass rate", duel, [{ ...duel.pass_rate, name: "All trials" }, ...personas]),
    differenceTable("Criterion", duel, duel.by_criterion.map((one) => ({ ...one, name: sentence(spaced(one.name)) }))),
    changes("Newly failing", duel.newly_failing),
    changes("Newly flaky", duel.newly_flaky),
    changes("Newly passing", duel.newly_passing),
  ];
}

function differenceTable(title, duel, differences) {
  const plot = intervalPlotter(differences);
  const shown = (value, unit) => (value === null ? "–" : unit === "rate" ? percent(value) : value.toFixed(2));
  const rows = differences.map((one) => [one.name, shown(one.reference, one.unit), shown(one.value, one.unit), findingOf(one), plot(one)]);
  return rows.length > 0 && table([title, `>${duel.first}`, `>${duel.second}`, "Difference", " "], rows);
}
