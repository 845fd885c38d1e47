// Latency, tokens and cost.

import { el } from "./dom.js";
import { dollars, duration, number, sentence } from "./format.js";
import { answered, behind, table } from "./widgets.js";

export function speedSection({ results, answers }) {
  const { agents, spend, loop_lag_ms, cost_usd } = results;
  const lag =
    loop_lag_ms !== null &&
    ` They include anek’s own delay, which was ${duration(loop_lag_ms)} at the 95th percentile.`;
  const calls = spend.map((one) => [
    sentence(one.role),
    one.model,
    number(one.calls),
    ...usageCells(one),
  ]);
  const total =
    spend.length > 1
      ? [[el("strong", "Total"), "", "", "", "", el("strong", dollars(cost_usd))]]
      : [];
  const headings = ["Role", "Model", ">Calls", ">Tokens in", ">Tokens out", ">Cost"];
  return answered(
    "Speed and cost",
    answers.speed,
    behind(
      "Times, tokens and prices",
      el("p.note", "Times are for one reply.", lag),
      agentSpeeds(agents),
      calls.length > 0 && table(headings, [...calls, ...total]),
    ),
  );
}

const usageCells = (usage) =>
  usage
    ? [number(usage.input_tokens), number(usage.output_tokens), dollars(usage.cost_usd)]
    : ["–", "–", "–"];

export function agentSpeeds(agents) {
  const streams = agents.some((agent) => agent.latency?.first_token_p50_ms);
  const metered = agents.some((agent) => agent.usage);
  const times = {
    p50_ms: "Median",
    p95_ms: "95th percentile",
    max_ms: "Slowest",
    ...(streams && { first_token_p50_ms: "First token" }),
  };
  const rows = agents.map(({ label, name, latency, usage }) => [
    label ?? name,
    number(latency?.turns ?? 0),
    ...Object.keys(times).map((figure) =>
      (latency?.[figure] ?? null) === null ? "–" : duration(latency[figure]),
    ),
    ...(metered ? usageCells(usage) : []),
  ]);
  const figures = [
    "Replies",
    ...Object.values(times),
    ...(metered ? ["Tokens in", "Tokens out", "Cost"] : []),
  ];
  return table(["Agent", ...figures.map((heading) => `>${heading}`)], rows);
}
