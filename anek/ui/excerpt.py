"""One scenario of a long feature file, so that checking it while it is typed is quick."""

from typing import NamedTuple

from anek.features.keywords import keywords_of
from anek.ui.outline import FENCES, language_of

_STARTS = ("rule", "scenario", "scenarioOutline")


class Excerpt(NamedTuple):
    text: str
    """The scenario and all that it inherits, each on its own line of the file."""
    first: int
    last: int


def scenario_around(text: str, line: int) -> Excerpt:
    """The whole file, where that line is shared by several scenarios, as a background is."""
    lines, keywords = text.split("\n"), keywords_of(language_of(text))
    parts: list[tuple[str, int]] = [("feature", 0)]
    in_doc_string, tags_at = False, None
    for at, written in enumerate(map(str.strip, lines)):
        in_doc_string ^= written.startswith(FENCES)
        if in_doc_string or written[:1] in ("", "#"):
            continue
        if written[0] == "@":
            tags_at = at if tags_at is None else tags_at
            continue
        if (opening := keywords.opening(written)) and opening.role in _STARTS:
            parts.append((opening.role, at if tags_at is None else tags_at))
        tags_at = None
    ends = [*(start for _, start in parts[1:]), len(lines)]
    spans = [(role, range(start, end)) for (role, start), end in zip(parts, ends, strict=True)]
    *above, (role, own) = [each for each in spans if each[1].start < line] or spans[:1]
    if role in ("feature", "rule"):
        return Excerpt(text, 1, len(lines))
    rules = [span for role, span in above if role == "rule"]
    kept = {*above[0][1], *(rules[-1] if rules else ()), *own}
    shown = (written if at in kept else "" for at, written in enumerate(lines[: own.stop]))
    return Excerpt("\n".join(shown), own.start + 1, own.stop)
