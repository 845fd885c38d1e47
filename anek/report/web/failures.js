// Failures grouped by cause, and the judge's failure labels.

import { quotation, severityTag, userWords } from "./chat.js";
import { el, fill } from "./dom.js";
import { number, sentence, spaced } from "./format.js";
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
  return section(
    title,
    causes.length > 1 && `${number(causes.length)} causes, the widest first.`,
    list,
    more,
  );
}

function causeCard(run, cause, index) {
  const first = run.byId.get(cause.trials[0]);
  const query = { cause: index + 1 };
  const example = el(".example");
  run.trial(first).then((trial) => fill(example, exampleOf(cause, trial)));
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

// The exchange that the first bad step looked at, and what was found in it.
function exampleOf(cause, trial) {
  const step = trial.steps.find((one) => one.status === trial.status);
  const seen = step?.phase === "then" ? step.quote_turn || step.turns_seen : trial.turns.length;
  const turn = trial.turns[seen - 1];
  const words = turn ? userWords(turn) : {};
  const repeated =
    cause.message === cause.title || (turn?.reply && cause.message.endsWith(` in "${turn.reply}"`));
  return [
    exampleLine("Plain line", words.plain),
    exampleLine("User", words.sent),
    exampleLine("Agent", turn?.reply.slice(0, 2000)),
    !repeated && exampleLine("Found", cause.message),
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
  const note = "What the judge found wrong in single turns, the most severe first.";
  return section(
    "Failure labels",
    note,
    table(["Label", "Severity", ">Turns", "For example"], rows),
  );
}
