"""What `anek coverage` finds, as --json prints it. Shares are of all requests, from 0 to 1."""

import json
from math import exp
from typing import TYPE_CHECKING

from pydantic import Field

from anek.analysis.figures import Interval
from anek.analysis.statistics.proportions import TOLERANCE, wilson
from anek.analysis.trials import grouped
from anek.records import Record

if TYPE_CHECKING:
    from anek.logs.survey import LogSurvey, RequestGroup

_EXAMPLES = 5


class Topic(Record):
    name: str
    requests: int
    share: float
    examples: list[str] = Field(description="Real messages, scrubbed. The most typical first.")


class UnaskedScenario(Record):
    name: str
    says: str = Field(description="Its first request.")
    path: str
    line: int


class UncheckedTool(Record):
    name: str
    calls: int


class SurveyedRequest(Record):
    path: str
    line: int
    text: str
    covered: bool
    score: float = Field(description="The estimated chance that the suite speaks to it.")
    topic: str = Field(description="Its uncovered topic, or the scenario that covers it.")


class Coverage(Record):
    log: str
    rows: int
    bad_rows: int
    requests: int = Field(description="Those that were looked at: all, or the sample.")
    other_messages: int = Field(description="Greetings, thanks and answers, which ask nothing.")
    sampled: bool
    scenarios: int = Field(description="Drafts are not among them, and cover nothing.")
    covered_share: float
    interval: Interval = Field(description="Allows for sampling, doubtful requests and bad rows.")
    share_with_drafts: float | None = Field(description="Null where there are no drafts.")
    min_coverage: float | None
    passed: bool = Field(description="Bad rows count as not covered here.")
    topics: list[Topic] = Field(description="What is not covered, the largest first.")
    covered_topics: list[Topic] = Field(description="What is covered, by scenario.")
    unasked_scenarios: list[UnaskedScenario]
    unchecked_tools: list[UncheckedTool]
    notes: list[str]
    messages: list[SurveyedRequest]


def measure_coverage(
    survey: "LogSurvey", *, min_coverage: float | None, share_with_drafts: float | None
) -> Coverage:
    from anek.logs.covering import DOUBT

    traffic = survey.traffic
    total, share = len(traffic.requests), survey.share_above(0)
    # Nothing is known of the rows that could not be read.
    read = 1 - traffic.bad_rows / traffic.rows
    size = survey.effective_size()
    low = wilson(survey.share_above(DOUBT) * size, size).low * read
    high = 1 - (1 - wilson(survey.share_above(-DOUBT) * size, size).high) * read
    covered, uncovered = survey.covered(), survey.uncovered()
    topic_of = {id(each): group.name for group in covered + uncovered for each in group.requests}

    def topic(group: "RequestGroup") -> Topic:
        count, examples = len(group.requests), group.examples[:_EXAMPLES]
        return Topic(name=group.name, requests=count, share=count / total, examples=examples)

    return Coverage(
        log=traffic.source,
        rows=traffic.rows,
        bad_rows=traffic.bad_rows,
        requests=total,
        other_messages=traffic.other_messages,
        sampled=traffic.is_sample,
        scenarios=len(survey.scenarios),
        covered_share=share,
        interval=Interval(low=low, high=high if survey.scenarios else 0),
        share_with_drafts=share_with_drafts,
        min_coverage=min_coverage,
        passed=share * read >= (min_coverage or 0) - TOLERANCE,
        topics=[*map(topic, uncovered)],
        covered_topics=[*map(topic, covered)],
        unasked_scenarios=_unasked(survey),
        unchecked_tools=_unchecked(survey),
        notes=traffic.notes,
        messages=[
            SurveyedRequest(
                path=request.turn.path,
                line=request.turn.line,
                text=request.text,
                covered=survey.log_odds[request.text] > 0,
                score=round(1 - 1 / (1 + exp(survey.log_odds[request.text])), 4),
                topic=topic_of[id(request)],
            )
            for request in traffic.requests
        ],
    )


def _unasked(survey: "LogSurvey") -> list[UnaskedScenario]:
    """Whole scenarios and outlines first, then the rows of outlines that others ask about."""
    lines = set(survey.likeness.lines)
    whole: list[UnaskedScenario] = []
    rows: list[UnaskedScenario] = []
    for (path, line), members in grouped(survey.scenarios, lambda s: (s.path, s.line)).items():
        said = [(s, [a.text for a in s.script.actions if a.text in lines]) for s in members]
        unasked = [
            UnaskedScenario(name=each.title, says=own[0], path=path, line=each.row_line or line)
            for each, own in said
            if own and survey.asked_lines.isdisjoint(own)
        ]
        if len(unasked) == len(members):
            whole.append(unasked[0].model_copy(update={"name": members[0].name, "line": line}))
        else:
            rows += unasked
    return whole + rows


def _unchecked(survey: "LogSurvey") -> list[UncheckedTool]:
    steps = (step for scenario in survey.scenarios for step in scenario.steps)
    named = "\n".join({json.dumps(step.args) for step in steps if "tool" in step.kind})
    return [
        UncheckedTool(name=name, calls=calls)
        for name, calls in survey.traffic.tools.most_common()
        if json.dumps(name) not in named
    ]
