// The words that `anek explain` proved to break the agent, the main finding first.

import { el } from "./dom.js";
import { exampleCard, exampleLine, markedPair, replyLine } from "./example.js";
import { counted, number, sentence } from "./format.js";
import { answered, notice, paged } from "./widgets.js";

export function causesSection(run) {
  const { explanation } = run.results;
  if (!explanation) return null;
  const list = el(".causes");
  const more = paged(list, [...explanation.groups.entries()], (one) => groupCard(run, ...one), 4);
  return answered("Causes", run.answers.causes, list, more, withoutCause(run, explanation));
}

// For the first screen, where another section stands before the causes.
export function provenWords({ results }) {
  const fair = results.explanation?.causes.filter((cause) => !cause.unfair) ?? [];
  const more = fair.length > 3 && `, and ${number(fair.length - 3)} more`;
  const words = fair.slice(0, 3).map(causeTitle).join(", ");
  return words && notice("failed", el("strong", "Proven to break it: "), words, more, ".");
}

function withoutCause(run, { findings }) {
  const groups = Map.groupBy(findings, (finding) => finding.conclusion);
  groups.delete("cause");
  return [...groups.values()].map(([first, ...rest]) =>
    el(
      "p.note",
      el("a", { href: run.link(["trials", first.trial]) }, counted(rest.length + 1, "trial")),
      rest.length ? " with no cause, such as this: " : " with no cause: ",
      first.message,
      ".",
    ),
  );
}

const causeTitle = ({ title }) => sentence(title.replaceAll('" -> "', '" → "'));

function groupCard(run, index, group) {
  const query = { words: index + 1 };
  const example = run.findings.get(group.causes[0].trials[0]);
  const wordings = el(".wordings");
  let lastPlain;
  const more = paged(wordings, group.causes, wording, 5);
  function wording({ trials, count, personas }) {
    const finding = run.findings.get(trials[0]);
    const [plain, failing] = markedPair(...changedLines(finding), finding.changes);
    const repeated = plain.textContent === lastPlain;
    lastPlain = plain.textContent;
    const href = run.link(["trials", finding.trial], query);
    const who = [personas.join(", "), count > 1 && `, ${counted(count, "trial")}`];
    return el(
      repeated ? "" : ".new-line",
      !repeated && exampleLine("Passes", plain),
      exampleLine("Fails", [failing, " ", el("a.who", { href }, who)]),
    );
  }
  const [agents, steps] = ["agent", "step"].map(
    (field) => new Set(group.trials.map((id) => run.findings.get(id)[field])),
  );
  const about = [
    run.agents.length > 1 && [el("strong", `On ${[...agents].join(" and ")}`), " · "],
    counted(group.count, "trial"),
    group.detail && `. ${group.detail}`,
  ];
  const all = `See all ${number(group.count)} trials`;
  return exampleCard(
    group.unfair ? "error" : "failed",
    causeTitle(group),
    about,
    wordings,
    more,
    group.unfair && exampleLine("Unfair", `${run.unfair} ${example.meaning_reason}`),
    group.by !== "reply" && !group.detail && replyLine("Agent", example.reply),
    steps.size === 1 && exampleLine("Check", example.step),
    exampleLine("Proof", [group.count > 1 ? "The first " : "It ", example.message, "."]),
    group.count > 1 && el("p.links", el("a", { href: run.link(["trials"], query) }, all)),
  );
}

function changedLines({ plain_lines: plain, failing_lines: failing }) {
  const differs = (_, index) => plain[index] !== failing[index];
  return [plain.filter(differs), failing.filter(differs)];
}
