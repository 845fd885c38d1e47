"""What could be typed next in a feature file: a keyword, a tag, or the rest of a step."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from pydantic import BaseModel, Field

from anek.features.keywords import TITLES, Keywords, keywords_of
from anek.features.tags import ONCE
from anek.steps.parameters import is_value
from anek.steps.pattern import Alternatives, match_whole, parse_pattern
from anek.steps.phrase import DOC_STRING, TABLE, read_phrase
from anek.ui.outline import FENCES, language_of
from anek.ui.vocabulary import QUOTED_TEXT, KnownStep, KnownSteps, blanked

_MOST_OFFERS = 30
_LONGEST_LINE = 2000
_PHASES = ("given", "when", "then")
_PIECE = re.compile(rf"(?:{QUOTED_TEXT}|\S)+")


class LineOffer(BaseModel):
    line: str = Field(description="What the line becomes, with empty quotes to fill in.")
    example: str = Field(description="The same with sample values, to show.")
    summary: str = ""


def completions(above: str, typed: str, vocabulary: KnownSteps) -> list[LineOffer]:
    """`typed` is the line up to the caret, and `above` the text before that line."""
    lines, typed = [line.strip() for line in above.split("\n")], typed.lstrip()
    in_doc_string = sum(line.startswith(FENCES) for line in lines) % 2
    if in_doc_string or len(typed) > _LONGEST_LINE:
        return []
    keywords = keywords_of(language_of(above))
    opening = keywords.opening(typed)
    if typed.startswith("@"):
        offers = _tags(typed, vocabulary.personas)
    elif not opening:
        offers = _keywords(typed, keywords)
    elif opening.role in TITLES:
        return []
    else:
        phase = _phase([*lines, typed], keywords)
        # Any keyword may stand before any step, so those of another phase only come later.
        steps = sorted(vocabulary.steps, key=lambda step: step.phase != phase)
        start = len(typed.rstrip()) - len(opening.rest) if opening.rest else len(typed)
        offers = _steps(typed[:start], typed[start:], steps)
    distinct: dict[str, LineOffer] = {}
    for offer in islice(offers, _MOST_OFFERS * 3):
        distinct.setdefault(offer.line, offer)
    return [offer for line, offer in distinct.items() if line != typed][:_MOST_OFFERS]


def _phase(lines: list[str], keywords: Keywords) -> str | None:
    openings = filter(None, map(keywords.opening, reversed(lines)))
    return next((each.role for each in openings if each.role in (*_PHASES, *TITLES)), None)


def _tags(typed: str, personas: Sequence[str]) -> Iterator[LineOffer]:
    tags = {
        "@all_personas": "Run it in the voice of each usual persona.",
        **{f"@persona:{name}": "Run it in this persona's voice." for name in personas},
        "@pass_rate:80": "The share of its repetitions and rows that must pass.",
        "@dataset:": "Take an outline's rows from a file.",
        ONCE: "Its effects are real, so it is never tried again.",
    }
    before, space, word = typed.rpartition(" ")
    for tag, summary in tags.items():
        if word and tag.startswith(word.lower()):
            yield LineOffer(line=before + space + tag, example=tag, summary=summary)


def _keywords(typed: str, keywords: Keywords) -> Iterator[LineOffer]:
    for role in (*_PHASES, "and", "scenario", "scenarioOutline", "examples", "background"):
        word = keywords.usual(role) + (": " if role in TITLES else " ")
        if typed and word.lower().startswith(typed.lower()):
            yield LineOffer(line=word, example=word)


def _steps(keyword: str, typed: str, steps: Sequence[KnownStep]) -> Iterator[LineOffer]:
    """Steps that go on from the typed words. With none, the steps that mention those words."""
    done, partial = _last_word_apart(typed)
    words = read_phrase(done).words
    if any(word in '"“”„' for word in words) or typed.endswith(('"', "”")):
        return  # The caret is inside quotes, or has only just left them.
    found, fixed = False, {word for word in words if not is_value(word)}
    possible = [step for step in steps if any(fixed <= p.vocabulary for p in _patterns(step))]
    # An example's own words come before the other wordings that its pattern allows.
    for endings in (_endings_in_examples, _endings_reworded):
        for step in possible:
            for ending in endings(step, words, partial):
                found = True
                yield _offer(keyword + done, _agreeing(step, words, ending), step)
    wanted = re.findall(r"\w{3,}", typed.lower())
    for step in steps if wanted and not found and not read_phrase(typed).quotes else ():
        for example in step.examples:
            if all(word in f"{example} {step.summary}".lower() for word in wanted):
                yield _offer(keyword, example, step)


def _last_word_apart(typed: str) -> tuple[str, str]:
    done = re.sub(r"(?<!\S)[^\W\d][\w']*$", "", typed)
    partial = typed[len(done) :].lower()
    return (done if partial or not done or done.endswith(" ") else f"{done} "), partial


def _endings_in_examples(step: KnownStep, words: tuple[str, ...], partial: str) -> Iterator[str]:
    for example in step.examples:
        tails = (tail for tail in _tails(example) if tail.lower().startswith(partial))
        yield from islice((tail for tail in tails if _fits(step, words, tail)), 1)


def _endings_reworded(step: KnownStep, words: tuple[str, ...], partial: str) -> Iterator[str]:
    """The half-typed word is one that the pattern knows and no example uses."""
    known = {word for pattern in _patterns(step) for word in pattern.vocabulary}
    known -= set(read_phrase(step.examples[0]).words)
    for word in sorted(each for each in known if partial and each.startswith(partial)):
        tails = chain(_tails(step.examples[0]), [""])
        endings = (f"{word} {tail}".strip() for tail in tails)
        yield from islice((each for each in endings if _fits(step, words, each)), 1)


def _agreeing(step: KnownStep, words: tuple[str, ...], ending: str) -> str:
    """After "I", the verb of "the user says" is "say"."""
    plain = re.sub(r"^(\w+?)(ies|s)\b", lambda verb: verb[1] + "y" * (verb[2] == "ies"), ending)
    return plain if words in (("i",), ("they",)) and _fits(step, words, plain) else ending


def _tails(example: str) -> Iterator[str]:
    """The example from each of its words on, the longest first."""
    return (example[piece.start() :] for piece in _PIECE.finditer(example.partition("\n")[0]))


def _patterns(step: KnownStep) -> Iterator[Alternatives]:
    return map(parse_pattern, step.wordings)


def _fits(step: KnownStep, words: tuple[str, ...], ending: str) -> bool:
    line, _, under = ending.partition("\n")
    whole = words + read_phrase(line).words
    marker = TABLE if under.lstrip().startswith("|") else DOC_STRING
    readings = [whole, (*whole, marker)] if under else [whole]
    return any(match_whole(p, each) is not None for p in _patterns(step) for each in readings)


def _offer(start: str, ending: str, step: KnownStep) -> LineOffer:
    example = start + ending.partition("\n")[0]
    return LineOffer(line=start + blanked(ending), example=example, summary=step.summary)
