// Mean scores, for each agent and for each of its personas.

import { el } from "./dom.js";
import { decimal, fixed, number, sentence, spaced } from "./format.js";
import { meter, section, table } from "./widgets.js";

export function scoresSection(agents, personaRows) {
  const scored = agents.filter((agent) => agent.scores.length);
  const tables = scored.map((agent) => {
    const personas = personaRows.filter((row) => row.agent === agent.name);
    return [
      agents.length > 1 && el("h3", agent.name),
      agentScores(agent, personas.length > 1 ? personas : []),
    ];
  });
  const note = "The mean over trials, ± one standard deviation.";
  return scored.length > 0 && section("Scores", note, tables);
}

function agentScores(agent, personas) {
  const meanFor = (persona, name) => {
    const score = persona.scores.find((one) => one.name === name);
    return score
      ? score.mean === null
        ? spaced(Object.keys(score.labels)[0] ?? "–")
        : fixed(score.mean, 2)
      : "–";
  };
  const rows = agent.scores.map((score) => [
    [
      el(score.metric === score.rubric ? "p.strong" : "p", sentence(spaced(score.name))),
      score.mean !== null && el("p.muted", `${decimal(score.low)} to ${decimal(score.high)}`),
    ],
    overall(score),
    ...personas.map((persona) => meanFor(persona, score.name)),
  ]);
  return table(["Metric", "All trials", ...personas.map((row) => `>${row.persona}`)], rows);
}

function overall({ mean, deviation, share, labels }) {
  if (mean === null)
    return Object.entries(labels)
      .map(([label, count]) => `${spaced(label)} ${number(count)}`)
      .join(", ");
  const spread = deviation !== null && el("span.muted", ` ± ${fixed(deviation, 2)}`);
  return el(".mean", el("p", el("span.strong", fixed(mean, 2)), spread), meter(share));
}
