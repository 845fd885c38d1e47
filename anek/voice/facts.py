"""The fact guard: ids, amounts, dates, times and addresses survive a rewording, and none is new."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from anek.errors import shorten
from anek.voice.tokens import (
    LineToken,
    folded,
    is_everyday,
    is_shouted,
    tokenise,
)

# Patterns over the letters that `tokenise` gives. Every repeat is bounded, so time stays linear.
_NUMBER = "(?:N|[W1](?:a?[W1]){0,15}+)W?"
_DAY = "[NOo]"
_YEAR = "(?:,?N)?"
_HOUR = f"(?:(?:A?h|{_NUMBER}u)b)?(?:T|{_NUMBER})"
_FACT = re.compile(
    "|".join(
        (
            f"(?:D,?)?(?:t?{_DAY}f?[Mm]{_YEAR}|[Mm]t?{_DAY}{_YEAR}|t?[Oo]fn[UMm])",
            f"{_HOUR}(?:p?it?P|p{{1,2}})|A?hb(?:T|{_NUMBER})|P(?:T|{_NUMBER})p?|Tp?",
            f"A?{_NUMBER}c(?:a{_NUMBER}c)?|cN|Ac|SW?",
            f"(?:{_NUMBER}|A)[Uu]g|{_NUMBER}[Uu]",
            "Ub[Rr]|l?[Rr]P?|n?D(?:nU|P)?|n[UMP]|tO",
            "(?=[NW]|1W)" + _NUMBER,
            "[EIKOM]",
        )
    )
)
# Tokens that state something by themselves, and those that do so only within a longer fact.
_TELLING = "EINOSTMDR"
_TELLING_IN_A_PHRASE = "W1ocmUug"
_CASED = "EIK"

# Spellings in which a digit stands for a sound.
_TEXTISMS = re.compile(
    r"b4|(?:gr|l|w|m|h|str|sk|d)8(?:r|ing|ed|s)?|2(?:day|nite|night|mor+ow?|mrw|gether|u)"
    r"|4(?:ever|get|got|gotten|u|me|real)|(?:any|some|sum|no|every|ne)1|in2|w8in|10q"
)
_IN_WORDS = {
    "1": "one a an once single first",
    "2": "two twice double both couple second duplicate",
    "3": "three third",
    "4": "four fourth",
    "5": "five fifth",
}
_SOUNDS_LIKE = {"2": {"to", "too"}, "4": {"for"}}
_DRESSED_NUMBER = re.compile(r"[$€£¥₹]?(\d[\d,]*+(?:\.(?!00$)\d++)?)(?:\.00|st|nd|rd|th)?")
_SMALL_NUMBER = re.compile(r"([1-5])(?:x|st|nd|rd|th|fa)?")


def find_facts(tokens: Sequence[LineToken]) -> list[Sequence[LineToken]]:
    """Each run of tokens that makes one fact."""
    kinds = "".join("x" if _TEXTISMS.fullmatch(token.text) else token.kind for token in tokens)
    if is_shouted(tokens):
        kinds = kinds.replace("K", "x")
    runs = (tokens[found.start() : found.end()] for found in _FACT.finditer(kinds))
    return [run for run in runs if not _only_looks_like_a_fact(run)]


def facts_in(line: str) -> list[str]:
    return list(_facts_by_key(line).values())


def fact_fault(line: str, wording: str) -> str | None:
    """Why the wording cannot stand for the line, if it lost or invented a fact."""
    faults = []
    if lost := lost_facts(line, wording):
        faults.append(f"must keep {listed(lost)} exactly")
    if invented := invented_facts([line], wording):
        faults.append(f"must not add {listed(invented)}")
    return ", and ".join(faults) or None


def lost_facts(line: str, wording: str) -> list[str]:
    facts = _facts_by_key(line)
    said = _key(tokenise(wording)) if facts else ""
    # A bare number may gain a "#" and still be the same number.
    numbers = said.replace("\0#", "\0")
    return [text for key, text in facts.items() if key not in said and key not in numbers]


def invented_facts(sources: Iterable[str], wording: str) -> list[str]:
    """The facts in the wording that none of the sources gives."""
    tokens = tokenise(wording)
    facts = find_facts(tokens)
    if not facts:
        return []
    given = {_loose(token.text) for source in sources for token in tokenise(source)}
    following = {token: after.text for token, after in pairwise(tokens)}
    invented = []
    for fact in facts:
        telling = _TELLING + (_TELLING_IN_A_PHRASE if _is_phrase(fact) else "")
        new = [part for part in fact if part.kind in telling and _loose(part.text) not in given]
        if not all(_is_respelling(part, following.get(part, ""), given) for part in new):
            invented.append(wording[fact[0].start : fact[-1].end])
    return list(dict.fromkeys(invented))


def listed(facts: Sequence[str]) -> str:
    return ", ".join(f'"{shorten(fact, 200)}"' for fact in facts[:10])


@lru_cache(maxsize=4096)
def _facts_by_key(line: str) -> dict[str, str]:
    return {_key(fact): line[fact[0].start : fact[-1].end] for fact in find_facts(tokenise(line))}


def _key(tokens: Sequence[LineToken]) -> str:
    """Whole tokens only, so that A-1093 is not found in A-10930. Case matters in ids alone."""
    spelled = (
        token.text if token.kind in _CASED else _without_grammar(token.text) for token in tokens
    )
    return "\0" + "\0".join(spelled) + "\0"


def _without_grammar(text: str) -> str:
    return folded(text).removesuffix("'s").removesuffix(".")


def _loose(text: str) -> str:
    """One spelling for "$1,020.00" and "1020", or for "20th" and "20"."""
    word = _without_grammar(text).removeprefix("#")
    if number := _DRESSED_NUMBER.fullmatch(word):
        return number[1].replace(",", "")
    return word.removesuffix("s") if word.isalpha() and len(word) > 3 else word


def _is_phrase(fact: Sequence[LineToken]) -> bool:
    """Whether it pins something down, as "two days ago" does and "one minute" does not."""
    kinds = {token.kind for token in fact}
    is_relative = folded(fact[0].text) in ("next", "last")
    return bool(kinds & set("cgmMNOSTp")) or kinds >= {"W", "U"} or is_relative


def _only_looks_like_a_fact(run: Sequence[LineToken]) -> bool:
    words = [folded(token.text) for token in run]
    # "First may I ask" and "may first need" hold no date.
    return "may" in [token.text for token in run] and bool({"first", "second"} & set(words))


def _is_respelling(token: LineToken, following: str, given: set[str]) -> bool:
    """Whether a digit only stands for a word of the source: 2x for twice, 4 for "for"."""
    text = token.text.lower()
    if text == "b4":
        return "before" in given
    if (small := _SMALL_NUMBER.fullmatch(text)) and any(
        word.partition("-")[0] in _IN_WORDS[small[1]].split() for word in given
    ):
        return True
    not_counted = len(following) < 3 or is_everyday(following)
    not_counted &= following.isalpha() and (
        following.endswith(("ss", "is")) or following[-1] != "s"
    )
    return not_counted and bool(_SOUNDS_LIKE.get(text, set()) & given)
