// What a search looks through, and what a query asks for.

// Blind to case, accents, spacing, the style of quotes and Markdown's marks, as a reader is.
function folded(text) {
  return text
    .normalize("NFD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\u200e\u200f\u202a-\u202c\u2066-\u2069*`]/g, "")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[\s_]{2,}|[\t\n\r\u00a0_]/g, " ");
}

// Each must be found. A phrase in quotes, and a row such as [row 1], stay whole.
export function searchTerms(query) {
  const terms = query.replace(/[“”]/g, '"').match(/"[^"]+"|\[[^\]]+\]|[^\s"]+/g) ?? [];
  // A space ends a line number, so that a.feature:1 does not find line 17.
  return terms.map((term) => folded(term.replaceAll('"', "")).replace(/\.feature:\d+$/, "$& "));
}

export function searchText(row, trial) {
  const turns = [...trial.turns, ...(trial.under_load ?? [])];
  const shown = [
    [row.title, row.id, row.feature, row.persona, row.agent, row.tags, row.reason],
    `${trial.path}:${trial.line}`,
    [trial.fault?.message, trial.cause, trial.allowance],
    trial.history.map(([, text]) => text),
    Object.values(trial.backend).map(({ body }) => body !== null && asText(body)),
    turns.map((turn) => [turn.intent, turn.sent, turn.context, turn.session_id]),
    turns.flatMap((turn) => turn.messages).map(({ parts }) => parts.map(partTexts)),
    turns.flatMap((turn) => turn.spans).map((span) => [span.name, span.error]),
    trial.steps.map((one) => [one.keyword, one.text, one.attachment, one.message, one.hint]),
    trial.failures.map((one) => [one.label, one.severity, one.reason]),
    trial.scores.map((one) => [one.metric, one.label, one.reason, one.unverified_claims]),
    [...trial.steps, ...trial.failures, ...trial.scores].map((one) => one.quote),
  ];
  return folded(`${shown.flat(Infinity).filter(Boolean).join(" ")} `);
}

export const asText = (value) =>
  typeof value === "string" ? value : JSON.stringify(value, null, 2);

function partTexts({ text, url, name, error, where, payload, result, data, ...rest }) {
  const values = [rest.arguments, result, payload, data].filter((value) => value != null);
  return [text, url, name, error, where, values.map(asText)];
}
