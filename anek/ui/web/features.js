// The project's feature files, to read and to run.

import { el, fill } from "../../report/web/dom.js";
import { counted, number } from "../../report/web/format.js";
import { address } from "../../report/web/router.js";
import { notice, paged, section } from "../../report/web/widgets.js";
import { featurePath, get, post } from "./api.js";
import { draftReview, reviewOutcome } from "./drafts.js";
import { hasUnsavedEdits } from "./editor.js";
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
  const file = await get(featurePath(path));
  const edit = address(["edit", path]);
  const actions = !file.draft && [
    el("a.button", { href: edit }, "Edit"),
    el("a.button.primary", { href: runAddress(path) }, "Run this feature"),
  ];
  return [
    reviewOutcome(),
    pageHead(file.name || path, path, actions),
    file.draft && draftReview(file),
    hasUnsavedEdits(path) &&
      notice("info", "You have edits that are not saved. ", el("a", { href: edit }, "Go to them")),
    mistakesNotice(file, edit),
    featureSource(file),
  ];
}

// It comes after the page, since the first check has to load the project.
function mistakesNotice({ path, text }, edit) {
  const place = el("");
  function tell({ total }) {
    const link = el("a", { href: edit }, "See them in the editor");
    if (total) fill(place, notice("failed", `${counted(total, "mistake")} to mend. `, link));
  }
  post(["check"], { path, text }).then(tell, (error) =>
    fill(place, notice("info", `Not checked. ${error.message}`)),
  );
  return place;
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
