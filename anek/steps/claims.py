"""Reads a check in the present or past tense as the same check with "should"."""

from collections.abc import Iterator

from anek.steps.phrase import Words

_HELPERS = {
    **dict.fromkeys(("do", "does", "did"), ()),
    **dict.fromkeys(("is", "are", "am", "was", "were"), ("be",)),
    "has": ("have",),
}
_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ied", "y"))
_ADVERBS = ("never", "only", "first", "politely")
_NEGATIONS = (("not",), ("never",))


def with_should(words: Words) -> Iterator[Words]:
    """Each way to read it, as `the bot should call` for `the bot calls`. Most are no step."""
    if "should" in words or "must" in words:
        if words[0] in ("should", "must", "it"):
            yield ("the", "agent", *words[words[0] == "it" :])
        return
    for at, word in enumerate(words[1:], 1):
        before, after = words[:at], words[at + 1 :]
        if word in _HELPERS:
            negation = after[:1] if after[:1] in _NEGATIONS else ()
            yield (*before, "should", *negation, *_HELPERS[word], *after[len(negation) :])
            continue
        subject, adverb = (before[:-1], before[-1:]) if before[-1] in _ADVERBS else (before, ())
        stems = [word.removesuffix(end) + new for end, new in _ENDINGS if word.endswith(end)]
        for stem in stems + [word] * (subject in (("i",), ("they",))):
            yield (*subject, "should", *adverb, stem, *after)
