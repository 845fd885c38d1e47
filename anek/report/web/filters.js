// Which trials an address selects, and in what order.

import { searchTerms } from "./search.js";

const WORST_FIRST = { failed: 0, error: 1, skipped: 2, passed: 3 };

export const ORDERS = [
  ["", "Failures first"],
  ["plan", "As planned"],
  ["slowest", "Slowest first"],
];

const SORTS = {
  plan: () => 0,
  slowest: (a, b) => (b.slowest_ms ?? -1) - (a.slowest_ms ?? -1),
};

// The groups that the summary's cards link to: of failed checks, and of proven words.
export const chosenGroups = ({ results }, query) => ({
  cause: results.causes[query.cause - 1],
  words: results.explanation?.groups[query.words - 1],
});

// Every filter but the status, whose buttons count what the others leave.
export async function matchingRows(run, query) {
  const tests = ["persona", "agent", "feature", "scenario_id"]
    .filter((name) => query[name])
    .map((name) => (row) => row[name] === query[name]);
  if (query.tag) tests.push((row) => row.tags.includes(query.tag));
  if (query.drafts === "no") tests.push((row) => !row.draft);
  if (query.label) tests.push((row) => row.labels.includes(query.label));
  for (const [name, group] of Object.entries(chosenGroups(run, query))) {
    const ids = new Set(group?.trials);
    if (query[name]) tests.push((row) => ids.has(row.id));
  }
  const words = searchTerms(query.q ?? "");
  if (words.length) {
    const texts = await run.searchTexts();
    tests.push((row) => words.every((word) => texts[row.index].includes(word)));
  }
  return run.rows.filter((row) => tests.every((test) => test(row)));
}

export function listedRows(matching, query) {
  const rows = matching.filter((row) => !query.status || row.status === query.status);
  return rows.sort(SORTS[query.order] ?? ((a, b) => WORST_FIRST[a.status] - WORST_FIRST[b.status]));
}
