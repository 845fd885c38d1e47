"""Agents that no scenario should pass, for `anek audit`."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from typing import Any, NamedTuple

from anek.drivers.protocol import Ability, Session
from anek.engine.converse import Stage
from anek.records import Agent, Reply, Run, Scenario, Transcript, Trial, Turn

PARROT = Agent(name="parrot", type="bad", target="repeats the user's line")
APOLOGISER = Agent(name="apologiser", type="bad", target="always apologises")
BORROWER = Agent(name="borrower", type="bad", target="gives another scenario's saved reply")

APOLOGY = "I'm sorry, something went wrong on my side. I apologise for the inconvenience."
_MOST_LENDERS_TRIED = 200


class BadAgent:
    """The driver and the session of one conversation. It answers at once, and can show anything."""

    def __init__(self, agent: Agent, borrowed: Sequence[Turn]) -> None:
        self.agent = agent
        self._borrowed = cycle(borrowed)

    def lacks(self, ability: Ability) -> str | None:
        return None

    def running(self) -> AbstractAsyncContextManager[object]:
        return nullcontext()

    def session(
        self, headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> AbstractAsyncContextManager[Session]:
        return nullcontext(self)

    async def check_health(self, url: str) -> None:
        """It is always up."""

    async def send(self, message: str) -> Reply:
        if self.agent == BORROWER:
            turn = next(self._borrowed)
            text, calls, context, raw = turn.reply, turn.tool_calls, turn.context, turn.raw
        else:
            text, calls, context, raw = message if self.agent == PARROT else APOLOGY, [], [], None
        return Reply(text, calls or [], context or [], raw=raw or {"reply": text}, first_token_ms=0)


@dataclass
class BadStage(Stage):
    """Gives each conversation a bad agent of its own, since what it borrows depends on that."""

    borrowed: Mapping[str, Sequence[Turn]] = field(default_factory=dict)

    async def converse(self, trial: Trial, scenario: Scenario) -> Transcript:
        agent = next(each for each in (PARROT, APOLOGISER, BORROWER) if each.name == trial.agent)
        driver = BadAgent(agent, self.borrowed.get(scenario.id, ()))
        own = replace(self, drivers={agent.name: driver})
        transcript = await Stage.converse(own, trial, scenario)
        self.stop = self.stop or own.stop
        return transcript


class _Lender(NamedTuple):
    scenario: Scenario
    turns: list[Turn]
    checks: set[str]


def borrow_replies(scenarios: Sequence[Scenario], saved: Run) -> dict[str, list[Turn]]:
    """For each scenario, another's turns, unless all of them may be right for it too."""
    heard: dict[str, set[str]] = {}
    by_id: dict[str, _Lender] = {}
    for trial in sorted(saved.results(), key=lambda trial: trial.status != "passed"):
        if turns := [turn for turn in trial.turns if turn.complete]:
            heard.setdefault(trial.scenario_id, set()).add(turns[-1].reply)
            if trial.scenario_id not in by_id:
                scenario = saved.scenarios[trial.scenario_id]
                by_id[scenario.id] = _Lender(scenario, turns, _checks(scenario))
    lenders = list(by_id.values())
    borrowed = {}
    for place, scenario in enumerate(scenarios):
        own_replies, checks = heard.get(scenario.id, set()), _checks(scenario)
        # Neighbours tend to share a topic, so the search starts half a suite away.
        start = place + len(lenders) // 2
        turn_by_turn = (lenders[(start + step) % len(lenders)] for step in range(len(lenders)))
        fitting = (
            lender.turns
            for lender in islice(turn_by_turn, _MOST_LENDERS_TRIED)
            if lender.scenario.id != scenario.id
            and _lines(lender.scenario) != _lines(scenario)
            and not own_replies & {turn.reply for turn in lender.turns}
            and not (checks and checks <= lender.checks)
        )
        if turns := next(fitting, []):
            borrowed[scenario.id] = turns
    return borrowed


def _checks(scenario: Scenario) -> set[str]:
    return {f"{step.kind}{step.args}" for step in scenario.steps if step.phase == "then"}


def _lines(scenario: Scenario) -> list[str]:
    return [action.text for action in scenario.script.actions]
