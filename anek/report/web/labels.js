// The verdicts that a person gave in `anek ui`, which stand beside anek's.

import { el } from "./dom.js";
import { counted, moment } from "./format.js";
import { section, statusIcon, table } from "./widgets.js";

export const verdictWord = (passed) => (passed ? "passed" : "failed");

export const latestLabel = (labels, trial, index) =>
  labels.findLast((one) => one.trial === trial.id && one.step === index);

export function labelLine({ passed, note, at }, step) {
  const word = verdictWord(passed);
  const what = word === step.status ? `Confirmed as ${word}` : `Overruled: marked as ${word}`;
  return el(
    "p.own-label",
    { title: moment(at) },
    statusIcon(word),
    el("span", el("strong", what), note && ` · ${note}`),
  );
}

export function reviewedSection(run, labels) {
  const known = labels.filter((label) => run.byId.has(label.trial));
  const latest = [
    ...new Map(known.map((label) => [`${label.trial} ${label.step}`, label])).values(),
  ];
  const rows = latest.map(({ trial, passed, note, at }) => {
    const row = run.byId.get(trial);
    const link = el("a", { href: run.link(["trials", trial]) }, row.title);
    return [[link, el("p.muted", run.who(row))], verdictWord(passed), note, moment(at)];
  });
  const note = `${counted(rows.length, "check")} that a person marked. The run’s result stands; anek calibrate measures the judge against those on judged steps.`;
  return (
    rows.length > 0 &&
    section("Reviewed", note, table(["Trial", "Marked as", "Why", ">When"], rows))
  );
}
