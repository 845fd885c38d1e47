"""The file of the persona real_users: a pool of real messages, and the style that they show."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random
from statistics import quantiles
from typing import Any

import yaml

from anek.features.writing import title
from anek.logs.privacy.vocabulary import is_a_typo, plain, vocabulary

PERSONA_NAME = "real_users"
_MOST_MESSAGES = 2000
_MOST_BYTES = 500_000
_SHORTHAND = {
    "you": ("u",),
    "your": ("ur", "yr"),
    "are": ("r",),
    "please": ("pls", "plz", "plse"),
    "thanks": ("thx", "tnx", "ty"),
    "because": ("bc", "coz", "cuz", "bcoz"),
    "about": ("abt",),
    "what": ("wat", "wht"),
    "want to": ("wanna",),
    "account": ("acct", "acc"),
    "message": ("msg",),
    "information": ("info",),
    "I'm": ("im",),
    "don't": ("dont",),
    "can't": ("cant",),
    "didn't": ("didnt",),
}
_HEADER = """\
# Real users' own words, from {source}.
# Personal data was replaced, but read the messages before you commit them.
# Move this file to your personas folder, and @persona:real_users works.
# With no model, a line is matched by the names under "pool". Set trust_labels if they are right.
"""


def persona_text(
    topics: Mapping[str, Sequence[str]], source: str, *, trust_labels: bool, seed: int
) -> str:
    """`topics` holds every request, repeats included, so that the pool mirrors the traffic."""
    everything = [(name, text) for name, texts in topics.items() for text in texts]
    drawn = Random(seed).sample(everything, min(len(everything), _MOST_MESSAGES))
    pool: dict[str, list[str]] = {name: [] for name in topics}
    room = _MOST_BYTES
    for name, text in drawn:
        if (room := room - len(text.encode()) - 10) > 0:
            pool[name].append(text)
    texts = list(dict.fromkeys(text for _, text in drawn))
    persona = {
        "name": PERSONA_NAME,
        "description": "The people who really write to this agent.",
        "in_all_personas": False,
        "trust_labels": trust_labels,
        **_style(texts),
        "sample_phrases": [text for text in texts if len(text) < 300][:12],
        "pool": {name: own for name, own in pool.items() if own},
    }
    body = yaml.safe_dump(persona, allow_unicode=True, sort_keys=False, width=10_000)
    return _HEADER.format(source=title(source)) + body


def _style(texts: Sequence[str]) -> dict[str, Any]:
    """Traits for a model, and rules for a run without one."""
    lengths = [len(text.split()) for text in texts]
    short, usual, long = map(round, quantiles(lengths * 2, n=4, method="inclusive"))
    lower = sum(text.islower() for text in texts) / len(texts)
    unended = sum(text[-1] not in ".?!。？！" for text in texts) / len(texts)
    words = Counter(word for text in texts for word in re.findall(r"[a-z']+", plain(text)))
    language = vocabulary().language(word for word, _ in words.most_common(100))
    typos = sum(is_a_typo(word, language) for word in words.elements()) / (words.total() or 1)
    swaps = {
        full: typed
        for full, forms in _SHORTHAND.items()
        if (typed := [form for form in forms if words[form] > 1])
    }
    shortened = sum(words[form] for typed in swaps.values() for form in typed)
    swap_rate = shortened / max(1, shortened + sum(words[full.lower()] for full in swaps))
    traits = [
        f"Messages have about {usual} words, and half of them {short} to {long}.",
        f"{lower:.0%} of messages are all in lower case.",
        f"{unended:.0%} of messages end with no full stop or question mark.",
        f"About {max(1, round(100 * typos))} in 100 words are mistyped.",
    ]
    if swaps:
        forms = ", ".join(form for typed in swaps.values() for form in typed)
        traits.append(f"Uses shorthand {swap_rate:.0%} of the time: {forms}.")
    rules = {
        "casing": "lower" if lower > 0.5 else "as_written",
        "punctuation": "sparse" if unended > 0.5 else "as_written",
        "typos": f"{max(100 * typos, 0.5):.1f}%",
    }
    swapping = {"swaps": swaps, "swap_rate": f"{swap_rate:.0%}"} if swaps else {}
    return {"traits": traits, "rules": rules | swapping}
