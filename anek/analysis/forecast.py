"""How real users would fare: each topic's pass rate, weighed by its share of the traffic."""

from collections.abc import Sequence
from math import fsum

from pydantic import Field

from anek.analysis.figures import Interval
from anek.analysis.statistics.proportions import wilson
from anek.analysis.trials import TrialFacts, grouped
from anek.analysis.wording import percent, span
from anek.records import BASELINE, TRAFFIC_TAG, Record, Run


class TopicForecast(Record):
    """One topic of real users' requests."""

    name: str
    traffic: float = Field(description="Its share of all requests.")
    pass_rate: float
    users_hit: float = Field(description="The share of all requests that would fail on it.")
    messages: int = Field(description="How many different messages its pass rate rests on.")
    draft: bool
    failed: list[str] = Field(description="Trial ids.")


class Forecast(Record):
    """What one agent's real users can expect."""

    agent: str
    pass_rate: float = Field(description="Of the requests whose topic was tested.")
    interval: Interval
    untested_share: float = Field(description="Of all requests. The pass rate says nothing of it.")
    message: str = Field(description="The three figures in a sentence.")
    topics: list[TopicForecast] = Field(description="Those that fail the most users first.")


def forecasts(run: Run, trials: Sequence[TrialFacts]) -> list[Forecast]:
    """None for a part of a plan, whose trials are no fair sample."""
    if run.header.shard or run.header.narrowed or run.header.flags.get("trial"):
        return []
    weighed = [t for t in trials if t.scenario.traffic and _checks_something(run, t)]
    found = []
    for agent, own in grouped(weighed, lambda trial: trial.agent).items():
        by_topic = grouped(own, lambda trial: (trial.scenario.topic, trial.scenario.traffic))
        if topics := [topic for each in by_topic.values() if (topic := _topic(run, each))]:
            found.append(_forecast(agent, topics))
    return found


def _checks_something(run: Run, trial: TrialFacts) -> bool:
    steps = run.scenarios[trial.scenario.id].steps
    return any(step.phase == "then" and step.kind != "is_not_empty" for step in steps)


def _topic(run: Run, trials: Sequence[TrialFacts]) -> TopicForecast | None:
    """From real users' words: a pool's, or the lines of a scenario that states its own share."""
    scenario = trials[0].scenario
    tagged = [t for t in trials if any(TRAFFIC_TAG in tag.lower() for tag in t.scenario.tags)]
    real = [trial for trial in trials if trial.persona in run.header.plan.pooled]
    real += [trial for trial in tagged if trial.persona == BASELINE]
    measured = [trial for trial in real if trial.status in ("passed", "failed")]
    # Where checks were skipped, only the failures have a verdict.
    if not measured or any(trial.status == "skipped" for trial in real):
        return None
    failed = [trial.id for trial in measured if trial.status == "failed"]
    traffic, failing = scenario.traffic or 0, len(failed) / len(measured)
    return TopicForecast(
        name=scenario.topic or scenario.name,
        traffic=traffic,
        pass_rate=1 - failing,
        users_hit=traffic * failing,
        messages=len({trial.opening[1] if trial.opening else trial.id for trial in measured}),
        draft=scenario.draft,
        failed=failed,
    )


def _forecast(agent: str, topics: list[TopicForecast]) -> Forecast:
    tested = fsum(topic.traffic for topic in topics)
    rate = min(1, fsum(topic.traffic * topic.pass_rate for topic in topics) / tested)
    # Kish's effective sample size: a large topic tried with few messages widens the interval.
    size = 1 / fsum((topic.traffic / tested) ** 2 / topic.messages for topic in topics)
    interval, untested = wilson(rate * size, size), max(0, round(1 - tested, 3))
    drafts = " It counts drafts." if any(topic.draft for topic in topics) else ""
    return Forecast(
        agent=agent,
        pass_rate=rate,
        interval=interval,
        untested_share=untested,
        message=f"About {percent(rate)} ({span(interval)}) of real requests on tested topics "
        f"would pass. {percent(untested)} of requests are untested.{drafts}",
        topics=sorted(topics, key=lambda topic: (-topic.users_hit, -topic.traffic, topic.name)),
    )
