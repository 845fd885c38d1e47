"""Tells common English words from names and codes, and English lines from other languages."""

import re
from collections.abc import Container, Sequence
from functools import cache, lru_cache
from pathlib import Path

from anek.voice.tokens import LineToken, folded, tokenise

_ENDINGS = ("s", "es", "d", "ed", "ing", "ly", "'s")
# Small words of other languages in the Latin script, none of them common in English.
_FOREIGN_WORD = re.compile(
    r".*[^\x00-\x7f’].*|el|la|los|las|mi|mis|es|un|una|que|por|para|con|del|de|y|hola|gracias"
    r"|quiero|necesito|si|je|le|les|une|est|et|pas|pour|mon|ma|oui|merci|bonjour|ich|mein\w*|ist"
    r"|nicht|und|der|das|ein\w?|bitte|danke|ja|nein|eu|meu|minha|uma|nao|obrigad[oa]|il|di|che|non"
    r"|mio|mia|grazie|ik|mijn|het|een|niet|jag|jeg|ikke|inte|nie|jest|bir|saya|tidak|ang|ako"
    r"|hai|kya|ka|ki|ke|ko|mer[aei]|mujhe|nahi|kaise|kab|chahiye"
)


@cache
def word_list(name: str) -> frozenset[str]:
    lines = Path(__file__).with_name(f"{name}.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


@lru_cache(maxsize=20_000)
def is_everyday(word: str) -> bool:
    """Whether it is a common English word, and so neither a name nor a code."""
    known = word_list("everyday_words")
    return all(
        part in known
        or any(
            part.endswith(ending) and (stem := part[: -len(ending)]) and {stem, f"{stem}e"} & known
            for ending in _ENDINGS
            if len(part) > len(ending) + 2
        )
        for part in folded(word).split("-")
    )


def is_shouted(tokens: Sequence[LineToken]) -> bool:
    """A line that is all capitals, where capitals do not mark a code or a name."""
    words = [token.text for token in tokens if token.text.isalpha()]
    return all(map(str.isupper, words)) and sum(map(is_everyday, words)) > 1


def has_foreign_word(text: str) -> bool:
    return any(map(_FOREIGN_WORD.fullmatch, _words(text)))


@lru_cache(maxsize=256)  # Each persona asks of the same lines.
def is_english(line: str) -> bool:
    """Unknown words alone prove nothing: they may be names, typos or terms of a trade."""
    words = _words(line)
    english = sum(map(is_everyday, words))
    if any(map(_FOREIGN_WORD.fullmatch, words)):
        return 2 * english > len(words)
    return english > 0 or len(words) < 4


def is_all_unknown(line: str, known: Container[str]) -> bool:
    """Several words, and not one of them English or `known`, as in "Passwort vergessen"."""
    words = _words(line)
    return len(words) > 1 and not any(word in known or is_everyday(word) for word in words)


@lru_cache(maxsize=64)
def _words(text: str) -> list[str]:
    """Less those that are capitalised inside a sentence, which are names in any language."""
    tokens = tokenise(text)
    return [
        folded(token.text)
        for at, token in enumerate(tokens)
        if token.text[0].isalpha()
        and not (token.is_address or re.search(r"\d", token.text))
        and not (
            token.text.istitle() and len(token.text) > 1 and at and not is_everyday(token.text)
        )
    ]
