// What real users can expect, topic by topic.

import { el } from "./dom.js";
import { number, percent } from "./format.js";
import { columnTable } from "./personas.js";
import { behind, section } from "./widgets.js";

const METHOD =
  "Each topic’s pass rate on real messages is weighed by its share of all requests. The range is where the true rate likely (95%) lies. Nothing is claimed for untested requests.";

export function forecastSection(run) {
  const { forecast: forecasts } = run.results;
  const topicName = ({ name, draft, failed }) => [
    failed.length ? el("a", { href: run.link(["trials", failed[0]]) }, name) : name,
    draft && el("span.muted", " · draft"),
  ];
  const columns = [
    ["Topic", topicName],
    [">Requests that it fails", (topic) => el("strong", percent(topic.users_hit))],
    [">Share of requests", (topic) => percent(topic.traffic)],
    [">Pass rate", (topic) => percent(topic.pass_rate)],
    [">Messages tried", (topic) => number(topic.messages)],
  ];
  const forAgent = ({ agent, message, topics }) => {
    const [hit, fine] = [true, false].map((fails) =>
      topics.filter((topic) => topic.failed.length > 0 === fails),
    );
    return [
      el("p.answer", run.agents.length > 1 && `On ${agent}: `, message),
      hit.length > 0 && columnTable(columns, hit),
      behind(
        "How this is worked out",
        el("p.note", METHOD),
        fine.length > 0 && columnTable(columns, fine),
      ),
    ];
  };
  return forecasts.length > 0 && section("Real users", null, forecasts.map(forAgent));
}
