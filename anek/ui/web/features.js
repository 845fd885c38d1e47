// The project's feature files.

import { el } from "../../report/web/dom.js";
import { number } from "../../report/web/format.js";
import { address } from "../../report/web/router.js";
import { notice, paged, table } from "../../report/web/widgets.js";
import { get } from "./api.js";
import { pageHead } from "./forms.js";
import { noFeatures } from "./new_run.js";

const runLink = (spec, path, ...label) => el(spec, { href: address(["new"], { path }) }, label);

export async function featureListView() {
  const rows = (await get(["features"])).map(({ path, name, scenarios }) => [
    [
      el("a.strong", { href: address(["features", path]) }, name || path),
      el("p.muted", name === null ? "Cannot be read as Gherkin" : path),
    ],
    number(scenarios.length),
    runLink("a", path, "Run"),
  ]);
  return [
    pageHead("Features"),
    rows.length ? table(["Feature", ">Scenarios", "> "], rows, 50) : noFeatures(),
  ];
}

export async function featureView(path) {
  const { name, text, scenarios, keywords } = await get(["features", ...path.split("/")]);
  const names = new Map(scenarios.map((scenario) => [scenario.line, scenario.name]));
  const draw = ([index, line]) => {
    const place = index + 1;
    const run =
      names.has(place) &&
      runLink("a", `${path}:${place}`, { "aria-label": `Run ${names.get(place)}` }, "Run");
    // The indent is padding, so that a wrapped line keeps it.
    const indent = { style: { "padding-left": `${line.search(/\S|$/)}ch` } };
    const code = el("pre", indent, highlighted(line.trimStart(), keywords[place]));
    return el(".source-line", el("span.muted", { "aria-hidden": "true" }, place), code, run);
  };
  const source = el(".card.source");
  const more = paged(source, [...text.trimEnd().split("\n").entries()], draw, 2000);
  const broken =
    name === null &&
    notice("error", "This is not valid Gherkin. ", el("code", "anek check"), " shows where.");
  return [
    pageHead(name || path, path, runLink("a.button.primary", path, "Run this feature")),
    broken,
    source,
    more,
  ];
}

function highlighted(line, keyword) {
  if (!keyword)
    return el(
      line.startsWith("#") ? "span.muted" : line.startsWith("@") ? "span.tags" : "span",
      line,
    );
  const end = Math.max(0, line.indexOf(keyword)) + keyword.length;
  const rest = line.slice(end).split(/("[^"]*"|“[^”]*”)/);
  return [
    el("strong", line.slice(0, end)),
    rest.map((part, index) => (index % 2 ? el("span.quoted", part) : part)),
  ];
}
