"""The words of a line, with its opening and its closing told from the request between them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from anek.voice.tokens import LineToken, folded, tokenise

_GREETING = r"hi|hey+|hello|yo|hola|buenas|ok|okay|um+|uh+"
_PLEASE = r"please|pls|plz|kindly|por favor"
_TAG = r"please|pls|plz|por favor|thx|ty|lol|tbh|fr|ngl"
_THANKS = r"thanks|thank you|(?:muchas )?gracias"
# These are courtesies only as a whole clause: "sorry" is none in "I am sorry to say".
_COURTESY = re.compile(
    rf"{_GREETING}|{_PLEASE}|{_TAG}|{_THANKS}|with (?:\w+ )?(?:thanks|regards)"
    r"|(?:hi|hey|hello) (?:there|team|all)|dear \w+(?: or \w+)?"
    r"|good (?:morning|day|afternoon|evening)|buen[oa]s \w+|sorry|excuse me|pardon me|disculpe"
    r"|(?:many thanks|thanks|thank you)(?: (?:very|so) much| a lot| kindly| in advance)?"
    r"(?: for your (?:kind )?(?:help|time|assistance))?|(?:kind |best |warm )?regards|cheers"
    r"|greetings|much obliged|much appreciated|yours (?:sincerely|faithfully)"
)
_ENDS_A_CLAUSE = re.compile(r"[,.;:!?\n—]")
_TELLING = re.compile(r"\w{4,}|.*\d.*")
_CONDITION = re.compile(r"if|unless|provided|providing|only|except|(?:al)?though|until|once")
_LEANS_BACK = re.compile(rf"and|but|or|so|as|yet|because|which|{_CONDITION.pattern}")

_Clause = Sequence[str]


@dataclass(frozen=True)
class LineWords:
    line: str
    words: Sequence[LineToken]
    """Those of the request: the opening and the closing have been taken off."""

    @classmethod
    def of(cls, line: str) -> "LineWords":
        return cls(line, [token for token in tokenise(line) if re.search(r"\w", token.text)])

    @cached_property
    def keys(self) -> list[str]:
        """The words as they are compared: with no capitals and no apostrophes."""
        return [folded(word.text).replace("'", "") for word in self.words]

    @property
    def before(self) -> str:
        return self.line[: self.words[0].start]

    @property
    def after(self) -> str:
        return self.line[self.words[-1].end :]

    @property
    def opening(self) -> str:
        return self.before.strip() if re.search(r"\w", self.before) else ""

    @property
    def closing(self) -> str:
        return self.after.lstrip(" \n,.;:!?—-").rstrip() if re.search(r"\w", self.after) else ""

    def text(self, places: range) -> str:
        if not places:
            return ""
        return self.line[self.words[places.start].start : self.words[places[-1]].end]

    def around(self, places: range) -> str:
        """All between the words on either side of those places. An empty range gives a gap."""
        words = self.words
        start = words[places.start - 1].end if places.start else words[0].start
        return self.line[
            start : words[places.stop].start if places.stop < len(words) else words[-1].end
        ]

    def less_courtesies(self) -> "LineWords":
        rest = self._less_clauses(lambda clause, _: bool(_COURTESY.fullmatch(" ".join(clause))))
        return rest._less_words(_GREETING, _TAG)

    def less_please(self) -> "LineWords":
        """Apart from the other courtesies, since "kindly" fits only in front of some sentences."""
        return self._less_words(first=_PLEASE)

    def less_thanks(self) -> "LineWords":
        """Apart too, since it may end a longer phrase, as in "I want to say thanks"."""
        return self._less_words(last=_THANKS)

    def less_clauses_not_in(self, plain: "LineWords") -> "LineWords":
        """Less the clauses at either end that a persona added to the plain line."""
        telling = set(filter(_TELLING.fullmatch, plain.keys))

        def is_added(clause: _Clause, others: Sequence[str]) -> bool:
            holds_the_rest = len(others) >= len(plain.keys) and telling & {*others}
            is_idle = telling & {*clause} <= {*others} and not any(
                map(_CONDITION.fullmatch, clause)
            )
            return bool(holds_the_rest) and is_idle

        return self._less_clauses(is_added)

    def _less_words(self, first: str = "", last: str = "") -> "LineWords":
        start, stop, keys = 0, len(self.keys), self.keys
        for size in (2, 1, 1):
            if stop - start > size and re.fullmatch(first, " ".join(keys[start : start + size])):
                start += size
            if stop - start > size and re.fullmatch(last, " ".join(keys[stop - size : stop])):
                stop -= size
        return LineWords(self.line, self.words[start:stop])

    def _less_clauses(self, is_spare: Callable[[_Clause, Sequence[str]], bool]) -> "LineWords":
        """`is_spare` gets a clause at one end, and the other words. One clause always stays."""
        keys, size = self.keys, len(self.keys)
        breaks = [
            at
            for at in range(1, size)
            if _ENDS_A_CLAUSE.search(self.around(range(at, at)))
            and not _LEANS_BACK.fullmatch(keys[at])
        ]
        start, stop = 0, size
        while breaks:
            if is_spare(keys[start : breaks[0]], keys[breaks[0] : stop]):
                start = breaks.pop(0)
            elif is_spare(keys[breaks[-1] : stop], keys[start : breaks[-1]]):
                stop = breaks.pop()
            else:
                break
        return LineWords(self.line, self.words[start:stop])
