// Says what a saved run was, so that two can be told apart and the right two compared.

const RUN_KINDS = {
  demo: "the demo",
  judged_again: "judged again",
  part: "some trials only",
  merged: "merged from shards",
  hunt: "a hunt",
};

// A hunt seeks failures out, so its pass rate says nothing.
export const isComparable = (entry) => Boolean(entry.summary) && entry.kind !== "hunt";
export const isWholeRun = (entry) =>
  isComparable(entry) && entry.kind !== "part" && !entry.cut_short;

export function runDescription({ kind, scope, judge }) {
  const judged = kind === "judged_again" && judge && ` by ${judge}`;
  return [kind in RUN_KINDS && RUN_KINDS[kind] + (judged || ""), kind !== "demo" && scope]
    .filter(Boolean)
    .join(" · ");
}

// The run that this one is best compared with, of `entries`, which has the newest first.
export function counterpartOf(run, entries) {
  const at = entries.indexOf(run);
  const nearest = [...entries.slice(at + 1), ...entries.slice(0, at).reverse()];
  const sameAgent = (other) => other.agents.some((agent) => run.agents.includes(agent));
  const sameScope = (other) => other.scope === run.scope;
  const tests = [
    (other) => run.derived_from.length === 1 && run.derived_from[0] === other.id,
    (other) => isWholeRun(other) && sameAgent(other) && sameScope(other),
    (other) => other.derived_from.includes(run.id),
    (other) => isWholeRun(other) && sameScope(other),
    sameAgent,
    () => true,
  ];
  return tests.map((test) => nearest.find(test)).find(Boolean);
}
