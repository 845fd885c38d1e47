"""Gets one valid JSON answer out of a model, or says that there is none."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NoReturn, TypeVar

from anek.errors import Unmeasured, counted, shorten
from anek.llm.protocol import Completion, Model, ModelMessage, Request, blame
from anek.records import Usage, total_usage

_TAGS = "think|thinking|thought|reasoning"
_LANDMARK = re.compile(rf'<({_TAGS})>|</({_TAGS})>|\{{\s*["}}]', re.IGNORECASE)
# Past this, the anthropic SDK and several providers refuse a call that does not stream.
_MOST_TOKENS = 16_000

_UNUSABLE = {
    "refusal": "it declined to answer",
    "filtered": "the provider's content filter stopped the answer",
    "off_schema": "the provider could not hold it to the schema",
    "cut_off": "the answer was cut off at the token limit",
}

T = TypeVar("T")


class NoUsableAnswer(Unmeasured):
    """The model answered each time, and never as it was asked to."""


async def ask(
    model: Model, request: Request, read: Callable[[dict[str, Any]], T], *, attempts: int = 3
) -> tuple[T, Usage]:
    """`read` raises ValueError(why) to have the model asked again with that reason."""
    spent: list[Usage] = []
    asked, why = request, ""
    for _ in range(attempts):
        completion = await model.complete(asked)
        spent.append(completion.usage)
        try:
            return read(_answer_in(completion, request)), total_usage(spent)
        except ValueError as error:
            why = str(error)
        if completion.stop == "cut_off":
            room = max(asked.max_tokens, min(2 * asked.max_tokens, _MOST_TOKENS))
            asked = replace(asked, max_tokens=room)
        elif completion.stop not in _UNUSABLE:
            correction = f"That answer cannot be used: {why}\nAnswer again, with the JSON alone."
            said = ModelMessage("assistant", completion.message.text.strip() or "(no answer)")
            asked = replace(
                asked, messages=[*request.messages, said, ModelMessage("user", correction)]
            )
    tries = counted(attempts, "attempt")
    message = f"the {model.role} model {model.name} gave no usable answer in {tries}: {why}"
    raise NoUsableAnswer(blame(model.role), message)


def _answer_in(completion: Completion, request: Request) -> dict[str, Any]:
    if why := _UNUSABLE.get(completion.stop):
        raise ValueError(why)
    return find_json(completion.message.text, (request.schema or {}).get("required", ()))


def find_json(text: str, required: Iterable[str] = ()) -> dict[str, Any]:
    """The one JSON object outside any thinking. Where two could be the answer, neither is."""
    found: list[dict[str, Any]] = []
    broken = None
    position = 0
    # An answer that opens with JSON has no thinking, so a tag in it is only something quoted.
    has_thinking = not text.lstrip().startswith(("{", "```"))
    while mark := _LANDMARK.search(text, position):
        position = mark.end()
        if not has_thinking and (mark[1] or mark[2]):
            continue
        if mark[1]:
            end = re.compile(f"</{mark[1]}>", re.IGNORECASE).search(text, position)
            found, broken, position = [], None, end.end() if end else len(text)
        elif mark[2]:
            # Some chat templates open the thinking themselves, so only its end shows.
            found, broken = [], None
        else:
            try:
                value, position = _DECODER.raw_decode(text, mark.start())
                found.append(value)
            except json.JSONDecodeError as error:
                broken, position = broken or error.msg, max(position, error.pos)
            except RecursionError:
                raise ValueError("the JSON is nested too deeply") from None
    # An object inside a broken one may be something that the model only quoted.
    if broken:
        raise ValueError(f"the JSON is not valid ({broken})")
    if not found:
        said = f'"{shorten(" ".join(text.split()), 80)}"' if text.strip() else "nothing"
        raise ValueError(f"it holds no JSON object, only {said}")
    keys = set(required)
    answers = [value for value in found if keys <= value.keys()] or found[-1:]
    if any(answer != answers[0] for answer in answers):
        raise ValueError("it holds more than one JSON object")
    return answers[0]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if any(value[key] != item for key, item in pairs):
        raise ValueError("the JSON gives one key two values")
    return value


def _not_a_number(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a JSON value")


_DECODER = json.JSONDecoder(
    object_pairs_hook=_without_repeats, parse_constant=_not_a_number, strict=False
)
