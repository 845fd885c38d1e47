// The first page of a run: the verdict, then the comparison and the failures, then the figures behind them.

import { causesSection, provenWords } from "./causes.js";
import { comparisonSection } from "./comparison.js";
import { el } from "./dom.js";
import { failuresSection, labelsSection } from "./failures.js";
import { forecastSection } from "./forecast.js";
import { counted, duration, moment } from "./format.js";
import { heatmapSection } from "./heatmap.js";
import { huntSection } from "./hunt.js";
import { personasSection } from "./personas.js";
import { referenceSection } from "./reference.js";
import { scoresSection } from "./scores.js";
import { speedSection } from "./speed.js";
import { verdictSection } from "./verdict.js";
import { facts, section } from "./widgets.js";

// The sections are drawn once, so that Back finds them as the reader left them.
const drawn = new WeakMap();

function figureSections(run) {
  const { comparison } = run.results;
  const trialLink = (_side, id, _other, beside) => run.link(["trials", id], { beside });
  if (run.results.hunt) {
    return [causesSection(run), huntSection(run), failuresSection(run), speedSection(run)];
  }
  return [
    comparison && comparisonSection(comparison, trialLink),
    referenceSection(run),
    causesSection(run),
    forecastSection(run),
    failuresSection(run),
    personasSection(run),
    heatmapSection(run),
    scoresSection(run),
    labelsSection(run),
    speedSection(run),
  ];
}

export function summaryView(run) {
  if (!drawn.has(run)) drawn.set(run, figureSections(run));
  const sections = [...drawn.get(run), run.moreSections(), aboutSection(run)].filter(Boolean);
  const verdict = verdictSection(run);
  const { comparison, reference } = run.results;
  if (comparison || reference?.length) verdict.append(provenWords(run));
  const jump = (title, target) =>
    el("button.link", { type: "button", onclick: () => jumpTo(target) }, title);
  const contents = el(
    "nav.contents",
    { "aria-label": "Contents" },
    jump("Verdict", verdict),
    sections.map((part) => jump(part.querySelector("h2").textContent, part)),
  );
  return el(".summary", el("", verdict, sections), contents);
}

function jumpTo(target) {
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

function aboutSection({ results, voices }) {
  const lines = (texts) => texts.length > 0 && texts.map((text) => el("p", text));
  const agents = results.agents.map(
    ({ name, type, target }) =>
      `${name} (${target && target !== name ? `${type}, ${target}` : type})`,
  );
  const spoken = Object.entries(results.voices).map(
    ([kind, turns]) => `${counted(turns, "line")} ${voices[kind]}`,
  );
  const { shard } = results;
  const about = facts([
    ["Run", results.id],
    ["Started", moment(results.started_at)],
    ["Took", results.seconds > 0 && duration(results.seconds * 1000)],
    [agents.length > 1 ? "Agents" : "Agent", lines(agents)],
    ["Voice", lines(spoken)],
    ["Models", lines(Object.entries(results.models).map(([role, model]) => `${role}: ${model}`))],
    ["Shard", shard && `${shard.index} of ${shard.count}`],
    ["Made from", lines(results.derived_from)],
    ["Version", `anek ${results.anek_version}`],
  ]);
  return section("About this run", null, el(".card.padded", about));
}
