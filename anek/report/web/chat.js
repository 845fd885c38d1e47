// A trial as a conversation, with each check in its place.

import { el } from "./dom.js";
import { counted, percent, sentence, spaced } from "./format.js";
import { agentReply, folding } from "./reply.js";
import { asText } from "./search.js";
import { notice, statusIcon } from "./widgets.js";
import { markDifference } from "./word_diff.js";

const GOAL_ENDINGS = {
  done: "The user was done.",
  gave_up: "The user gave up.",
  out_of_turns: "The user ran out of turns.",
};

// One block for each step, and a last one for what no step owns, so two trials can line up.
export function chatBlocks(run, trial) {
  let told = 0;
  const exchanges = (upTo) =>
    trial.turns.slice(told, upTo).map((turn) => exchange(run, turn, ++told, trial));
  const lastGiven = trial.steps.findLastIndex((step) => step.kind === "history");
  const blocks = trial.steps.map((step, index) => {
    // The step that a fault ended also owns the turn that was cut short.
    const owns = step.phase === "when" && step.status !== "not_run";
    const said = owns ? exchanges(step.status === "passed" ? step.turns_seen : undefined) : [];
    // The next turn says so itself.
    if (step.kind === "starts_again" && trial.turns[told]?.restarted) return el(".block");
    if (!said.length) {
      const shown = index === lastGiven ? givenHistory(trial) : backendBody(trial.backend[index]);
      return el(".block", check(step, run.reviewOf(trial, index)), shown);
    }
    const last = trial.turns[told - 1];
    const ending = GOAL_ENDINGS[trial.goal_endings[last.action]];
    return el(
      ".block",
      last.voice === "simulated" && el("p.aside", `Goal: ${last.intent}`),
      said,
      ending && el("p.aside", ending),
      step.status !== "passed" && check(step),
    );
  });
  return [...blocks, el(".block", exchanges(), faultNotice(trial))];
}

function givenHistory({ history }) {
  const message = ([who, text]) =>
    el(
      who === "user" ? ".message.user.given" : ".message.agent.given",
      el(".bubble", el("p.said", { dir: "auto" }, text)),
      el("p.meta", who === "user" ? "User" : "Agent", " · given by the scenario"),
    );
  return history.map(message);
}

const backendBody = (answer) =>
  answer && ![null, ""].includes(answer.body) && folding("Its answer", [asText(answer.body)]);

export function exchange(run, turn, place, { id, failures = [] } = {}) {
  const proven = run.provenChanges(id, place);
  return el(
    ".exchange",
    turn.restarted && el("p.aside.restart", "A new conversation, with the same user"),
    turn.how === "opened" ? el("p.aside", "The user opened the chat.") : userMessage(run, turn, proven),
    turn.context?.length > 0 &&
      folding(`Retrieved ${counted(turn.context.length, "passage")}`, turn.context),
    agentReply(turn, place),
    failures.filter((failure) => failure.turn === place).map(failureLabel),
  );
}

// What was sent and, if it was reworded, the plain line, with the difference marked in both.
export function userWords(turn, proven) {
  const reworded = turn.sent !== turn.intent && turn.voice !== "simulated" && turn.how === "typed";
  const [plain, sent] = reworded ? markDifference(turn.intent, turn.sent, proven) : [null, turn.sent];
  return { plain, sent };
}

function userMessage(run, turn, proven) {
  const { plain, sent } = userWords(turn, proven);
  return el(
    ".message.user",
    el(
      ".bubble",
      el("p.said", { dir: "auto" }, sent),
      plain && el("p.plain", el("span.tag", "Plain line"), el("bdi", plain)),
    ),
    el("p.meta", `User · ${turn.how === "clicked" ? "clicked" : run.voices[turn.voice]}`),
  );
}

function check(step, review) {
  const sure = step.confidence !== null && ` · ${percent(step.confidence)} confident`;
  const judged = step.judged && ["passed", "failed"].includes(step.status);
  const explained = judged || step.status !== "passed" || step.phase === "when";
  return el(
    `.check.${step.status}`,
    statusIcon(step.status),
    el(
      "",
      el("p.step", el("span.keyword", step.keyword.trim()), " ", step.text),
      step.attachment && el("pre.muted", step.attachment),
      explained &&
        step.message &&
        el("p.finding", judged && el("span.tag", "Judge", sure), step.message),
      quotation(step, step.quote_turn),
      step.status !== "passed" && step.hint && el("p.finding", el("span.tag", "Hint"), step.hint),
    ),
    review,
  );
}

export function quotation({ quote, quote_found }, turn) {
  const missing = quote_found === false && el("strong.error", "Not in the transcript");
  return (
    quote &&
    el(
      "blockquote",
      el("q", quote),
      " ",
      missing || (turn ? el("span.muted", `turn ${turn}`) : null),
    )
  );
}

export const severityTag = (severity) => el(`span.severity.${severity}`, sentence(severity));

function failureLabel(failure) {
  const heading = el(
    "p",
    severityTag(failure.severity),
    " ",
    el("strong", sentence(spaced(failure.label))),
  );
  return el(".labelled", heading, el("p.finding", failure.reason), quotation(failure));
}

function faultNotice({ fault, steps, status, finished }) {
  if (!finished && status === "skipped") return notice("skipped", "Not run, after --fail-fast.");
  if (!fault || steps.some((step) => step.message.includes(fault.message))) return null;
  const agent = fault.source === "agent";
  const heading = agent ? "The agent failed" : `Not measured (${fault.source})`;
  return notice(agent ? "failed" : "error", el("strong", heading), el("pre", fault.message));
}
