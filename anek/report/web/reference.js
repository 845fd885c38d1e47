// How each failing or fixed scenario stands beside the reference.

import { el } from "./dom.js";
import { sentence } from "./format.js";
import { columnTable } from "./personas.js";
import { answered, behind, statusBadge } from "./widgets.js";

const TONES = { worse: "failed", new: "failed", undecided: "error", fixed: "passed" };

export function referenceSection(run) {
  const { reference } = run.results;
  if (!reference?.length) return null;
  const order = Object.keys(run.standings);
  const ranked = reference.toSorted((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
  const opening = ({ trials, title }) => {
    const id = trials.find((one) => run.byId.get(one).status === "failed") ?? trials[0];
    return el("a", { href: run.link(["trials", id]) }, title);
  };
  const listing = (standings) =>
    columnTable(
      [
        ["Scenario", opening],
        run.personas.length > 1 && ["Persona", (one) => one.persona],
        run.agents.length > 1 && ["Agent", (one) => one.agent],
        ["Now", ({ kind }) => statusBadge(TONES[kind] ?? "skipped", sentence(run.standings[kind]))],
        ["Evidence", (one) => el(".prose.muted", one.message)],
      ],
      standings,
    );
  const known = ranked.filter((one) => one.kind === "known");
  const news = ranked.slice(0, ranked.length - known.length);
  return answered(
    "Against the reference",
    run.answers.reference,
    news.length > 0 && listing(news),
    known.length > 0 && behind("The known failures", listing(known)),
  );
}
