"""The first thing that went wrong in a trial, and which trials went wrong alike."""

import re
import sys
from collections.abc import Hashable

from anek.analysis.wording import whole_step
from anek.records import Fault, Transcript, TrialResult, Verdict

TITLE_LENGTH = 200
# Past its opening words, what follows a colon or a quote is one trial's detail, such as a body.
_DETAIL = re.compile(r"""(?<=.{16})(?::\s|\s["'`{\[<]|\n).*""", re.DOTALL)
# Three digits alone are kept, because 500 and 401 are different causes.
_NUMBER = re.compile(r"(?<![\w.])(?![1-5]\d\d\b(?!\.\d))\w*\d[\w.,-]*")


def is_unanswered(trial: TrialResult | Transcript) -> bool:
    """The agent gave no reply, or an error in place of one."""
    # After a complete turn, a fault is about what the reply lacked, such as a button.
    broke_off = not trial.turns or not trial.turns[-1].complete
    return bool(trial.fault and trial.fault.source == "agent") and broke_off


def first_trouble(trial: TrialResult) -> Verdict | Fault:
    """A fault comes first: a check on a broken conversation is not the thing to mend."""
    if trial.fault and trial.fault.status == trial.status:
        return trial.fault
    step = next((step for step in trial.steps if step.status == trial.status), None)
    source = "agent" if trial.status == "failed" else "anek"
    return step or Fault(source=source, message="no reason was recorded")


def troubled_turn(trial: TrialResult) -> int:
    """The turn that the first trouble is about, from 1. It is 0 if nothing was said."""
    trouble = first_trouble(trial)
    if isinstance(trouble, Verdict) and trouble.phase == "then":
        return min(trouble.quote_turn or trouble.turns_seen, len(trial.turns))
    return len(trial.turns)


def trouble_of(trial: TrialResult) -> tuple[Hashable, str] | None:
    """What a trial shares with those that failed or errored alike, and its own words for it."""
    if trial.status not in ("failed", "error"):
        return None
    trouble = first_trouble(trial)
    if isinstance(trouble, Fault):
        text = trouble.message[: TITLE_LENGTH + 1]
        return sys.intern(trouble.source + _NUMBER.sub("#", _DETAIL.sub("", text))), text
    text = whole_step(trouble)
    # Rows fill one step with different words.
    kind = hash(text.casefold()) if trial.row is None else (trial.path, trouble.line)
    return kind, text[: TITLE_LENGTH + 1]
