// Every scenario against every persona.

import { el } from "./dom.js";
import { counted, sum } from "./format.js";
import { measuredPasses } from "./verdict.js";
import { answered, paged, scroller, statusIcon, statusWord } from "./widgets.js";

const shortfall = ({ rate }) => 1 - (rate.measured_rate ?? 1);

const isDraft = (run, row) => run.byScenario.get(row.scenario_id)[0].draft;

// The worst first, and drafts last. The rows of one scenario, one for each agent, stay together.
function rankedRows(run) {
  return [...Map.groupBy(run.results.scenarios, (row) => row.scenario_id).values()]
    .map((rows) => ({
      rows,
      draft: isDraft(run, rows[0]),
      trouble: sum(rows.flatMap((row) => row.cells).map(shortfall)),
      clean: rows.every((row) => row.status === "passed"),
    }))
    .sort((a, b) => a.draft - b.draft || b.trouble - a.trouble || a.clean - b.clean)
    .flatMap(({ rows }) => rows);
}

export function heatmapSection(run) {
  // Names break after an underscore, so that many personas fit across.
  const heading = (name) =>
    el(
      "th",
      { scope: "col" },
      name.split(/(?<=_)/).map((part) => [part, el("wbr")]),
    );
  const body = el("tbody");
  const more = paged(body, rankedRows(run), (row) => heatmapRow(run, row), 15);
  const head = el(
    "thead",
    el("tr", el("th", { scope: "col" }, "Scenario"), run.personas.map(heading)),
  );
  return answered(
    "Scenarios",
    run.answers.scenarios,
    el(
      "p.note",
      "The worst come first. A cell opens its trials.",
      run.repeated && " 2/3 means that 2 of 3 tries passed.",
    ),
    scroller(el("table.heatmap", head, body)),
    more,
  );
}

function heatmapRow(run, row) {
  const about = [isDraft(run, row) && "draft", run.agents.length > 1 && row.agent, row.blame?.label]
    .filter(Boolean)
    .join(" · ");
  const name = el(
    "th",
    { scope: "row" },
    el("p", row.title),
    about && el("p.muted", { title: row.blame?.message }, about),
  );
  const cellOf = (persona) => row.cells.find((cell) => cell.persona === persona);
  return el(
    "tr",
    name,
    run.personas.map((persona) =>
      el("td", { "data-label": persona }, heatmapCell(run, row, cellOf(persona))),
    ),
  );
}

function heatmapCell(run, { scenario_id, agent, title }, cell) {
  if (!cell) return el("span.cell.muted", { title: "Not run as this persona" }, "·");
  const { persona, status, rate, flaky } = cell;
  const trials = run.byScenario
    .get(scenario_id)
    .filter((row) => row.persona === persona && row.agent === agent);
  const query = { scenario_id, persona, agent: run.agents.length > 1 && agent };
  const measured = rate.passed + rate.failed;
  const outcome = [
    flaky ? "flaky" : statusWord(status).toLowerCase(),
    measured > 0 && `${measuredPasses(rate)} passed`,
    rate.errored > 0 && counted(rate.errored, "error"),
  ];
  const label = `${title}, ${persona}: ${outcome.filter(Boolean).join(", ")}`;
  const href =
    trials.length > 1
      ? run.link(["trials"], query)
      : run.link(["trials", trials[0].id], { scenario_id });
  const attributes = {
    href,
    title: label,
    "aria-label": label,
    style: { "--heat": shortfall(cell) },
  };
  return el(
    `a.cell.${status}`,
    attributes,
    statusIcon(status),
    trials.length > 1 && measured > 0 && `${rate.passed}/${measured}`,
  );
}
