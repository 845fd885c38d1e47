// Mean scores, for each agent and for each of its personas.

import { el } from "./dom.js";
import { decimal, fixed, number, sentence, spaced } from "./format.js";
import { answered, meter, table } from "./widgets.js";

export function scoresSection({ results, answers }) {
  const { agents, persona_rows: personaRows } = results;
  const scored = agents.filter((agent) => agent.scores.length);
  const tables = scored.map((agent) => {
    const personas = personaRows.filter((row) => row.agent === agent.name);
    return [
      agents.length > 1 && el("h3", `On ${agent.name}`),
      agentScores(agent, personas.length > 1 ? personas : []),
    ];
  });
  const note = "Each is a mean that counts each trial once. ± shows how far trials vary.";
  return scored.length > 0 && answered("Scores", answers.scores, tables, el("p.note", note));
}

function agentScores(agent, personas) {
  const meanFor = (persona, name) => {
    const score = persona.scores.find((one) => one.name === name);
    if (!score) return "–";
    return score.mean === null ? labelCounts(score.labels) : fixed(score.mean, 2);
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

const labelCounts = (labels) =>
  Object.entries(labels).map(([label, count]) => el("p", `${number(count)} ${spaced(label)}`));

function overall({ mean, deviation, share, labels }) {
  if (mean === null) return labelCounts(labels);
  const spread = deviation !== null && el("span.muted", ` ± ${fixed(deviation, 2)}`);
  return el(".mean", el("p", el("span.strong", fixed(mean, 2)), spread), meter(share));
}
