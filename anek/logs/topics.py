"""Groups messages by what they ask, and names each group by its own words."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from math import log
from statistics import mean

import numpy as np
import regex
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from anek.logs.embeddings import unit
from anek.logs.likeness import Likeness

MAX_TOPICS = 100
_BLENDED_WITH = 4
_LONGEST_NAME = 45
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]+(?:['’][a-z]+)?")
EMPTY_WORDS = (ENGLISH_STOP_WORDS - {"bill", "call", "back", "top", "name", "interest"}).union(
    """hi hello hey pls plz ok want need know like does did thanks im ur just got tell
    help
    """.split()  # noqa: SIM905
)


def group_messages(likeness: Likeness, chosen: Sequence[int]) -> list[list[int]]:
    """Ward's clustering of the chosen messages. Each is in exactly one group."""
    if len(chosen) < 2:
        return [list(chosen)] if chosen else []
    nearest, alike, _ = likeness.neighbourhood
    # Drawn toward its close neighbours, a message loses what is only its own way of putting it.
    weights = alike[chosen, :_BLENDED_WITH, None] ** 2 * 2
    neighbours = likeness.vectors[nearest[chosen, :_BLENDED_WITH]]
    blended = unit(likeness.vectors[chosen] + (weights * neighbours).sum(axis=1))
    tree = ward(blended)
    most = min(MAX_TOPICS, round(1.8 * len(chosen) ** 0.5))
    # Joins that cost this little are of messages that ask the same, however few groups result.
    numbers = min(
        fcluster(tree, most, "maxclust"), fcluster(tree, 0.9, "distance"), key=lambda c: c.max()
    )
    groups = defaultdict(list)
    for message, number in zip(chosen, numbers, strict=True):
        groups[number].append(message)
    return list(groups.values())


def most_typical(likeness: Likeness, group: Sequence[int]) -> list[int]:
    """The group's messages, those nearest its centre first."""
    vectors = likeness.vectors[group]
    return [group[at] for at in np.argsort(-(vectors @ vectors.mean(axis=0)), kind="stable")]


def name_groups(groups: Sequence[Sequence[str]], is_made_up: Callable[[str], bool]) -> list[str]:
    """By the words that are common in a group and rare in the others: a short message that holds
    them, or else the words themselves. Each group has its most typical messages first."""
    counts = [Counter(word for text in texts for word in _words(text)) for texts in groups]
    spread = Counter(word for own in counts for word in own)
    names = []
    for own, texts in zip(counts, groups, strict=True):
        least = min(max(2, len(texts) / 8), max(own.values(), default=0))
        scores = {
            word: count * log(1 + len(groups) / spread[word])
            for word, count in own.items()
            if count >= least
            and not (word in EMPTY_WORDS or re.search("['’]", word) or is_made_up(word))
        }
        best = sorted(scores, key=lambda word: -scores[word])[:3]
        name = ", ".join(
            best if len("".join(best).encode()) < _LONGEST_NAME else best[:1]
        ) or " ".join(texts[0].split()[:6])
        # Words that few of its messages hold would promise a topic where there is none.
        if len(texts) > 4 and sum(own[word] for word in best) < len(texts) / 4:
            name = f"various, such as {name}"
        elif titles := [t for t in texts[:10] if _is_a_title(t, best) and not is_made_up(t)]:
            usual = {text: mean(own[word] for word in _words(text)) for text in titles}
            name = max(usual, key=usual.__getitem__).rstrip(".?! ")
        names.append(name)
    return names


def _words(text: str) -> list[str]:
    """Each once, and none from inside an id or an address."""
    return list(dict.fromkeys(_WORD.findall(re.sub(r"\S*[\d@_]\S*", " ", text[:400].lower()))))


def _is_a_title(text: str, keywords: Sequence[str]) -> bool:
    is_plain = len(text) <= _LONGEST_NAME and re.fullmatch(r"[\w'’-]+ [\w '’-]+[.?! ]*", text)
    return bool(is_plain and keywords and keywords[0] in _words(text))
