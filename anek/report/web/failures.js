// Trials that failed alike, and the judge's failure labels.

import { quotation, severityTag, userWords } from "./chat.js";
import { el, fill } from "./dom.js";
import { number, sentence, spaced } from "./format.js";
import { markdown } from "./markdown.js";
import { answered, paged, statusIcon, table } from "./widgets.js";

const LONGEST_EXAMPLE = 400;

export function causesSection(run) {
  const { causes } = run.results;
  if (!causes.length) return null;
  const list = el(".causes");
  const more = paged(
    list,
    [...causes.entries()],
    ([index, cause]) => causeCard(run, cause, index),
    4,
  );
  const title = causes.some((cause) => cause.status === "failed") ? "Failures" : "Errors";
  return answered(title, run.answers.failures, list, more);
}

function causeCard(run, cause, index) {
  const row = run.byId.get(cause.example);
  const query = { cause: index + 1 };
  const example = el(".example");
  run.trial(row).then((trial) => fill(example, exampleOf(cause, trial)));
  const blame = cause.status === "failed" && run.blameOf(row);
  const varied = run.personas.length > 1 || run.repeated;
  const all = `See all ${number(cause.trials.length)} trials`;
  return el(
    "article.card.cause",
    statusIcon(cause.status),
    el(
      "",
      el("h3", sentence(cause.title)),
      el(
        "p.muted",
        run.agents.length > 1 && [el("strong", `On ${row.agent}`), " · "],
        cause.new && [el("strong.failed", "newly failing"), " · "],
        cause.reach,
        cause.status === "error" && " · not measured, and not the agent’s fault",
        cause.allowed && " · does not fail the run",
      ),
      example,
      exampleLine("Hint", cause.hint),
      exampleLine("Scenario", [row.title, varied && blame && [": ", blame.label]]),
      el(
        "p.links",
        el("a", { href: run.link(["trials", row.id], query) }, "Open this conversation"),
        cause.trials.length > 1 && el("a", { href: run.link(["trials"], query) }, all),
      ),
    ),
  );
}

export const exampleLine = (label, content) =>
  content && el(".example-line", el("span.tag", label), el("", el("bdi", content)));

const shortened = (text) =>
  text.length > LONGEST_EXAMPLE ? `${text.slice(0, LONGEST_EXAMPLE).toWellFormed()}…` : text;
const replyLine = (label, text) =>
  exampleLine(label, text && el(".rich", markdown(shortened(text))));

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
    line("Tools", "tool_call", (call) => call.name),
    replyLine("Agent", turn?.reply),
    line("Offers", "choice", (choice) => choice.text),
    line("Agent", "handoff", () => "Handed off to a person"),
  ];
}

// The exchange that the first bad step looked at. If the chat went astray before, that one is marked.
function exampleOf({ allowed, example_turn, fork, message, title }, trial) {
  const turn = trial.turns[example_turn - 1];
  const astray = fork && trial.turns[fork.turn - 1];
  const blameless = { sent: turn?.sent };
  const words = turn && trial.status === "failed" ? userWords(astray ?? turn) : blameless;
  const repeated = message === title || (turn?.reply && message.endsWith(` in "${turn.reply}"`));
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
