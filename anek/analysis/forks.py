"""Where a failed conversation left the path of the baseline's, which passed."""

import re
from difflib import SequenceMatcher

from anek.analysis.results import Fork
from anek.errors import shorten
from anek.records import TrialResult, Turn

_MOST_WORDS = 200
_LEAST_LIKENESS = 0.5


def find_fork(trial: TrialResult, baseline: TrialResult, failed_turn: int) -> Fork | None:
    """The first turn before the failing one at which the agent did something else."""
    earlier = zip(trial.turns[: max(0, failed_turn - 1)], baseline.turns, strict=False)
    for number, (own, usual) in enumerate(earlier, 1):
        likeness = SequenceMatcher(None, _words(own), _words(usual), autojunk=False).ratio()
        if likeness < _LEAST_LIKENESS or _tools(own) != _tools(usual):
            return Fork(turn=number, baseline_reply=shorten(usual.reply, 500))
    return None


def _words(turn: Turn) -> list[str]:
    """Less numbers, since ids and times differ in every conversation."""
    return re.findall(r"[^\W\d]+", turn.reply.casefold())[:_MOST_WORDS]


def _tools(turn: Turn) -> set[str]:
    return {call.name for call in turn.tool_calls or ()}
