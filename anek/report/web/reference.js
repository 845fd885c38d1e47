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
  const opening = ({ trials }, words) => {
    const id = trials.find((one) => run.byId.get(one).status === "failed") ?? trials[0];
    return el("a", { href: run.link(["trials", id]) }, words);
  };
  const personas = (own) => own.map((one, place) => [place > 0 && ", ", opening(one, one.persona)]);
  const evidence = (own) =>
    [...Map.groupBy(own, (one) => one.message)].map(([message, alike]) =>
      el("p", run.personas.length > 1 && [personas(alike), ": "], message),
    );
  const listing = (standings) =>
    columnTable(
      [
        ["Scenario", ([first]) => opening(first, first.title)],
        run.agents.length > 1 && ["Agent", ([first]) => first.agent],
        [
          "Now",
          ([{ kind }]) => statusBadge(TONES[kind] ?? "skipped", sentence(run.standings[kind])),
        ],
        ["Evidence", (own) => el(".prose.muted", evidence(own))],
      ],
      [...Map.groupBy(standings, (one) => `${one.kind} ${one.scenario_id} ${one.agent}`).values()],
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
