// Failures grouped by cause, and the judge's failure labels.

import { quotation, severityTag, userWords } from "./chat.js";
import { el, fill } from "./dom.js";
import { counted, number, sentence, spaced } from "./format.js";
import { paged, section, statusIcon, table } from "./widgets.js";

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
  return section(title, `${counted(causes.length, "cause")}, the widest first.`, list, more);
}

function causeCard(run, cause, index) {
  const first = run.byId.get(cause.trials[0]);
  const query = { cause: index + 1 };
  const example = el(".example");
  run.trial(first).then((trial) => fill(example, lastWords(trial)));
  const blame = cause.status === "failed" && run.blameOf(first);
  const single = cause.trials.length === 1;
  return el(
    "article.card.cause",
    statusIcon(cause.status),
    el(
      "",
      el("h3", sentence(cause.title)),
      el(
        "p.muted",
        cause.reach,
        cause.status === "error" && " · not measured, and not the agent’s fault",
        cause.allowed && " · within the allowed pass rate",
      ),
      example,
      cause.message !== cause.title && exampleLine("Found", cause.message),
      exampleLine("Hint", cause.hint),
      blame && exampleLine("Blame", [{ title: blame.message }, `“${first.title}”: ${blame.label}`]),
      el(
        "p.links",
        el("a", { href: run.link(["trials", first.id], query) }, "Open this conversation"),
        !single &&
          el(
            "a",
            { href: run.link(["trials"], query) },
            `See all ${number(cause.trials.length)} trials`,
          ),
      ),
    ),
  );
}

const exampleLine = (label, content) =>
  content && el(".example-line", el("span.tag", label), el("p", content));

// The exchange that the first bad step looked at.
function lastWords(trial) {
  const step = trial.steps.find((one) => one.status === trial.status);
  const turn =
    step?.phase === "then"
      ? trial.turns[(step.quote_turn || step.turns_seen) - 1]
      : trial.turns.at(-1);
  return (
    turn && [
      exampleLine("User", userWords(turn).sent),
      exampleLine("Agent", turn.reply.slice(0, 2000)),
    ]
  );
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
  const note = "What the judge found wrong in single turns, the most severe first.";
  return section(
    "Failure labels",
    note,
    table(["Label", "Severity", ">Turns", "For example"], rows),
  );
}
