"""Tells a model's <think> blocks from the text around them."""

import re

from anek.records import Part, TextPart, ThoughtPart

_THINK_TAG = re.compile(r"<(/?)(?:think|thinking|thought|reasoning)>", re.IGNORECASE)


class InlineThoughts:
    """Takes <think> blocks out of a reply's texts. A block may stay open across a tool call."""

    def __init__(self) -> None:
        self._is_open = False
        self._has_seen_a_tag = False

    def split(self, text: str) -> list[Part]:
        said: list[str] = []
        thoughts: list[str] = []
        tags = list(_THINK_TAG.finditer(text)) if "<" in text else []
        last_close = max((tag.start() for tag in tags if tag[1]), default=-1)
        at = 0
        for tag in tags:
            before, closes = text[at : tag.start()], bool(tag[1])
            # Some chat templates write the opening tag themselves, so only the closing one comes.
            if closes and (self._is_open or not self._has_seen_a_tag):
                thoughts.append(before)
            elif closes or self._is_open or (tag.start() > last_close and before.strip()):
                self._has_seen_a_tag = True
                continue  # The text only mentions the tag.
            else:
                said.append(before)
            self._is_open, self._has_seen_a_tag, at = not closes, True, tag.end()
        (thoughts if self._is_open else said).append(text[at:])
        shown = "".join(said).strip() if thoughts else text
        return [
            *(ThoughtPart(text=one.strip(), inline=True) for one in thoughts if one.strip()),
            *([TextPart(text=shown)] if shown.strip() else []),
        ]
