"""Then steps on the words of a reply."""

from typing import Any

from anek.errors import counted
from anek.steps.context import Context, Outcome
from anek.steps.parameters import COMPARED, comparison_of
from anek.steps.regexes import search
from anek.steps.registry import step
from anek.steps.typography import contains, fold, in_context, is_blank, locate, quoted, word_around

_CONTAIN = "(contain|include|mention|say)"
_TELL = "((respond|reply|answer) [with]|say|mention)"
_SEE = "(see|(see|get|receive) (a|an) (response|reply|answer|message) (containing|with))"
_HAS = (
    f"($response $should {_CONTAIN}|$agent $should {_TELL}|$user $should {_SEE}"
    "|$response (contains|includes|mentions)|$agent ((responds|replies) [with]|says|mentions))"
)
_LACKS = (
    f"($response ($should_not|does not) {_CONTAIN}|$agent ($should_not|does not) {_TELL}"
    f"|$user $should_not {_SEE})"
)
_NO_RESPONSE = "(no (response|reply|answer)|none of the (responses|replies|answers))"
_TEXT = "[the (text|phrase)] {text}"
_OF = "of [these|the following] [words|phrases] {texts:list}"


@step(
    f"{_HAS} {_TEXT}",
    examples=[
        'the response should contain "reset link"',
        'the reply should mention "reset link"',
        'the bot should respond with "reset link"',
    ],
)
def contains_text(context: Context, text: str) -> Outcome:
    """The last reply holds the text, even inside a longer word."""
    return Outcome(True) if contains(context.reply, text) else _missing(context, [text])


@step(
    f"{_LACKS} {_TEXT}", needs="whole_reply", examples=['the response should not contain "error"']
)
def lacks_text(context: Context, text: str) -> Outcome:
    """The last reply does not hold the text, even inside a longer word."""
    return _absent(context.reply, text)


@step(f"{_HAS} the word {{text}}", examples=['the response should contain the word "SSO"'])
def contains_word(context: Context, text: str) -> Outcome:
    """The last reply holds the text as whole words."""
    if contains(context.reply, text, whole_word=True):
        return Outcome(True)
    if span := locate(context.reply, text):
        where = in_context(context.reply, span)
        return Outcome(False, f"found {quoted(text)} only inside a longer word: {where}")
    return _missing(context, [text])


@step(
    f"{_LACKS} the word {{text}}",
    needs="whole_reply",
    examples=['the response should not contain the word "SSO"'],
)
def lacks_word(context: Context, text: str) -> Outcome:
    """The last reply does not hold the text as whole words."""
    return _absent(context.reply, text, whole_word=True)


@step(
    f"{_HAS} (([at least] one|any|either) {_OF}|either {{texts:list}})",
    examples=['the response should contain one of "email", "text message"'],
)
def contains_one_of(context: Context, texts: list[str]) -> Outcome:
    """The last reply holds at least one of the texts."""
    found = any(contains(context.reply, text) for text in texts)
    return Outcome(True) if found else _missing(context, texts)


@step(
    f"{_HAS} ((all|each|both) {_OF}|both {{texts:list}})",
    examples=[
        'the response should contain all of "refund" and "5 days"',
        "the response should contain all of:\n| refund |\n| 5 days |",
    ],
)
def contains_all_of(context: Context, texts: list[str]) -> Outcome:
    """The last reply holds every one of the texts."""
    missing = [text for text in texts if not contains(context.reply, text)]
    return _missing(context, missing) if missing else Outcome(True)


@step(
    [f"{_HAS} (none|neither) {_OF}", f"{_LACKS} (any|either) {_OF}"],
    needs="whole_reply",
    examples=['the response should contain none of "traceback", "exception"'],
)
def contains_none_of(context: Context, texts: list[str]) -> Outcome:
    """The last reply holds none of the texts."""
    outcomes = (_absent(context.reply, text) for text in texts)
    return next((outcome for outcome in outcomes if not outcome.passed), Outcome(True))


@step(
    [
        f"{_NO_RESPONSE} $should {_CONTAIN} [the {{unit:text|phrase|word}}] {{text}}",
        f"{_LACKS} [the {{unit:text|phrase|word}}] {{text}} (in $conversation|at any point)",
    ],
    needs="whole_reply",
    examples=[
        'no response should contain "password is"',
        'no response should contain the word "SSO"',
    ],
)
def never_contains(context: Context, text: str, unit: str = "text") -> Outcome:
    """No reply so far holds the text."""
    for number, turn in enumerate(context.turns, 1):
        if not (outcome := _absent(turn.reply, text, whole_word=unit == "word")).passed:
            return Outcome(False, f"turn {number}: {outcome.message}", outcome.hint)
    return Outcome(True)


@step(
    [
        "$response $should (be exactly|exactly be|equal|be equal to) {text}",
        f"$agent $should {_TELL} exactly {{text}}",
    ],
    needs="whole_reply",
    examples=['the response should be exactly "Goodbye!"'],
)
def is_exactly(context: Context, text: str) -> Outcome:
    """The last reply is the text and nothing else. Letter case counts; typography and spacing do
    not."""
    if fold(context.reply, keep_case=True) == fold(text, keep_case=True):
        return Outcome(True)
    hint = "They differ only in letter case." if fold(context.reply) == fold(text) else None
    return Outcome(False, f"expected {quoted(text)}, got {quoted(context.reply)}", hint)


@step(
    "$response $should [{negation:not|never}] {edge:start|begin|end} with {text}",
    needs="whole_reply",
    examples=['the response should start with "Hello"', 'the response should not end with "?"'],
)
def starts_or_ends(context: Context, edge: str, text: str, negation: str = "") -> Outcome:
    """The last reply starts, or ends, with the text."""
    reply, wanted = fold(context.reply).strip(), fold(text).strip()
    found = reply.endswith(wanted) if edge == "end" else reply.startswith(wanted)
    if found != bool(negation):
        return Outcome(True)
    verb = f"{edge}s" if found else f"does not {edge}"
    return Outcome(False, f"the reply {verb} with {quoted(text)}: {quoted(context.reply)}")


@step(
    "$response ($should_not be|is not) (empty|blank)", examples=["the response should not be empty"]
)
def is_not_empty(context: Context) -> Outcome:
    """The agent answered. An empty reply fails any scenario, so this suits one that checks nothing
    else."""
    return Outcome(False, "the reply is empty") if is_blank(context.reply) else Outcome(True)


_REGEX = "match [the] [regex|pattern|regular expression] {pattern:regex}"


@step(f"$response $should {_REGEX}", examples=[r'the response should match "ticket T-\d{4}"'])
def matches(context: Context, pattern: str) -> Outcome:
    """The regex matches somewhere in the last reply. Letter case counts, unless it starts with
    `(?i)`."""
    if search(pattern, context.reply):
        return Outcome(True)
    return Outcome(False, f"found no match for {quoted(pattern)} in {quoted(context.reply)}")


@step(
    f"$response $should_not {_REGEX}",
    needs="whole_reply",
    examples=[r'the response should not match "\d{16}"'],
)
def does_not_match(context: Context, pattern: str) -> Outcome:
    """The regex matches nowhere in the last reply."""
    if found := search(pattern, context.reply):
        return Outcome(False, f"found a match: {in_context(found.string, found.span())}")
    return Outcome(True)


_UNIT = "(word[s]|{unit:characters|character|chars}) [long]"


def _fits(length: int, count: int, comparison: str = "", upper: int = 0, **saved: str) -> bool:
    comparison = saved.get("bound", comparison)  # Its name in runs of format 1.
    return comparison_of(comparison)(length, count) if comparison else count <= length <= upper


def _validate_length(args: dict[str, Any]) -> None:
    if not any(_fits(length, **args) for length in (1, args["count"] or 1, args["count"] + 1)):
        raise ValueError("no reply can have that length")


@step(
    [
        f"$response $should (be|have|contain) {COMPARED} {{count:int}} {_UNIT}",
        f"$response $should (be|have|contain) between {{count:int}} and {{upper:int}} {_UNIT}",
    ],
    validate=_validate_length,
    needs="whole_reply",
    examples=[
        "the response should be under 80 words",
        "the response should have at least 5 words",
        "the response should be between 5 and 80 words long",
        "the response should be at most 160 characters",
    ],
)
def word_count(context: Context, unit: str = "", **bounds: Any) -> Outcome:
    """The length of the last reply, in words that are set apart by spaces, or in characters."""
    words = sum(any(map(str.isalnum, word)) for word in context.reply.split())
    length, noun = (len(context.reply), "character") if unit else (words, "word")
    return Outcome(_fits(length, **bounds), f"the reply has {counted(length, noun)}")


def _missing(context: Context, texts: list[str]) -> Outcome:
    wanted = " or ".join(map(quoted, texts))
    return Outcome(False, f"did not find {wanted} in {quoted(context.reply)}")


def _absent(reply: str, text: str, *, whole_word: bool = False) -> Outcome:
    as_word = locate(reply, text, whole_word=True)
    span = as_word or (None if whole_word else locate(reply, text))
    if not span:
        return Outcome(True)
    hint = (
        f"It matched inside {quoted(word_around(reply, span))}."
        f" For whole words only, write: should not contain the word {quoted(text)}"
    )
    message = f"found {quoted(text)}: {in_context(reply, span)}"
    return Outcome(False, message, None if as_word else hint)
