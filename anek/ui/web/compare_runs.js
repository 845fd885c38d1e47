// Two saved runs, head to head.

import { comparisonSection } from "../../report/web/comparison.js";
import { el } from "../../report/web/dom.js";
import { moment } from "../../report/web/format.js";
import { address, go } from "../../report/web/router.js";
import { agentSpeeds } from "../../report/web/speed.js";
import { passes } from "../../report/web/verdict.js";
import { emptyState, section, select } from "../../report/web/widgets.js";
import { get } from "./api.js";
import { pageHead, problemNotice } from "./forms.js";

export async function compareView(query) {
  const entries = (await get(["runs"])).filter((entry) => entry.summary);
  const head = pageHead("Compare two runs");
  if (entries.length < 2) return [head, emptyState("It takes two finished runs to compare.")];
  const ids = entries.map((entry) => entry.id);
  const second = query.second ?? ids[0];
  const chosen = { first: query.first ?? ids[ids.indexOf(second) + 1] ?? ids[0], second };
  const options = entries.map(({ id, started_at, summary }) => [
    id,
    `${moment(started_at)} · ${passes(summary)} · ${id}`,
  ]);
  const picker = (label, side) =>
    el(
      "label.field",
      el("span.strong", label),
      select(label, options, chosen[side], (id) =>
        go(address(["compare"], { ...chosen, [side]: id })),
      ),
    );
  const found = await get(["compare"], chosen).then(
    (comparison) => comparedRuns(comparison, chosen),
    (error) => problemNotice(error.message),
  );
  return [head, el(".pair", picker("Before", "first"), picker("After", "second")), found];
}

function comparedRuns(comparison, { first, second }) {
  // Run ids make poor column headings.
  const named = (label) => (label === first ? "Before" : label === second ? "After" : label);
  comparison.sides.forEach((side) => (side.label = named(side.label)));
  comparison.head_to_heads.forEach((duel) =>
    Object.assign(duel, { first: named(duel.first), second: named(duel.second) }),
  );
  const trialLink = (side, id, other, beside) =>
    address(["runs", side.run, "trials", id], { beside, beside_run: other.run });
  return [
    comparisonSection(comparison, trialLink),
    section("Speed and cost", "Times are for one reply.", agentSpeeds(comparison.sides)),
  ];
}
