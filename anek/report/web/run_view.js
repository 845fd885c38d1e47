// The tabs of one run, and the view that an address picks among them.

import { el } from "./dom.js";
import { number } from "./format.js";
import { onKeys } from "./keys.js";
import { go, viewSignal } from "./router.js";
import { summaryView } from "./summary.js";
import { trialView } from "./trial.js";
import { trialListView } from "./trial_list.js";

// `actions` stand at the end of the tabs.
export async function runView(run, [tab, id], query, actions) {
  const listing = tab === "trials" && !id;
  const keys = { s: () => go(run.link([])), t: () => go(run.link(["trials"])) };
  function search() {
    run.wantsSearch = true;
    keys.t();
  }
  onKeys(listing ? keys : { ...keys, "/": search }, viewSignal());
  const link = (path, current, ...label) =>
    el("a", { href: run.link(path), "aria-current": current && "page" }, label);
  const tabs = el(
    "nav.tabs",
    { "aria-label": "This run" },
    link([], tab !== "trials", "Summary"),
    link(["trials"], tab === "trials", "Trials ", el("span.tally", number(run.rows.length))),
  );
  const top = el(".run-top", tabs, actions);
  if (tab !== "trials") return [top, summaryView(run)];
  return [top, await (listing ? trialListView(run, query) : trialView(run, id, query))];
}
