// Every step that the project knows, to search and to add with a click.

import { el, fill } from "../../report/web/dom.js";
import { sentence } from "../../report/web/format.js";
import { get } from "./api.js";
import { actionButton } from "./page_parts.js";

export function stepGuide(box) {
  const list = el(".guide-list");
  const search = el("input", {
    type: "search",
    "aria-label": "Find a step",
    placeholder: "Find a step",
    oninput: draw,
  });
  let steps = [];

  function add(line) {
    const { at, typed, after } = box.caret;
    if ((typed + after).trim()) {
      box.input.setSelectionRange(at + after.length, at + after.length);
      box.breakLine();
    }
    box.fillLine(line);
  }

  const stepEntry = ({ phase, summary, examples, blanks }) =>
    el(
      "li",
      examples.map((example, index) =>
        actionButton(
          el("code", `${sentence(phase)} ${example.split("\n")[0]}`),
          () => add(`${sentence(phase)} ${blanks[index]}`),
          "button.link",
        ),
      ),
      el("p.muted", summary),
    );

  function draw() {
    const wanted = search.value.toLowerCase().match(/\S+/g) ?? [];
    const matching = steps.filter(({ topic, summary, examples }) =>
      wanted.every((word) => [topic, summary, ...examples].join(" ").toLowerCase().includes(word)),
    );
    const topics = [...Map.groupBy(matching, (step) => step.topic)].map(([topic, own]) =>
      el(
        "details",
        { open: wanted.length > 0 },
        el("summary", topic),
        el("ul", own.map(stepEntry)),
      ),
    );
    fill(list, topics.length ? topics : el("p.muted", "No step mentions that."));
  }

  get(["steps"]).then(
    (known) => {
      steps = known.steps;
      draw();
    },
    () => fill(list, el("p.muted", "The steps could not be loaded.")),
  );
  return el("section.card.guide", el("h2", "Steps"), search, list);
}
