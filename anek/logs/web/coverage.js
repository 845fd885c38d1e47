// The coverage page: a map of the topics, then the lists.

import { el } from "../../report/web/dom.js";
import { counted, percent, spaced, sum } from "../../report/web/format.js";

const page = document.getElementById("page");
const coverage = JSON.parse(page.dataset.coverage);
const MAP_ASPECT = 2.2;

// Halves the topics by size along the longer side, until each has a box of its own.
function boxes(topics, [left, top, width, height]) {
  if (topics.length < 2) return topics.map((topic) => ({ topic, left, top, width, height }));
  const total = sum(topics.map((topic) => topic.requests));
  let count = 1;
  let first = topics[0].requests;
  while (count < topics.length - 1 && first + topics[count].requests / 2 < total / 2) {
    first += topics[count++].requests;
  }
  const part = first / total;
  const [before, after] =
    width * MAP_ASPECT > height * 1.3
      ? [
          [left, top, width * part, height],
          [left + width * part, top, width * (1 - part), height],
        ]
      : [
          [left, top, width, height * part],
          [left, top + height * part, width, height * (1 - part)],
        ];
  return [...boxes(topics.slice(0, count), before), ...boxes(topics.slice(count), after)];
}

function tile(kind, topics) {
  return ({ topic, ...box }) => {
    const style = Object.fromEntries(
      Object.entries(box).map(([side, at]) => [side, `${at * 100}%`]),
    );
    const title = `${topic.name}: ${counted(topic.requests, "request")}\n${topic.examples[0]}`;
    const label = el("span", el("strong", spaced(topic.name)), " ", percent(topic.share));
    return el(`a.tile.${kind}`, { style, title, href: `#${kind}-${topics.indexOf(topic)}` }, label);
  };
}

function topicMap({ covered_share: share, covered_topics: covered, topics }) {
  return el(
    "figure",
    el(
      ".map",
      boxes(covered, [0, 0, share, 1]).map(tile("passed", covered)),
      boxes(topics, [share, 0, 1 - share, 1]).map(tile("error", topics)),
    ),
    el(
      "figcaption.muted",
      el("span.key.passed", `Covered, by scenario: ${percent(share)}`),
      el("span.key.error", `Not covered, by topic: ${percent(1 - share)}`),
      el("span", "A box's area is its share of the requests."),
    ),
  );
}

function section(title, rows) {
  return rows.length > 0 && el("section", el("h2", title), el("ul", rows));
}

function topicRow(kind) {
  return (topic, place) =>
    el(
      `li.topic.${kind}`,
      { id: `${kind}-${place}` },
      el("strong.share", percent(topic.share)),
      el("", el("h3", topic.name), el(".muted", counted(topic.requests, "request"))),
      el(
        "",
        topic.examples.slice(0, 3).map((text) => el("q", text)),
      ),
    );
}

const plainRow = (name, note) => el("li", name, " ", el("span.muted", note));

page.append(
  ...[
    topicMap(coverage),
    section("Not covered, the largest first", coverage.topics.map(topicRow("error"))),
    section(
      "Scenarios that nobody asks about",
      coverage.unasked_scenarios.map((each) => plainRow(`${each.name}: “${each.says}”`, `${each.path}:${each.line}`)),
    ),
    section(
      "Logged tools that no step checks",
      coverage.unchecked_tools.map((tool) => plainRow(tool.name, counted(tool.calls, "call"))),
    ),
    section("Covered", coverage.covered_topics.map(topicRow("passed"))),
  ].filter(Boolean),
);
