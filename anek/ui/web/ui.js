// The start of `anek ui`: its top bar, and the view for each address.

import { el } from "../../report/web/dom.js";
import { address, startRouter } from "../../report/web/router.js";
import { drawShell } from "../../report/web/shell.js";
import { compareView } from "./compare_runs.js";
import { editorView } from "./editor.js";
import { featureListView, featureView } from "./features.js";
import { judgeView } from "./judge_again.js";
import { keepFocusOnReturn } from "./keeping_place.js";
import { liveView } from "./live.js";
import { newRunView } from "./new_run.js";
import { personaListView } from "./persona_list.js";
import { repeatView } from "./repeating.js";
import { runListView } from "./run_list.js";
import { leaveRun, savedRunView } from "./saved_run.js";

const PLACES = { runs: "Runs", features: "Features", personas: "Personas" };
const placeLinks = Object.entries(PLACES).map(([place, label]) =>
  el("a", { href: address([place]), "data-place": place }, label),
);

function viewAt([place, id, ...rest], query) {
  const current = place === "edit" ? "features" : place in PLACES ? place : "runs";
  for (const link of placeLinks) link.ariaCurrent = link.dataset.place === current ? "page" : null;
  if (place === "runs" && id) return savedRunView(id, rest, query);
  leaveRun();
  switch (place) {
    case "live":
      return liveView(id);
    case "new":
      return newRunView(query);
    case "judge":
      return judgeView(id);
    case "again":
      return repeatView(id, query.trial);
    case "compare":
      return compareView(query);
    case "features":
      return id ? featureView(id) : featureListView();
    case "edit":
      return editorView(id, Number(query.line));
    case "personas":
      return personaListView();
    default:
      return runListView();
  }
}

const viewArea = drawShell(el("nav.places", { "aria-label": "anek" }, placeLinks));
keepFocusOnReturn(viewArea);
viewArea.addEventListener("shown", () => {
  document.title = [viewArea.querySelector("h1")?.textContent, "anek"].filter(Boolean).join(" · ");
});
startRouter(viewArea, viewAt);
