// One trial: its conversation beside another's, then its rerun command, scores and time.

import { chatBlocks, exchange, quotation } from "./chat.js";
import { el } from "./dom.js";
import { listedRows, matchingRows } from "./filters.js";
import { BASELINE, decimal, number, sentence, spaced } from "./format.js";
import { onKeys } from "./keys.js";
import { go, viewSignal, whenShown } from "./router.js";
import { waterfallSection } from "./waterfall.js";
import {
  copyable,
  notice,
  section,
  select,
  statusBadge,
  statusIcon,
  statusWord,
  table,
} from "./widgets.js";

export async function trialView(run, id, { beside, beside_run, ...query }) {
  const signal = viewSignal();
  const row = run.byId.get(id);
  if (!row) return notice("error", "This run has no such trial.");
  run.lastOpened = row;
  const tries = run.triesOf.get(row.of ?? row.id) ?? [];
  const siblings = [...run.byScenario.get(row.scenario_id), ...tries].filter((one) => one !== row);
  const home = (beside_run && (await run.otherRun(beside_run))) || run;
  const partner = beside ? home.byId.get(beside) : usualPartner(row, siblings);
  const [trial, other, matching] = await Promise.all([
    run.trial(row),
    partner && home.trial(partner),
    matchingRows(run, query),
  ]);
  const options = [
    ["none", "Nothing alongside"],
    ...(home !== run && partner ? [["", `Run ${beside_run}`]] : []),
    ...siblings.map((one) => [one.id, `${run.who(one)} · ${statusWord(one.status).toLowerCase()}`]),
  ];
  const picker = select("Alongside", options, home === run ? partner?.id : "", (chosen) => {
    run.choseAlongsideAt = scrollY;
    go(run.link(["trials", id], { ...query, beside: chosen }));
  });
  whenShown(() => {
    if (run.choseAlongsideAt === undefined) return;
    picker.focus({ preventScroll: true });
    scrollTo(0, run.choseAlongsideAt);
    run.choseAlongsideAt = undefined;
  });
  const columns = [
    chatColumn(run, trial, run.who(trial), false),
    other &&
      chatColumn(home, other, home.who(other) + (home === run ? "" : ` · run ${beside_run}`), true),
  ];
  const steps = Math.max(trial.steps.length, other?.steps.length ?? 0);
  return [
    trialNavigation(run, row, listedRows(matching, query), query, signal),
    el(
      ".trial-head",
      el(
        "",
        el("h1", row.title),
        el("p.muted", trial.feature, " · ", el("code", `${trial.path}:${trial.line}`)),
      ),
      options.length > 1 && el("label", "Alongside ", picker),
    ),
    standingNotice(run, trial),
    tries.length > 0 && triesLine(run, row, tries),
    el(other ? ".chats.paired" : ".chats", { style: { "--blocks": steps + 2 } }, columns),
    trial.under_load && firstAttempt(run, trial.under_load),
    trial.rerun && section("Run this trial again", null, copyable(trial.rerun)),
    trial.scores.length > 0 && section("Scores", null, scoreTable(trial.scores)),
    waterfallSection(trial),
  ];
}

// This failure's cause or whom it hits, and why it does not fail the run, if it does not.
function standingNotice(run, trial) {
  const standing = run.results.reference?.find((one) => one.trials.includes(trial.id));
  const blame = trial.status === "failed" && run.blameOf(trial);
  const said = [
    trial.allowance ?? standing?.message,
    trial.cause ? [el("strong", "Cause: "), trial.cause] : !standing && blame?.message,
  ].filter(Boolean);
  const lines = said.map((line) => el("p", line));
  return said.length > 0 && notice("info", lines);
}

function triesLine(run, row, tries) {
  const link = (one, label) =>
    el(
      "a.status",
      { href: run.link(["trials", one.id]), "aria-current": one === row && "page" },
      statusIcon(one.status),
      label,
    );
  return el(
    "p.tries",
    el("span.muted", "Tried again, which counts in no pass rate:"),
    link(run.byId.get(row.of ?? row.id), "first try"),
    tries.map((one, index) => link(one, `try ${index + 2}`)),
  );
}

// An agent that fared otherwise on the same words, else the baseline, else any other agent.
function usualPartner(row, siblings) {
  const same = siblings.filter((other) => other.repetition === row.repetition && !other.of);
  const rivals = same.filter((other) => other.persona === row.persona);
  // A hunt sends the plain lines once, however many wordings it tries.
  const baselines = [...same, ...siblings].filter(
    (other) => other.persona === BASELINE && row.persona !== BASELINE,
  );
  return (
    rivals.find((other) => other.status !== row.status) ??
    baselines.find((other) => other.agent === row.agent) ??
    rivals[0]
  );
}

function trialNavigation(run, row, rows, query, signal) {
  const place = rows.indexOf(row);
  const linkTo = (other) => place >= 0 && other && run.link(["trials", other.id], query);
  const [list, previous, next] = [
    run.link(["trials"], query),
    linkTo(rows[place - 1]),
    linkTo(rows[place + 1]),
  ];
  onKeys(
    { j: () => next && go(next), k: () => previous && go(previous), Escape: () => go(list) },
    signal,
  );
  const step = (href, label) =>
    el("a.button", { href: href || null, "aria-disabled": !href && "true" }, label);
  return el(
    "nav.trial-nav",
    { "aria-label": "Other trials" },
    el("a", { href: list }, "← Trials"),
    place >= 0 && el("span.muted", `${number(place + 1)} of ${number(rows.length)}`),
    step(previous, "Previous"),
    step(next, "Next"),
  );
}

function chatColumn(run, trial, who, alongside) {
  const name = alongside ? el("a", { href: run.link(["trials", trial.id]) }, who) : who;
  const about = run.results.personas[trial.persona];
  const head = el(".chat-head", el("h2", name), statusBadge(trial.status), el("p.muted", about));
  return el("article.card.chat", { "aria-label": who }, head, chatBlocks(run, trial));
}

function firstAttempt(run, turns) {
  const note =
    "This attempt failed only on time, while other trials were at the agent. So the trial ran again alone, and the verdict above is from that second attempt.";
  const chat = el(
    ".card.padded",
    turns.map((turn, index) => exchange(run, turn, index + 1)),
  );
  return section("First attempt, under load", note, chat);
}

function scoreTable(scores) {
  const rows = scores.map((score) => [
    el(score.rubric === score.metric ? "strong" : "span", sentence(spaced(score.metric))),
    score.turn ?? "all",
    score.value === null
      ? spaced(score.label ?? "")
      : [decimal(score.value), el("span.muted", ` / ${score.high}`)],
    el(
      ".prose",
      score.reason,
      quotation(score),
      score.unverified_claims.map((claim) => el("p.finding", el("span.tag", "Unverified"), claim)),
    ),
  ]);
  return table(["Metric", ">Turn", ">Score", "Why"], rows);
}
