"""Then steps on how much the agent says."""

from typing import Any

from anek.errors import Unmeasured, counted
from anek.inputs.normalising import rendered
from anek.steps.context import Context, Outcome
from anek.steps.parameters import AMOUNT, COMPARED, is_within, require_possible
from anek.steps.reading import is_shown, require_all_read
from anek.steps.registry import step
from anek.steps.words import count_words

_UNIT = "(word[s]|{unit:characters|character|chars}) [long]"
_MESSAGES = "(message[s]|bubble[s]|replies)"


@step(
    [
        "$response ($should_not be|is not) (empty|blank)",
        "$agent $should (respond|reply|answer)",
        "$user $should (get|receive|see) (a|an) (response|reply|answer)",
    ],
    examples=["the response should not be empty"],
)
def is_not_empty(context: Context) -> Outcome:
    """The agent answered. An empty reply fails any scenario, so this suits one that checks nothing
    else."""
    shown = any(is_shown(message) for message in context.turn.messages)
    return Outcome(shown, "" if shown else "the reply is empty")


@step(
    [
        f"$response $should (be|have|contain) {COMPARED} {{count:int}} {_UNIT}",
        f"$response $should (be|have|contain) between {{count:int}} and {{upper:int}} {_UNIT}",
        f"$response $should not {{limit:exceed|be longer than|be more than}} {{count:int}} {_UNIT}",
    ],
    validate=lambda args: require_possible(args, "no reply can have that length", least=1),
    needs="whole_reply",
    examples=[
        "the response should be under 80 words",
        "the response should be between 5 and 80 words long",
        "the response should be at most 160 characters",
    ],
)
def word_count(context: Context, unit: str = "", limit: str = "", **amount: Any) -> Outcome:
    """The length of the last reply. In a script without spaces, a number of words that could go
    either way is an error."""
    if limit:
        amount["comparison"] = "at most"
    fewest, most = (len(context.reply),) * 2 if unit else count_words(rendered(context.reply))
    nearest = min(max(amount["count"], fewest), most)
    verdicts = {is_within(length, **amount) for length in (fewest, nearest, most)}
    length = counted(most, "character" if unit else "word")
    message = f"the reply has {'' if fewest == most else f'from {fewest:,} to '}{length}"
    if len(verdicts) > 1:
        advice = "Its script has no spaces between words, so give the limit in characters"
        raise Unmeasured("setup", f"{message}. {advice}")
    if True in verdicts and not is_within(float("inf"), **amount):
        require_all_read([context.turn], "text")
    return Outcome(True in verdicts, message)


@step(
    [
        f"$agent $should (send|(reply|respond|answer) (with|in)) {AMOUNT} {_MESSAGES}",
        f"$response $should (be|have|contain|consist of) {AMOUNT} {_MESSAGES}",
        f"$user $should (get|receive|see) {AMOUNT} {_MESSAGES}",
        f"there $should be {AMOUNT} {_MESSAGES}",
        f"[the] number of {_MESSAGES} $should be {AMOUNT}",
        f"$agent $should not send {{limit=more than}} {{count:int}} {_MESSAGES}",
        f"$agent $should (send|(reply|respond|answer) with) (a single|only one) {_MESSAGES}",
    ],
    validate=lambda args: require_possible(args, "no reply has that many messages", least=1),
    needs="whole_reply",
    examples=["the agent should send 2 messages", "the response should have at most 3 messages"],
)
def message_count(context: Context, limit: str = "", **amount: Any) -> Outcome:
    """How many bubbles the user sees in the last reply."""
    amount = {"count": 1} | amount | ({"comparison": "at most"} if limit else {})
    count = sum(is_shown(message) for message in context.turn.messages)
    if not (is_within(count, **amount) and is_within(float("inf"), **amount)):
        require_all_read([context.turn], "text")
    return Outcome(is_within(count, **amount), f"the reply has {counted(count, 'message')}")
