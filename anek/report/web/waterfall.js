// Where a trial's time went: each turn, and the model and tool calls inside it.

import { el } from "./dom.js";
import { dollars, duration, largest, number, sum } from "./format.js";
import { facts, paged, section } from "./widgets.js";

const tokens = (usage) => `${number(usage.input_tokens)} in, ${number(usage.output_tokens)} out`;

export function waterfallSection(trial) {
  if (!trial.turns.length) return null;
  const bars = barsOf(trial.turns);
  const end = largest(bars.map((bar) => bar.start + bar.length)) || 1;
  const chart = el(".waterfall");
  const more = paged(chart, bars, (bar) => waterfallRow(bar, end), 60);
  const hidden =
    trial.turns.every((turn) => !turn.spans.length) &&
    "This agent does not show when its model and tool calls ran.";
  return section("Time and cost", hidden, el(".card.padded", totals(trial), chart), more);
}

// Turns are laid end to end: the time between them is anek's, not the agent's.
function barsOf(turns) {
  let start = 0;
  return turns.flatMap((turn, index) => {
    const first = turn.first_token_ms !== null && `first token at ${duration(turn.first_token_ms)}`;
    const inner = turn.spans.map((span) => ({
      kind: span.kind,
      name: span.name,
      start: start + span.start_ms,
      length: span.duration_ms,
      note: span.error ? `failed: ${span.error}` : span.usage && `${tokens(span.usage)} tokens`,
      failed: Boolean(span.error),
    }));
    const whole = {
      kind: "turn",
      name: `Turn ${index + 1}`,
      start,
      length: turn.latency_ms,
      note: first,
    };
    start += turn.latency_ms;
    return [whole, ...inner];
  });
}

function waterfallRow({ kind, name, start, length, note, failed }, end) {
  const style = { left: `${(start / end) * 100}%`, width: `${(length / end) * 100}%` };
  return el(
    `.span.${kind}-span`,
    el("span.name", { title: name }, kind !== "turn" && el("span.muted", `${kind} `), name),
    el("span.track", el(failed ? "span.broken" : "span", { style })),
    el("span.time", duration(length)),
    el(failed ? "span.remark.failed" : "span.remark", { title: note }, note),
  );
}

function totals({ turns, judge_usage }) {
  const usages = turns.map((turn) => turn.usage).filter(Boolean);
  const total = (name) => sum(usages.map((usage) => usage[name]));
  const priced = usages.every((usage) => usage.cost_usd !== null);
  const agent = usages.length > 0 && {
    input_tokens: total("input_tokens"),
    output_tokens: total("output_tokens"),
    cost_usd: priced ? total("cost_usd") : null,
  };
  const spent = (who, usage) =>
    usage
      ? [
          [`${who} tokens`, tokens(usage)],
          [`${who} cost`, dollars(usage.cost_usd)],
        ]
      : [];
  const time = duration(sum(turns.map((turn) => turn.latency_ms)));
  const sessions = new Set(turns.map((turn) => turn.session_id).filter(Boolean));
  return facts([
    ["Agent time", time],
    ...spent("Agent", agent),
    ...spent("Judge", judge_usage),
    ["Session", [...sessions].join(", ")],
  ]);
}
