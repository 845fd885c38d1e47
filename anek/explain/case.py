"""One failed trial, cut down to what it takes to fail again."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from anek.analysis.troubles import is_unanswered
from anek.engine.task import Task
from anek.records import Action, Run, Scenario, Step, Trial, Turn, VoiceKind
from anek.secrets import Secrets
from anek.steps.remembering import REMEMBERED
from anek.voice.secret_mask import SecretMask
from anek.voice.voice import Wording

NEXT_MESSAGE = " ⏎ "
"""Stands between the two messages of a line that was typed as two."""


@dataclass(frozen=True)
class TypedLine:
    """Both texts hold {{name}} for a remembered value, and {{secret_N}} for a secret."""

    plain: str
    worded: str
    voice: VoiceKind = "as_written"
    turn: int = 0
    in_two_messages: bool = False


@dataclass(frozen=True)
class FailedCase:
    trial: Trial
    scenario: Scenario
    """Its set-up and When steps up to the first failed step, which is its last."""
    lines: list[TypedLine]
    mask: SecretMask
    got_a_reply: bool
    """False if the failure was that the agent gave none."""
    plain_passed: bool
    """The baseline passed this scenario in the run."""

    @classmethod
    def of(
        cls, run: Run, trial: Trial, scenario: Scenario, secrets: Secrets, *, plain_passed: bool
    ) -> "FailedCase":
        transcript, mask = run.transcripts[trial.id], SecretMask(secrets)
        statuses = [verdict.status for verdict in run.gradings[trial.id].steps]
        last = statuses.index("failed") if "failed" in statuses else len(scenario.steps) - 1
        target = scenario.steps[last]
        steps = [step for step in scenario.steps[:last] if step.phase != "then"]
        actions = scenario.script.actions[: target.action + 1]
        reworded = [replace(a, kind="say") if _is_a_line(a) else a for a in actions]
        script = replace(scenario.script, actions=reworded)
        turns: dict[int, dict[int, Turn]] = defaultdict(dict)
        for number, turn in enumerate(transcript.turns, 1):
            turns[turn.action][number] = turn
        return cls(
            trial,
            replace(scenario, id=trial.id, steps=[*steps, target], script=script),
            [_typed(mask.hide(a.text), turns[at]) for at, a in enumerate(actions) if _is_a_line(a)],
            mask,
            got_a_reply=not is_unanswered(transcript),
            plain_passed=plain_passed,
        )

    @property
    def has_goal(self) -> bool:
        return any(action.kind == "pursue" for action in self.scenario.script.actions)

    @property
    def is_reworded(self) -> bool:
        return not self.has_goal and any(line.plain != line.worded for line in self.lines)

    def most_tries(self, budget: int) -> int:
        """How many conversations that many agent calls pay for."""
        if self.scenario.once or not self.is_reworded:
            return 0
        calls = sum(action.turns for action in self.scenario.script.actions)
        return budget // (calls + sum(line.in_two_messages for line in self.lines))

    def task(self, lines: Sequence[str], number: int) -> Task:
        """The case's try of that number, with exactly those lines."""
        trial = Trial(
            id=f"{self.trial.id}-{number}",
            scenario_id=self.scenario.id,
            persona=self.trial.persona,
            agent=self.trial.agent,
            repetition=number,
            purpose="explain",
        )
        wordings = [
            Wording(last, "as_written", first_message="".join(first))
            for *first, last in self._messages(lines)
        ]
        return Task(trial, self.scenario, wordings)

    def saying(self, lines: Sequence[str]) -> Scenario:
        """The scenario with exactly those lines, and a step for each message."""
        upcoming, script = iter(self._messages(lines)), self.scenario.script
        steps: list[Step] = []
        actions: list[Action] = []
        for step in self.scenario.steps:
            if step.phase != "when":
                steps.append(replace(step, action=len(actions) - 1))
                continue
            made = [action := script.actions[step.action]]
            if _is_a_line(action):
                made = [replace(action, kind="say_exactly", text=text) for text in next(upcoming)]
            steps += [replace(step, action=len(actions) + at) for at in range(len(made))]
            actions += made
        return replace(self.scenario, steps=steps, script=replace(script, actions=actions))

    def _messages(self, lines: Sequence[str]) -> list[list[str]]:
        return [
            self.mask.reveal(text).split(NEXT_MESSAGE, int(line.in_two_messages))
            for line, text in zip(self.lines, lines, strict=True)
        ]


def _is_a_line(action: Action) -> bool:
    return action.kind in ("say", "say_exactly")


def _typed(plain: str, turns: dict[int, Turn]) -> TypedLine:
    """`turns` are those of the line, by their number in the chat."""
    if not turns:
        return TypedLine(plain, plain)
    number, last = max(turns.items())
    sent = NEXT_MESSAGE.join(turn.sent for turn in turns.values())
    worded = plain if sent == last.intent else _unfilled(sent, plain, last.intent)
    return TypedLine(plain, worded, last.voice, number, in_two_messages=len(turns) > 1)


def _unfilled(sent: str, plain: str, filled: str) -> str:
    """Puts the placeholders back: a value belongs to its conversation, and a secret is unsaved."""
    names = [found[0] for found in REMEMBERED.finditer(plain)]
    pattern = "(.+?)".join(map(re.escape, REMEMBERED.split(plain)[::2]))
    if not names or not (values := re.fullmatch(pattern, filled, re.DOTALL)):
        return sent
    # Several secrets are saved as the same word, so those get their names in order.
    waiting: dict[str, list[str]] = defaultdict(list)
    for value, name in zip(values.groups(), names, strict=True):
        waiting[value].append(name)

    def name_of(found: re.Match[str]) -> str:
        own = waiting[found[0]]
        return own.pop(0) if len(own) > 1 else own[0]

    either = "|".join(map(re.escape, sorted(waiting, key=len, reverse=True)))
    restored, count = re.subn(rf"(?<![A-Za-z0-9])(?:{either})(?![A-Za-z0-9])", name_of, sent)
    return restored if count else re.sub(either, name_of, sent)
