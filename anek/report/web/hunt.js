// The wordings that `anek hunt` found to break scenarios whose plain lines pass.

import { el } from "./dom.js";
import { exampleCard, exampleLine, markedPair, replyLine } from "./example.js";
import { sentence } from "./format.js";
import { answered, behind, paged, table } from "./widgets.js";

export function huntSection(run) {
  const { hunt } = run.results;
  if (!hunt) return null;
  const list = el(".causes");
  const more = paged(list, hunt.findings, (finding) => findingCard(run, finding), 6);
  const skipped = Object.entries(hunt.not_hunted).flatMap(([why, titles]) =>
    titles.map((title) => [title, sentence(why)]),
  );
  return answered(
    "Findings",
    run.answers.hunt,
    list,
    more,
    skipped.length > 0 && behind("What was not hunted", table(["Scenario", "Why"], skipped)),
  );
}

function findingCard(run, finding) {
  const { trial, plain_trial: beside } = finding;
  const [plain, failing] = markedPair(finding.plain_lines, finding.lines, run.provenChanges(trial));
  const href = run.link(["trials", trial], { beside });
  return exampleCard(
    "failed",
    finding.title,
    [`As ${finding.persona}`, run.tactics[finding.tactic], ` · ${finding.path}:${finding.line}`],
    exampleLine("Passes", plain),
    exampleLine("Fails", failing),
    replyLine("Agent", finding.reply),
    exampleLine("Check", finding.step),
    exampleLine("Proof", finding.evidence),
    el("p.links", el("a", { href }, "Open this conversation")),
  );
}
