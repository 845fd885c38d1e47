"""What of a reply a check reads, and what it must admit that nobody could read."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Literal
from urllib.parse import unquote

from anek.errors import Unmeasured
from anek.inputs.normalising import is_blank, letters_of
from anek.records import (
    CardPart,
    ChoicePart,
    ErrorPart,
    HandoffPart,
    LinkPart,
    Message,
    ReplyContent,
    TextPart,
    ThoughtPart,
    Turn,
    UnreadPart,
)
from anek.steps.finding import find
from anek.steps.values import as_shown, decoded, nested, texts_in

Sought = Literal["text", "tools"]


def seen_texts(turn: Turn) -> Iterator[tuple[str, str]]:
    """All that a user may be shown, each with where it stands. Negative checks read these."""
    yield "", turn.reply
    if not isinstance(data := decoded(turn.reply), str):
        yield "", "\n".join(texts_in(data))
    for part in (part for message in turn.messages for part in message.parts):
        if isinstance(part, ChoicePart):
            yield " on a button", part.text
        elif isinstance(part, LinkPart):
            yield " in a link", part.text
            yield " in a link", part.url
            yield " in a link", unquote(part.url)
        elif isinstance(part, ThoughtPart) and part.inline:
            yield " in a thought that the user may be shown", part.text
            yield " around a thought", part.marks
        elif isinstance(part, HandoffPart):
            yield " in the hand-off", part.text
        elif isinstance(part, ErrorPart):
            yield " in the error", part.text


def is_shown(message: Message) -> bool:
    """Whether the user sees anything of it."""
    return any(
        isinstance(part, ChoicePart | LinkPart | HandoffPart)
        or (isinstance(part, TextPart | CardPart) and not is_blank(part.text))
        for part in message.parts
    )


def error_text(replies: Iterable[ReplyContent]) -> str:
    parts = (part for reply in replies for part in reply.parts(ErrorPart))
    return "; ".join(dict.fromkeys(part.text or "no reason given" for part in parts))


def require_all_read(
    replies: Iterable[ReplyContent],
    sought: Sought,
    holding: Iterable[str] | Callable[[str], object] | None = None,
) -> None:
    """Raises Unmeasured if an unread piece could hold what a check did not find.

    `holding` is the texts that were sought, or a test of a text. Without it, any piece could. So
    could one whose data was never seen, such as what a socket may have sent after a silence.
    """
    parts = [part for reply in replies for part in reply.parts(UnreadPart)]
    parts = [part for part in parts if part.may_hold in (sought, "anything")]
    parts = [part for part in parts if holding is not None or not part.aside]
    suspects = [part for part in parts if part.data is None or holding is None]
    if parts and not suspects and holding is not None:
        holds = holding if callable(holding) else partial(_has_one_of, list(holding), sought)
        suspects = [part for part in parts if any(map(holds, _texts_of([part])))]
        suspects = suspects or (parts if any(map(holds, _texts_of(parts))) else [])
    for part in suspects:
        what = "a tool call" if sought == "tools" else "what this step looks for"
        piece = f"a piece of the reply at {part.where}" if part.where else "a piece of the reply"
        data = "" if part.data is None else f": {as_shown(part.data)}"
        message = f"{piece} was not read, and could hold {what}{data}. {part.hint}"
        raise Unmeasured("setup", message.strip(" ."))


def require_whole(replies: Iterable[ReplyContent]) -> None:
    """Raises Unmeasured if a reply may have gone on after anek stopped reading."""
    require_all_read(replies, "text", holding=[])


def _texts_of(parts: list[UnreadPart]) -> Iterator[str]:
    """Each key and value, then the values under each path joined, as a stream's pieces would be."""
    by_path: dict[tuple[str, ...], list[str]] = {}
    for keys, value in nested([part.data for part in parts]):
        yield from keys[-1:]
        if not isinstance(value, dict | list):
            by_path.setdefault(keys, []).extend(texts_in(value))
    for texts in by_path.values():
        yield from texts
        yield from ("".join(texts), " ".join(texts)) if texts[1:] else ()


def _has_one_of(wanted: list[str], sought: Sought, text: str) -> bool:
    if sought == "tools":
        return any(letters_of(name) in letters_of(text) for name in wanted)
    return any(find(text, each, hard=True) for each in wanted)
