// The form that grades a saved run again.

import { el, fill } from "../../report/web/dom.js";
import { get } from "./api.js";
import { choice, field, gradingOrder, metricsField, modelChoices, workForm } from "./forms.js";
import { pageHead } from "./page_parts.js";

export async function judgeView(id) {
  const path = ["runs", id, "judge"];
  let usual = await get(path);
  const help = el("span", whichJudge(usual));
  const fields = [
    field("Judge model", "judge_model", help),
    modelChoices(usual.offline, "The judge is called.", "Only its saved verdicts are used."),
    metricsField(usual.metrics),
    choice("saved_steps", "on", "Use the saved steps", "In place of what the files say today."),
  ];
  async function orderOf(data) {
    const order = { ...gradingOrder(data), saved_steps: data.has("saved_steps") };
    const named = usual.judge;
    fill(help, whichJudge((usual = await get(path))));
    if (!order.judge_model && usual.judge !== named)
      throw new Error(`The config’s judge is now ${usual.judge}. Press Judge again to use it.`);
    return order;
  }
  const note = `Checks the replies of run ${id} against today’s Then steps and rubrics, as a new run. The agent is not called.`;
  return [
    pageHead("Judge again", note),
    workForm("Judge", path, orderOf, fields, (name) => `judge ${id} ${name}`),
  ];
}

function whichJudge({ judge, earlier_judge }) {
  if (judge === earlier_judge) return `Left empty, ${judge} judges, as it did in this run.`;
  const earlier = earlier_judge ? `was judged by ${earlier_judge}` : "called no judge";
  return `Left empty, ${judge} judges. This run ${earlier}.`;
}
