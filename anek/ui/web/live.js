// A run as it goes. When it ends, its report takes this view's place.

import { el, fill } from "../../report/web/dom.js";
import { counted, groupBy, number } from "../../report/web/format.js";
import { address, viewSignal } from "../../report/web/router.js";
import { trialRow } from "../../report/web/trial_list.js";
import { statusBar, statusKey } from "../../report/web/verdict.js";
import { VirtualList } from "../../report/web/virtual_list.js";
import { apiAddress, post } from "./api.js";
import { pageHead, problemNotice } from "./forms.js";

export function liveView(id) {
  const finished = new Map();
  let plan;
  const who = ({ persona, agent, repetition }) =>
    [persona, plan.agents.length > 1 && agent, repetition > 1 && `repetition ${repetition}`]
      .filter(Boolean)
      .join(" · ");
  const list = new VirtualList("Finished trials", (row) =>
    trialRow(row, who(row), address(["runs", id, "trials", row.id])),
  );
  const cancel = el("button", { type: "button", onclick: askToStop }, "Cancel run");
  const head = pageHead("Starting…", `Run ${id}`, cancel);
  const [progress, problem] = [el(".progress"), el("")];
  const retitle = (title) => fill(head.querySelector("h1"), title);

  async function askToStop() {
    try {
      await post(["runs", id, "cancel"]);
      fill(cancel, "Cancelling…").disabled = true;
    } catch (error) {
      fill(problem, problemNotice(error.message));
    }
  }

  function redraw() {
    const rows = [...finished.values()];
    const byStatus = groupBy(rows, (row) => row.status);
    const [passed, failed, errored, skipped] = ["passed", "failed", "error", "skipped"].map(
      (status) => byStatus.get(status)?.length ?? 0,
    );
    const summary = { total: plan.total, passed, failed, errored, skipped };
    const done = `${number(rows.length)} of ${counted(plan.total, "trial")} finished`;
    fill(progress, el("p.headline", done), statusBar(summary), statusKey(summary));
    list.show(rows.reverse());
  }

  function stop(title, message, ...links) {
    events.close();
    cancel.hidden = true;
    retitle(title);
    fill(problem, message && problemNotice(message), el("p.links", links));
  }

  function end({ saved, problem }) {
    const report = address(["runs", id]);
    const back = el("button", { type: "button", onclick: () => history.back() }, "Go back");
    if (saved && problem)
      return stop("The run stopped", problem, el("a", { href: report }, "See what finished"));
    if (!saved && cancel.disabled) return stop("Cancelled before it began", null, back);
    if (!saved) return stop("The run did not start", problem, back);
    events.close();
    location.replace(report);
  }

  const events = new EventSource(apiAddress(["runs", id, "events"]));
  const on = (name, handle) =>
    events.addEventListener(name, (event) => handle(JSON.parse(event.data)));
  on("plan", (sent) => {
    plan = sent;
    retitle("Running");
    redraw();
  });
  on("trials", ({ rows }) => {
    rows.forEach((row) => finished.set(row.id, row));
    redraw();
  });
  on("end", end);
  events.onerror = () =>
    stop("Lost sight of the run", "The server has stopped, or it has no such run.");
  viewSignal().addEventListener("abort", () => events.close());
  return [head, problem, progress, list.node];
}
