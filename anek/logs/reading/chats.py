"""Reads log files into conversations, keeping a seeded sample where there are too many."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

from anek.errors import Problem, Refused
from anek.inputs.text import shown
from anek.logs.reading.columns import HEADER_NAMES, ColumnFlags, Columns
from anek.logs.reading.messages import Fields, Said, UnknownRole, author_in
from anek.logs.reading.pieces import RowContent, seconds
from anek.logs.reading.rows import SUFFIXES, BadRow, read_rows
from anek.logs.reading.sampling import ChatSample, Placed
from anek.logs.reading.shapes import MISSHAPEN, is_flat, known_shape, unwrapped
from anek.logs.reading.speakers import field_key
from anek.logs.reading.traces import turns_of_trace
from anek.logs.reading.transcripts import speaker_pattern, transcript_rows
from anek.records import ToolCall

_BAD_ROWS_KEPT = 20
_NOT_UTF8 = re.compile("[\ud800-\udfff]")
_UNKNOWN_SHAPE = "the row has a shape that anek does not read"


@dataclass(slots=True)
class LoggedTurn:
    """A user's message, with all that the agent then did. An agent's greeting has no `text`."""

    path: str
    line: int
    text: str
    intent: str | None = None
    after: str = ""
    """What the agent said last before it."""
    replies: list[str] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)


@dataclass(slots=True)
class LoggedChat:
    turns: list[LoggedTurn]
    line: int
    fields: Fields
    """The row's other fields, where one row is the whole conversation."""
    intent: str | None = None
    """Of the whole conversation."""
    people: Collection[str] = ()
    """What the log calls its users."""


@dataclass
class Log:
    chats: list[LoggedChat] = field(default_factory=list)
    rows: int = 0
    sampled_share: float = 1
    bad_rows: int = 0
    problems: list[Problem] = field(default_factory=list)
    """The first of the bad rows."""
    columns: Sequence[str] = ()
    """Of the last file that has flat rows."""
    has_unknown_roles: bool = False


def log_files(paths: Sequence[Path]) -> list[Path]:
    files = []
    for path in paths:
        inside = [path]
        if path.is_dir():
            named = ((file, file.name.lower().removesuffix(".gz")) for file in path.rglob("*"))
            inside = sorted(f for f, name in named if name.endswith(SUFFIXES) and name[0] != ".")
        if not inside:
            raise Refused(Problem("holds no CSV, JSON or text file", path=shown(path)))
        files += inside
    return files


def read_log(
    paths: Sequence[Path],
    flags: ColumnFlags | None = None,
    *,
    sample: int | None = None,
    seed: int = 0,
    on_bytes: Callable[[int], None] = lambda count: None,
) -> Log:
    """`sample` is the most conversations to keep. A bad row is counted, and stops nothing."""
    log, kept = Log(), ChatSample(sample, seed)
    order = 0
    for path in log_files(paths):
        name = shown(path)
        for line, piece in _pieces(path, flags or ColumnFlags(), log, on_bytes):
            order += 1
            kept.add(Placed(order, name, line, piece))
    log.sampled_share = len(kept.units) / (kept.seen or 1)
    chats: dict[Any, list[Placed]] = defaultdict(list)
    for unit, rows in sorted(kept.units.items(), key=lambda each: each[1][0].order):
        chat = next((row.piece.chat for row in rows if row.piece.chat), None)
        if rows[0].piece.trace:
            told = RowContent(turns_of_trace([row.piece for row in rows]), time=rows[0].piece.time)
            rows = [rows[0]._replace(piece=told)]
        chats[str(chat or unit)] += rows
    log.chats = [*map(_chat, _in_order(list(chats.values())))]
    return log


def _pieces(
    path: Path, flags: ColumnFlags, log: Log, on_bytes: Callable[[int], None]
) -> Iterator[tuple[int, RowContent]]:
    def rows() -> Iterator[tuple[int, Any]]:
        for line, value in read_rows(path, HEADER_NAMES | flags.named, on_bytes):
            try:
                for row in unwrapped(value):
                    yield line, row
            except (ValueError, *MISSHAPEN):
                yield line, BadRow(_UNKNOWN_SHAPE)

    source = rows()
    head = list(islice(source, 200))
    columns, speakers = None, flags.speakers
    intent = field_key(flags.intent_column or "intent")
    if speaker := speaker_pattern([row for _, row in head if isinstance(row, str)]):
        source = transcript_rows(chain(head, source), speaker)
        head = list(islice(source, 200))
    for line, row in chain(head, source):
        log.rows += 1
        try:
            if isinstance(row, BadRow):
                raise ValueError(row.why)
            is_named = flags.text_column and isinstance(row, dict)
            pieces = None if is_named else known_shape(row, speakers, intent)
            if pieces is None:
                if not columns:
                    flat = [each for _, each in head if is_flat(each)] or [row]
                    columns = Columns(flat, flags, shown(path))
                    log.columns = columns.present
                pieces = [columns.read(row)]
            if any(_NOT_UTF8.search(said.text) for piece in pieces for said in piece.said):
                raise ValueError('the row is not UTF-8 text: save the file as "CSV UTF-8"')
        except (ValueError, *MISSHAPEN) as error:
            log.bad_rows += 1
            log.has_unknown_roles |= isinstance(error, UnknownRole)
            if len(log.problems) < _BAD_ROWS_KEPT:
                why = str(error) if isinstance(error, ValueError) else _UNKNOWN_SHAPE
                log.problems.append(Problem(why, path=shown(path), line=line))
        else:
            yield from ((line, piece) for piece in pieces)


def _in_order(chats: list[list[Placed]]) -> Iterator[list[Placed]]:
    """By time. Where a log has the newest row first, that holds for rows of one minute too."""
    times = [[seconds(row.piece.time) for row in rows] for rows in chats]
    steps = (pair for own in times for pair in pairwise(t for t in own if t is not None))
    is_newest_first = sum((above > below) - (above < below) for above, below in steps) > 0
    for rows, own in zip(chats, times, strict=True):
        places = [-row.order if is_newest_first else row.order for row in rows]
        timed = zip(own, places, rows, strict=True)
        yield rows if None in own else [row for _, _, row in sorted(timed)]


def _chat(rows: list[Placed]) -> LoggedChat:
    turns: list[LoggedTurn] = []
    has_an_agent = any(said.speaker == "agent" for row in rows for said in row.piece.said)
    for row in rows:
        for at, said in enumerate(row.piece.said):
            # Some logs call the agent "system".
            if said.speaker == "system" and turns and not has_an_agent:
                said = said._replace(speaker="agent")
            if said.speaker == "user":
                after = turns[-1].replies[-1] if turns and turns[-1].replies else ""
                turns.append(LoggedTurn(row.path, row.line, said.text, said.intent, after))
            elif said.speaker != "system":
                turns = turns or [LoggedTurn(row.path, row.line, "")]
                # A trace starts with the agent's line before it, which the last trace has told.
                if at or turns[-1].replies[-1:] != [said.text]:
                    _add(turns[-1], said)
    fields = rows[0].piece.fields or {}
    people = {said.author for row in rows for said in row.piece.said if said.speaker == "user"}
    people = {*people, author_in(fields)} - {""}
    return LoggedChat(turns, rows[0].line, fields, rows[0].piece.intent, sorted(people))


def _add(turn: LoggedTurn, said: Said) -> None:
    if said.speaker == "agent":
        turn.replies += [said.text] if said.text else []
        turn.calls += [ToolCall(name=name, arguments=arguments) for name, arguments in said.calls]
        turn.intent = turn.intent or said.intent
        return
    waiting = (
        call for call in turn.calls if call.result is None and said.tool in (None, call.name)
    )
    if call := next(waiting, None):
        call.result = said.text
    else:
        turn.calls.append(ToolCall(name=str(said.tool or "tool"), result=said.text))
