// The verdict, the totals and the gates.

import { el } from "./dom.js";
import { counted, moment, number, percent, sentence } from "./format.js";
import { notice, statusBadge, statusIcon, statusWord } from "./widgets.js";

const COUNTS = { passed: "passed", failed: "failed", error: "errored", skipped: "skipped" };
const GATE_WORDS = {
  passed: "Met",
  failed: "Not met",
  error: "Not measured",
  deferred: "Left to the merged run",
};

export const runStatus = (status) => (status === "interrupted" ? "error" : status);
// Of the trials that were measured: an error says nothing about the agent.
export const measuredPasses = ({ passed, failed }) =>
  passed + failed ? `${number(passed)} of ${number(passed + failed)}` : "–";
export const bounds = ({ low, high }) => `${percent(low)} to ${percent(high)}`;

// A run's headline in its parts: the status to draw, the word for it, and the figures.
export function verdictOf({ headline, status }) {
  const [, word, rest] = headline.match(/^([^:]{1,40}): (.*)$/s) ?? [null, status, headline];
  return {
    status: word === "Skipped" ? "skipped" : runStatus(status),
    word: sentence(word),
    rest: sentence(rest),
  };
}

export function verdictSection(run) {
  const { results } = run;
  const { status, word, rest } = verdictOf(results);
  const scope = [
    results.agents.map((agent) => agent.name).join(", "),
    counted(run.byScenario.size, "scenario"),
    counted(run.personas.length, "persona"),
    !results.hunt && results.repeats > 1 && counted(results.repeats, "repetition"),
    moment(results.started_at),
  ];
  const counts = results.summary.total ? results.summary : (results.drafts ?? results.summary);
  const drafts = results.drafts && results.summary.total > 0 && "no";
  return el(
    "section.verdict",
    el(`h1.${status}`, statusBadge(status, word)),
    el("p.headline", rest),
    el(
      "p.muted",
      scope
        .filter(Boolean)
        .map((part) => part.replaceAll(" ", "\u00a0"))
        .join(" · "),
    ),
    // A hunt seeks failures out, so its share of passes means nothing.
    !results.hunt && [
      statusBar(counts),
      statusKey(counts, (status) => run.link(["trials"], { status, drafts })),
    ],
    results.notes.map((note) => notice("info", withCode(note))),
    gateList(results.gates, results.agents.length > 1),
  );
}

const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", part) : part));

export function statusBar(summary) {
  const parts = Object.entries(COUNTS).filter(([, name]) => summary[name]);
  const waiting = parts.reduce((left, [, name]) => left - summary[name], summary.total);
  return el(
    ".status-bar",
    { "aria-hidden": "true" },
    parts.map(([status, name]) => el(`span.${status}`, { style: { "flex-grow": summary[name] } })),
    waiting > 0 && el("span.waiting", { style: { "flex-grow": waiting } }),
  );
}

export function statusKey(summary, linkOf) {
  const entry = ([status, name]) => {
    const words =
      status === "error"
        ? counted(summary[name], "error")
        : `${number(summary[name])} ${statusWord(status).toLowerCase()}`;
    return (
      summary[name] > 0 &&
      el(linkOf ? "a" : "span", { href: linkOf?.(status) }, statusBadge(status, words))
    );
  };
  return el("p.status-key", Object.entries(COUNTS).map(entry));
}

function gateList(gates, namingAgents) {
  const line = (gate) => {
    const status = gate.status === "deferred" ? "skipped" : gate.status;
    return el(
      "li",
      statusIcon(status),
      el(
        "",
        el("p.strong", gate.name, namingAgents && el("span.muted", ` · ${gate.agent}`)),
        el("p.finding", gate.message),
      ),
      el(`span.outcome.${status}`, GATE_WORDS[gate.status]),
    );
  };
  return gates.length > 0 && el("ul.card.gates", { "aria-label": "Gates" }, gates.map(line));
}
