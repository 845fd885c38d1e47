"""The kinds of value that a pattern can ask for, as in {limit:duration}."""

import json
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from anek.datasets import ListedText
from anek.inputs.normalising import is_blank
from anek.steps import unwanted
from anek.steps.phrase import DOC_STRING, QUOTED, TABLE
from anek.steps.regexes import compile_regex
from anek.steps.remembering import REMEMBERED
from anek.steps.values import decoded

Words = Sequence[str]

_NUMERAL = re.compile(r"-?(?:\d{1,3}(?:,\d{3})+|\d{0,15})(?:\.\d+)?|-?\d{1,15},\d{1,2}")
_DECIMAL_COMMA = re.compile(r",(?=\d{1,2}$)")
_SPELLED = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_ONE = ("a", "an")
_CONSTANTS = {"true": True, "false": False, "null": None}
_MILLISECONDS = {
    **dict.fromkeys(("ms", "msec", "msecs", "millis", "millisecond", "milliseconds"), 1),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1000),
    **dict.fromkeys(("hour", "hours"), 3_600_000),
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 60_000),
}
# Each sign is a word of its own, so >= is spelled "> =".
_COMPARISONS = {
    operator.ge: "at least|no less than|no fewer than|greater than or equal to|> =",
    operator.le: "at most|no more than|no longer than|up to|less than or equal to|< =",
    operator.gt: "above|over|more than|greater than|higher than|longer than|>",
    operator.lt: "below|under|less than|fewer than|lower than|shorter than|<",
    operator.eq: "exactly",
}
COMPARED = f"{{comparison:{'|'.join(_COMPARISONS.values())}}}"
AMOUNT = f"([{COMPARED}] {{count:int}}|between {{count:int}} and {{upper:int}})"


def comparison_of(words: str) -> Callable[[float, float], bool]:
    """The operator for the words that COMPARED matched."""
    return next(holds for holds, wordings in _COMPARISONS.items() if words in wordings.split("|"))


def is_within(
    actual: float, count: float, comparison: str = "exactly", upper: float | None = None
) -> bool:
    """For the values that AMOUNT matched."""
    return comparison_of(comparison)(actual, count) if upper is None else count <= actual <= upper


def require_possible(args: dict[str, Any], message: str, *, least: int = 0) -> None:
    """Refuses an AMOUNT that no count can meet."""
    if amount := {name: args[name] for name in ("count", "comparison", "upper") if name in args}:
        counts = (least, max(least, amount["count"]), amount["count"] + 1)
        if not any(is_within(count, **amount) for count in counts):
            raise ValueError(message)


@dataclass(frozen=True)
class Kind:
    ends: Callable[[Words, int], Iterator[int]]
    """Each place where a value that starts at this word can end."""
    read: Callable[[Words, list[str]], Any]
    """The value, from its words and the texts among them. Raises ValueError("cause\\nhint")."""
    sample: str


def _one_word(accepts: Callable[[str], bool]) -> Callable[[Words, int], Iterator[int]]:
    def ends(words: Words, at: int) -> Iterator[int]:
        if at < len(words) and accepts(words[at]):
            yield at + 1

    return ends


def _is_text(word: str) -> bool:
    return word in (QUOTED, DOC_STRING)


def _is_number(word: str) -> bool:
    return word in _SPELLED or bool(_NUMERAL.fullmatch(word) and word[-1].isdigit())


def _is_scalar(word: str) -> bool:
    return _is_text(word) or _is_number(word) or word in _CONSTANTS


def is_value(word: str) -> bool:
    """The word can be part of some parameter."""
    return word in _MILLISECONDS or word in (TABLE, "and", "or", *_ONE) or _is_scalar(word)


def _counts(word: str) -> bool:
    return word in _ONE or _is_number(word)


def _duration_ends(words: Words, at: int) -> Iterator[int]:
    if at + 1 < len(words) and words[at + 1] in _MILLISECONDS and _counts(words[at]):
        yield at + 2


def _list_ends(words: Words, at: int) -> Iterator[int]:
    if at < len(words) and words[at] in (DOC_STRING, TABLE):
        yield at + 1
    ends = []
    while at < len(words) and words[at] == QUOTED:
        at += 1
        ends.append(at)
        if at < len(words) and words[at] in ("and", "or"):
            at += 1
    yield from reversed(ends)


def _joined_ends(joiner: str, other: str) -> Callable[[Words, int], Iterator[int]]:
    """Texts with "and" between them, or with "or", and never with both."""

    def ends(words: Words, at: int) -> Iterator[int]:
        spans = ((end, words[at:end]) for end in _list_ends(words, at))
        return (end for end, span in spans if joiner in span and other not in span)

    return ends


def _text(words: Words, texts: list[str]) -> str:
    if is_blank(texts[0]):
        where = "the doc string" if words[0] == DOC_STRING else "the text in quotes"
        raise ValueError(f"{where} is empty\nAn empty text checks nothing and says nothing.")
    return texts[0]


def _regex(words: Words, texts: list[str]) -> str:
    compile_regex(REMEMBERED.sub("x", _text(words, texts)))
    return texts[0]


def _number(words: Words, _: list[str]) -> float:
    if words[0] in _SPELLED:
        return _SPELLED.index(words[0])
    digits = _DECIMAL_COMMA.sub(".", words[0]).replace(",", "")
    return float(digits) if "." in digits else int(digits)


def _int(words: Words, texts: list[str]) -> int:
    number = _number(words, texts)
    if number != int(number):
        raise ValueError(f"{words[0]} should be a whole number")
    return int(number)


def _duration(words: Words, texts: list[str]) -> float:
    unit = _MILLISECONDS[words[1]]
    if unit == 1 and re.fullmatch(r"\d{1,3}\.\d{3}", words[0]):
        hint = f"Write {words[0].replace('.', '')}ms, if that is what you mean."
        raise ValueError(f"the dot in {words[0]}ms could mark thousands or decimals\n{hint}")
    if unit > 1 and re.fullmatch(r"\d{1,3},\d{3}", words[0]):
        hint = f"Write {words[0].replace(',', '.')} or {words[0].replace(',', '')}."
        raise ValueError(f"the comma in {words[0]} could mark thousands or decimals\n{hint}")
    count = 1 if words[0] in _ONE else _number(words, texts)
    if (milliseconds := round(count * unit, 3)) <= 0:
        raise ValueError("the time should be more than zero")
    return milliseconds


def _list(words: Words, texts: list[str]) -> list[str]:
    if words[0] == QUOTED:
        texts = [_text(words, [text]) for text in texts]
    elif words[0] == DOC_STRING and not isinstance(decoded(texts[0]), list):
        texts = texts[0].split("\n")
    items = [item for text in texts for item in _items(text) if not is_blank(item)]
    if not items:
        raise ValueError("the list is empty")
    return items if words[0] == QUOTED else [item.strip() for item in items]


def _items(text: str) -> list[str]:
    """A dataset's list, or a JSON list in one of its cells, stands for its items."""
    if isinstance(text, ListedText):
        return text.items
    if isinstance(listed := decoded(text), list):
        if any(isinstance(item, dict | list) for item in listed):
            raise ValueError("this list holds lists or objects\nMake each item a text.")
        return [item if isinstance(item, str) else json.dumps(item) for item in listed]
    return text.split("\n")


def _unwanted_text(words: Words, texts: list[str]) -> str:
    unwanted.refuse_unless_plain_text(text := _text(words, texts))
    return text


def _unwanted_list(words: Words, texts: list[str]) -> list[str]:
    items = _list(words, texts)
    if words[0] == QUOTED and items == texts[:1] and not isinstance(texts[0], ListedText):
        unwanted.refuse_joined_list(texts[0])
    for item in items:
        unwanted.refuse_unless_plain_text(item)
    return items


def _unwanted_regex(words: Words, texts: list[str]) -> str:
    unwanted.refuse_foreign_regex(pattern := _regex(words, texts))
    return pattern


def _value(words: Words, texts: list[str]) -> Any:
    if texts:
        return texts[0]
    return _CONSTANTS[words[0]] if words[0] in _CONSTANTS else _number(words, texts)


KINDS = {
    "text": Kind(_one_word(_is_text), _text, '"..."'),
    "regex": Kind(_one_word(_is_text), _regex, '"..."'),
    "value": Kind(_one_word(_is_scalar), _value, '"..."'),
    "list": Kind(_list_ends, _list, '"...", "..."'),
    "int": Kind(_one_word(_is_number), _int, "N"),
    "number": Kind(_one_word(_is_number), _number, "N"),
    "duration": Kind(_duration_ends, _duration, "5 seconds"),
    "and_list": Kind(_joined_ends("and", "or"), _list, '"..." and "..."'),
    "or_list": Kind(_joined_ends("or", "and"), _list, '"..." or "..."'),
    "unwanted": Kind(_one_word(_is_text), _unwanted_text, '"..."'),
    "unwanted_list": Kind(_list_ends, _unwanted_list, '"...", "..."'),
    "unwanted_or_list": Kind(_joined_ends("or", "and"), _unwanted_list, '"..." or "..."'),
    "unwanted_regex": Kind(_one_word(_is_text), _unwanted_regex, '"..."'),
}
