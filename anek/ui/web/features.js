// The project's feature files, to read and to run.

import { el } from "../../report/web/dom.js";
import { counted, number } from "../../report/web/format.js";
import { address } from "../../report/web/router.js";
import { notice, paged, section } from "../../report/web/widgets.js";
import { get } from "./api.js";
import { draftReview, reviewOutcome } from "./drafts.js";
import { highlightedLine } from "./highlighting.js";
import { keptTable } from "./keeping_place.js";
import { noFeatures, runAddress } from "./new_run.js";
import { pageHead } from "./page_parts.js";

export async function featureListView() {
  const files = await get(["features"]);
  const [drafts, features] = [true, false].map((is) => files.filter(({ draft }) => draft === is));
  const listed = (name, own, actionsOf) =>
    keptTable(
      name,
      [name, ">Scenarios", "> "],
      own.map((file) => [...featureCells(file), el(".row-actions", actionsOf(file.path))]),
      50,
    );
  const link = (href, label, path) => el("a", { href, "aria-label": `${label} ${path}` }, label);
  const toReview = `${counted(drafts.length, "draft")} to review`;
  const why =
    "anek wrote these from your logs or pages. A draft decides nothing until you accept it.";
  return [
    pageHead(
      "Features",
      "Each file says what a user types, and what a good reply holds.",
      el("a.button.primary", { href: address(["edit"]) }, "New feature"),
    ),
    reviewOutcome(),
    features.length
      ? listed("Feature", features, (path) => [
          link(address(["edit", path]), "Edit", path),
          link(runAddress(path), "Run", path),
        ])
      : !drafts.length && noFeatures(),
    drafts.length > 0 &&
      section(
        toReview,
        why,
        listed("Draft", drafts, (path) => link(address(["features", path]), "Review", path)),
      ),
  ];
}

const featureCells = ({ path, name, scenarios, origin }) => [
  [
    el("a.strong", { href: address(["features", path]) }, name || path),
    el("p.muted", name === null ? "Has mistakes. Edit it to see them." : origin || path),
  ],
  name === null ? "–" : number(scenarios.length),
];

export async function featureView(path) {
  const file = await get(["features", ...path.split("/")]);
  const edit = address(["edit", path]);
  const actions = !file.draft && [
    el("a.button", { href: edit }, "Edit"),
    el("a.button.primary", { href: runAddress(path) }, "Run this feature"),
  ];
  return [
    reviewOutcome(),
    pageHead(file.name || path, path, actions),
    file.draft && draftReview(file),
    file.name === null &&
      notice(
        "error",
        "This file has mistakes. ",
        el("a", { href: edit }, "The editor marks them."),
      ),
    featureSource(file),
  ];
}

function featureSource({ path, text, scenarios, keywords }) {
  const runLinks = new Map();
  const namesakes = new Map();
  for (const { line, name } of scenarios) {
    const above = namesakes.get(name) ?? 0;
    namesakes.set(name, above + 1);
    runLinks.set(line, { href: runAddress(path, name, above), "aria-label": `Run ${name}` });
  }
  const draw = ([index, line]) => {
    // The indent is padding, so that a wrapped line keeps it.
    const indent = { style: { "padding-left": `${line.search(/\S|$/)}ch` } };
    return el(
      ".source-line",
      el("span.muted", { "aria-hidden": "true" }, index + 1),
      el("pre", indent, highlightedLine(line.trimStart(), keywords)),
      runLinks.has(index + 1) && el("a", runLinks.get(index + 1), "Run"),
    );
  };
  const source = el(".card.source");
  return [source, paged(source, [...text.trimEnd().split("\n").entries()], draw, 2000)];
}
