// A run as it goes. When it ends, its report takes this view's place.

import { el, fill } from "../../report/web/dom.js";
import { counted, number } from "../../report/web/format.js";
import { address, viewSignal } from "../../report/web/router.js";
import { trialRow } from "../../report/web/trial_list.js";
import { statusBar, statusKey } from "../../report/web/verdict.js";
import { VirtualList } from "../../report/web/virtual_list.js";
import { apiAddress, get, post } from "./api.js";
import { noteFocus } from "./keeping_place.js";
import { actionButton, pageHead, problemNotice } from "./page_parts.js";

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
  const cancel = actionButton("Cancel run", askToStop);
  const head = pageHead("Starting…", `Run ${id}`, cancel);
  const [progress, problem] = [el(".progress"), el("")];
  function retitle(title) {
    fill(head.querySelector("h1"), title);
    document.title = `${title} · anek`;
  }

  async function askToStop() {
    try {
      await post(["runs", id, "cancel"]);
      fill(cancel, "Cancelling…").ariaDisabled = "true";
    } catch (error) {
      fill(problem, problemNotice(error.message));
    }
  }

  function redraw(extra = 0) {
    const rows = [...finished.values()];
    const byStatus = Map.groupBy(rows, (row) => row.status);
    const [passed, failed, errored, skipped] = ["passed", "failed", "error", "skipped"].map(
      (status) => byStatus.get(status)?.length ?? 0,
    );
    const summary = { total: plan.total, passed, failed, errored, skipped };
    const done = `${number(rows.length)} of ${counted(plan.total, "trial")} finished`;
    fill(
      progress,
      el("p.headline", done, extra > 0 && `, and ${number(extra)} beyond the plan`),
      statusBar(summary),
      statusKey(summary),
    );
    const refocus = noteFocus(list.node);
    list.show(rows.reverse());
    refocus();
  }

  function stop(title, message, ...links) {
    events.close();
    cancel.hidden = true;
    retitle(title);
    fill(problem, message && problemNotice(message), el("p.links", links));
  }

  function end({ saved, problem, exit_code }) {
    const report = address(["runs", id]);
    const back = actionButton("Go back", () => history.back());
    const wasRefused = exit_code === 2 && problem;
    if (!saved && cancel.ariaDisabled) return stop("Cancelled before it began", null, back);
    if (!saved || wasRefused) return stop("The run did not start", problem, back);
    if (problem)
      return stop("The run stopped", problem, el("a", { href: report }, "See what finished"));
    events.close();
    location.replace(report);
  }

  const events = new EventSource(apiAddress(["runs", id, "events"]));
  const on = (name, handle) =>
    events.addEventListener(name, (event) => handle(JSON.parse(event.data)));
  on("plan", (sent) => {
    plan = sent;
    retitle("Running");
    cancel.hidden = !plan.cancellable;
    if (cancel.hidden) head.querySelector(".note").append(" goes in a terminal. Stop it there.");
    redraw();
  });
  on("trials", ({ rows, extra }) => {
    rows.forEach((row) => finished.set(row.id, row));
    redraw(extra);
  });
  on("end", end);
  events.onerror = async () => {
    events.close();
    // An event stream does not say why it broke.
    const failure = await get(["runs", id, "entry"]).catch((error) => error);
    stop("Lost sight of the run", failure.message ?? "Reload the page to follow it again.");
  };
  viewSignal().addEventListener("abort", () => events.close());
  return [head, problem, progress, list.node];
}
