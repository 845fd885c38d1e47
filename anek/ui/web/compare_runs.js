// Two saved runs, head to head.

import { comparisonSection } from "../../report/web/comparison.js";
import { el } from "../../report/web/dom.js";
import { moment } from "../../report/web/format.js";
import { address, go, whenShown } from "../../report/web/router.js";
import { agentSpeeds } from "../../report/web/speed.js";
import { verdictOf } from "../../report/web/verdict.js";
import { emptyState, notice, section, select } from "../../report/web/widgets.js";
import { get } from "./api.js";
import { pageHead, problemNotice } from "./page_parts.js";
import { counterpartOf, isComparable, runDescription } from "./run_words.js";

const SIDE_NAMES = { first: "Before", second: "After" };
let pickedSide;
// Back from a trial finds the same comparison, with all that was opened in it.
let lastCompared;

export async function compareView(query) {
  const entries = (await get(["runs"])).filter(isComparable);
  const head = pageHead("Compare two runs", "Did the agent get better or worse, and where?");
  if (entries.length < 2) return [head, emptyState("It takes two finished runs to compare.")];
  const pair = pairToCompare(query, entries);
  const ids = { first: pair.first.id, second: pair.second.id };
  const pickers = Object.fromEntries(
    Object.keys(SIDE_NAMES).map((side) => [side, runPicker(side, entries, pair[side], ids)]),
  );
  const state = JSON.stringify(pair);
  let found = emptyState("Choose two different runs.");
  try {
    if (ids.first !== ids.second && lastCompared?.state !== state)
      lastCompared = {
        state,
        found: comparedRuns(await get(["compare"], { ...ids, plain: true }), ids),
      };
    if (ids.first !== ids.second) found = lastCompared.found;
  } catch (error) {
    found = problemNotice(error.message);
  }
  whenShown(() => {
    pickers[pickedSide]?.querySelector("select").focus();
    pickedSide = null;
  });
  const swapped = address(["compare"], { first: ids.second, second: ids.first });
  const backwards =
    entries.indexOf(pair.first) < entries.indexOf(pair.second) &&
    notice("info", "Before is the newer run. ", el("a", { href: swapped }, "Swap them"));
  return [head, el(".pair", Object.values(pickers)), backwards, found];
}

// `run` asks for that run beside its counterpart, with the older of the two as Before.
function pairToCompare({ first, second, run }, entries) {
  const find = (id) => entries.find((entry) => entry.id === id);
  if (find(first) && find(second)) return { first: find(first), second: find(second) };
  const own = find(run ?? second ?? first) ?? entries[0];
  const both = [own, counterpartOf(own, entries)];
  const [newer, older] = entries.filter((entry) => both.includes(entry));
  return { first: older, second: newer };
}

function runPicker(side, entries, chosen, ids) {
  const options = entries.map((entry) => [
    entry.id,
    [
      moment(entry.started_at),
      entry.agents.join(", "),
      runDescription(entry),
      verdictOf(entry).word,
      entry.id,
    ].join(" · "),
  ]);
  function pick(id) {
    pickedSide = side;
    go(address(["compare"], { ...ids, [side]: id }));
  }
  return el(
    ".field.card.padded",
    el("span.strong", SIDE_NAMES[side]),
    select(SIDE_NAMES[side], options, chosen.id, pick),
    el("p", `${chosen.agents.join(", ")} · ${runDescription(chosen)}`),
    el(
      "p.muted",
      el("a", { href: address(["runs", chosen.id]) }, chosen.id),
      " · ",
      chosen.headline,
    ),
  );
}

function comparedRuns(comparison, { first, second }) {
  const runOf = (side) => (side.run === SIDE_NAMES.first ? first : second);
  const trialLink = (side, id, other, beside) =>
    address(["runs", runOf(side), "trials", id], { beside, beside_run: runOf(other) });
  return [
    comparisonSection(comparison, trialLink),
    section("Speed and cost", "Times are for one reply.", agentSpeeds(comparison.sides)),
  ];
}
