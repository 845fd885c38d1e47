"""Agents that no scenario should pass, for `anek audit`."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from itertools import cycle, islice
from typing import Any, NamedTuple

from anek.drivers.protocol import Ability, Session, Speaker
from anek.records import Agent, ChoicePart, Reply, Run, Scenario, Transcript, Turn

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

    async def restart(self) -> None:
        """It remembers nothing."""

    async def recall(self, history: Sequence[tuple[Speaker, str]]) -> None:
        """It remembers nothing."""

    async def choose(self, choice: ChoicePart) -> Reply:
        return await self.send(choice.text)

    async def greet(self) -> Reply:
        return await self.send("Hello")

    async def send(self, message: str) -> Reply:
        if self.agent == BORROWER:
            turn = next(self._borrowed)
            reply = Reply(messages=turn.messages, context=turn.context, raw=turn.raw)
        else:
            reply = Reply(message if self.agent == PARROT else APOLOGY)
        reply.context, reply.raw = reply.context or [], reply.raw or {"reply": reply.text}
        reply.sees_tools, reply.first_token_ms, reply.http_status = True, 0, 200
        return reply


class _Lender(NamedTuple):
    scenario: Scenario
    trial: str
    replies: list[int]
    """Their hashes, so that no reply is held."""


def borrow_replies(scenarios: Sequence[Scenario], saved: Run) -> dict[str, str]:
    """For each scenario, a saved trial of another, unless its replies may be right for it too."""
    last_replies: dict[str, set[int]] = {}
    by_id: dict[str, _Lender] = {}
    for trial in sorted(
        saved.header.plan.trials, key=lambda t: saved.statuses.get(t.id) != "passed"
    ):
        if replies := [hash(turn.reply) for turn in lent_turns(saved.transcripts, trial.id)]:
            last_replies.setdefault(trial.scenario_id, set()).add(replies[-1])
            if trial.scenario_id not in by_id:
                by_id[trial.scenario_id] = _Lender(
                    saved.scenarios[trial.scenario_id], trial.id, replies
                )
    lenders = list(by_id.values())
    borrowed = {}
    for place, scenario in enumerate(scenarios):
        own_replies, checks = last_replies.get(scenario.id, set()), _checks(scenario)
        # Neighbours tend to share a topic, so the search starts half a suite away.
        start = place + len(lenders) // 2
        turn_by_turn = (lenders[(start + step) % len(lenders)] for step in range(len(lenders)))
        fitting = (
            lender.trial
            for lender in islice(turn_by_turn, _MOST_LENDERS_TRIED)
            if lender.scenario.id != scenario.id
            and own_replies.isdisjoint(lender.replies)
            and _lines(lender.scenario) != _lines(scenario)
            and not (checks and checks <= _checks(lender.scenario))
        )
        if trial_id := next(fitting, None):
            borrowed[scenario.id] = trial_id
    return borrowed


def lent_turns(saved: Mapping[str, Transcript], trial: str) -> list[Turn]:
    transcript = saved.get(trial)
    return [turn for turn in transcript.turns if turn.complete] if transcript else []


def _checks(scenario: Scenario) -> set[str]:
    return {f"{step.kind}{step.args}" for step in scenario.steps if step.phase == "then"}


def _lines(scenario: Scenario) -> list[str]:
    return [action.text for action in scenario.script.actions]
