// Trials that failed alike, and the judge's failure labels.

import { quotation, severityTag, userWords } from "./chat.js";
import { el, fill } from "./dom.js";
import { exampleCard, exampleLine, replyLine, shortened } from "./example.js";
import { number, sentence, spaced } from "./format.js";
import { answered, behind, paged, table } from "./widgets.js";

// Those that a hunt's findings or the proven causes have told stand one step behind.
export function failuresSection(run) {
  const groups = [...run.results.causes.entries()];
  if (!groups.length) return null;
  const cards = (chosen) => {
    const list = el(".causes");
    return [list, paged(list, chosen, (one) => failureCard(run, ...one), 4)];
  };
  const isTraced = ([, group]) =>
    run.results.hunt ? group.source === "check" : group.trials.every((id) => run.provenChanges(id));
  const failures = groups.filter(([, group]) => group.status === "failed");
  const errors = groups.filter(([, group]) => group.status === "error");
  const traced = failures.filter(isTraced);
  return answered(
    failures.length ? "Failures" : "Errors",
    run.answers.failures,
    cards(failures.filter((one) => !isTraced(one))),
    traced.length > 0 &&
      behind(run.results.hunt ? "The checks that failed" : "Those with a cause above", cards(traced)),
    // In a list of their own, so that an outage does not hide behind "Show more".
    errors.length > 0 && [failures.length > 0 && el("h3", "Not measured"), cards(errors)],
  );
}

function failureCard(run, index, group) {
  const row = run.byId.get(group.example);
  const query = { cause: index + 1 };
  const example = el(".example");
  run.trial(row).then((trial) => fill(example, exampleOf(run, group, trial)));
  const blame = group.status === "failed" && run.blameOf(row);
  const varied = run.personas.length > 1 || run.repeated;
  const all = `See all ${number(group.trials.length)} trials`;
  const about = [
    run.agents.length > 1 && [el("strong", `On ${row.agent}`), " · "],
    group.new && [el("strong.failed", "newly failing"), " · "],
    group.reach,
    group.status === "error" && " · not measured, and not the agent’s fault",
    group.allowed && " · does not fail the run",
  ];
  return exampleCard(
    group.status,
    sentence(group.title),
    about,
    example,
    exampleLine("Hint", group.hint),
    exampleLine("Scenario", [row.title, varied && blame && [": ", blame.label]]),
    el(
      "p.links",
      el("a", { href: run.link(["trials", row.id], query) }, "Open this conversation"),
      group.trials.length > 1 && el("a", { href: run.link(["trials"], query) }, all),
    ),
  );
}

const userLine = (turn, words = turn?.sent) =>
  exampleLine(turn?.how === "clicked" ? "Clicked" : "User", words);

// The reply's text, and what else the agent did that a user or a check could see.
function agentLines(turn) {
  const parts = turn?.messages.flatMap((message) => message.parts) ?? [];
  const line = (label, kind, textOf) => {
    const texts = parts.filter((part) => part.kind === kind).map(textOf);
    return exampleLine(label, shortened(texts.join(" · ")));
  };
  return [
    line("Tools", "tool_call", ({ name, error }) => (error ? `${name} (failed: ${error})` : name)),
    replyLine("Agent", turn?.reply),
    line("Offers", "choice", (choice) => choice.text),
    line("Agent", "handoff", () => "Handed off to a person"),
  ];
}

// The exchange that the first bad step looked at. If the chat went astray before, that one is marked.
function exampleOf(run, { allowed, example_turn, fork, message, title }, trial) {
  const turn = trial.turns[example_turn - 1];
  const astray = fork && trial.turns[fork.turn - 1];
  const blameless = { sent: turn?.sent };
  const proven = run.provenChanges(trial.id, fork?.turn ?? example_turn);
  const words = turn && trial.status === "failed" ? userWords(astray ?? turn, proven) : blameless;
  // A check's message quotes the reply on one line, and perhaps only its start.
  const quoted = message.match(/.* in "(.+?)…?"$/s)?.[1];
  const repeated = message === title || (quoted && turn?.reply.replace(/\s+/g, " ").startsWith(quoted));
  return [
    fork && el("p.turn-note", `At turn ${fork.turn}, it left the path that the plain wording took`),
    exampleLine("Plain line", words.plain),
    userLine(astray ?? turn, words.sent),
    fork && [
      agentLines(astray),
      replyLine("Instead of", fork.baseline_reply),
      el("p.turn-note", `At turn ${example_turn}, it failed`),
      userLine(turn),
    ],
    agentLines(turn),
    !repeated && exampleLine("Found", shortened(message)),
    exampleLine("Cause", trial.cause),
    allowed && exampleLine("Allowed", trial.allowance),
  ];
}

export function labelsSection(run) {
  const groups = run.results.failure_labels;
  if (!groups.length) return null;
  const several = run.agents.length > 1;
  const rows = groups.map((group) => [
    [
      el(
        "a",
        { href: run.link(["trials"], { label: group.label, agent: several && group.agent }) },
        sentence(spaced(group.label)),
      ),
      several && el("p.muted", group.agent),
    ],
    severityTag(group.severity),
    `${number(group.turns)} of ${number(group.labelled_turns)}`,
    el(".prose", el("p", group.reason), quotation(group), el("p.muted", group.reach)),
  ]);
  const labels = table(["Label", "Severity", ">Turns", "For example"], rows);
  return answered("Failure labels", run.answers.labels, labels);
}
