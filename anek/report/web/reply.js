// An agent's reply as its user saw it: a bubble for each message, and what it did beside them.

import { el, fill } from "./dom.js";
import { counted, duration } from "./format.js";
import { markdown, outLink } from "./markdown.js";
import { asText } from "./search.js";
import { notice } from "./widgets.js";

const LONGEST_SHOWN = 4000;

const IN_BUBBLE = {
  text: ({ text }) => formatted(text),
  card: ({ text }) => el(".reply-card", formatted(text)),
  choice: ({ text, payload }) =>
    el("span.choice", { dir: "auto", title: payload !== null && `Sends ${asText(payload)}` }, text),
  link: ({ text, url }) => el("p", outLink(url, text || url)),
};

const BESIDE_BUBBLE = {
  tool_call: toolCall,
  thought: ({ text, inline }) =>
    folding(inline ? "Thought, which a chat window may show" : "Thought", [text]),
  handoff: ({ text }) => el("p.aside", "Handed off to a person", text && [": ", text]),
  error: ({ text }) => notice("failed", el("strong", "The agent sent an error"), el("pre", text)),
  unread: ({ data, where, hint }) =>
    folding(
      [el("strong.error", "Not read"), where && ` · ${where}`],
      [data !== null && asText(data), hint].filter(Boolean),
    ),
};

export function agentReply(turn, place) {
  const nodes = [];
  for (const { parts } of turn.messages) {
    let bubble = null;
    for (const part of parts) {
      if (part.kind in IN_BUBBLE) {
        if (!bubble) nodes.push((bubble = el(".bubble")));
        bubble.append(IN_BUBBLE[part.kind](part));
      } else {
        nodes.push(BESIDE_BUBBLE[part.kind](part));
        bubble = null;
      }
    }
  }
  const notes = [
    `Agent · turn ${place}`,
    turn.complete ? duration(turn.latency_ms) : `cut short at ${duration(turn.latency_ms)}`,
    turn.waited_ms > 0 && `after waiting ${duration(turn.waited_ms)} as asked`,
    turn.http_status > 200 && `HTTP ${turn.http_status}`,
  ];
  return el(
    ".message.agent",
    nodes.length ? nodes : el(".bubble", el("p.said.absent", "No reply")),
    el("p.meta", notes.filter(Boolean).join(" · ")),
  );
}

// Markdown is drawn, with its source a click away. A very long text is shown on request.
export function formatted(text) {
  const box = el("");
  let [whole, source] = [text.length <= LONGEST_SHOWN, false];
  const drawn = markdown(text.slice(0, LONGEST_SHOWN));
  const bare = (own) => own.replace(/\s/g, "");
  const drawnText = drawn.map((node) => node.textContent).join("");
  const hasMarkup = bare(drawnText) !== bare(el("", text.slice(0, LONGEST_SHOWN)).textContent);
  const button = (label, change) =>
    el("button.link", { type: "button", onclick: () => redraw(change) }, label);
  function redraw(change) {
    change();
    draw();
    (box.querySelector("button") ?? Object.assign(box, { tabIndex: -1 })).focus();
  }
  function draw() {
    const shown = whole ? text : text.slice(0, LONGEST_SHOWN);
    const more = `Show ${counted(text.length - LONGEST_SHOWN, "more character")}`;
    return fill(
      box,
      hasMarkup && !source
        ? el(".said.rich", markdown(shown))
        : el("p.said", { dir: "auto" }, shown),
      hasMarkup && button(source ? "Show formatted" : "Show source", () => (source = !source)),
      !whole && button(more, () => (whole = true)),
    );
  }
  return draw();
}

function toolCall(call) {
  const took = call.duration_ms !== null && ` · ${duration(call.duration_ms)}`;
  const parts = [
    ["Arguments", call.arguments],
    ["Not read", call.unread],
    ["Result", call.result],
    ["Error", call.error],
  ];
  const known = parts
    .filter(([, value]) => value !== null)
    .map(([name, value]) => `${name}: ${asText(value)}`);
  return folding(
    ["Tool ", el("code", call.name), took, call.error && el("strong.failed", " failed")],
    known,
  );
}

export function folding(summary, texts) {
  if (!texts.length) return el("p.folding", summary);
  return el(
    "details.folding",
    el("summary", summary),
    texts.map((text) => el("pre", text)),
  );
}
