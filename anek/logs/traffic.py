"""The requests that a log holds: its users' messages, scrubbed, less greetings and answers."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from anek.errors import Problem, Refused, counted, shorten
from anek.inputs.text import shown
from anek.logs.privacy.scrubber import LogScrubber
from anek.logs.reading import ColumnFlags, Log, LoggedChat, LoggedTurn, read_log
from anek.logs.requests import LoggedRequest, requests_in
from anek.records import ToolCall
from anek.secrets import Secrets

_LONGEST_MESSAGE = 2000
# Scrubbing takes most of the time in a log of long replies, and drafts need only this much.
_LONGEST_REPLY = 600
_MOST_WITH_FOLLOW_UPS = 1000
# An odd space or an unseen character inside a value would hide it from the scrubber.
_ODD_SPACE = re.compile("[\u00a0\u2009\u202f]")
_UNSEEN = re.compile("[\0\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_ROLE_FLAGS = (
    "Say which roles mean what, with --user-role or --agent-role. "
    "If every row is a user's, give --role-column none."
)
_TEXT_FLAG = "Name the column that holds the messages, with --text-column."
_SHAPES = "docs/logs.md lists the shapes that anek reads."
_ASKS_THE_NAME = re.compile(r"(?i)\b(?:your (?:\w+ )?name|who am i (?:speak|talk|chatt)ing)\b")
_NO_INTENT = re.compile(
    r"(?i).*(?:fall_?back|out.?of.?scope|no.?nodes|no.?match|not.?understood).*"
    r"|oos|none|null|unknown|other|default|unmatched|n/?a|-"
)


@dataclass
class Traffic:
    """Nothing in it holds a log's personal data."""

    source: str
    requests: list[LoggedRequest]
    tools: Counter[str]
    """How often each was called."""
    notes: list[str]
    is_made_up: Callable[[str], bool]
    rows: int
    bad_rows: int
    other_messages: int
    is_sample: bool


def read_traffic(
    paths: Sequence[Path],
    flags: ColumnFlags,
    secrets: Secrets,
    *,
    sample: int,
    seed: int,
    on_bytes: Callable[[int], None] = lambda count: None,
) -> Traffic:
    log = read_log(paths, flags, sample=sample, seed=seed, on_bytes=on_bytes)
    turns = [turn for chat in log.chats for turn in chat.turns]
    found = [request for chat in log.chats for request in requests_in(chat)]
    chosen = found
    if len(found) > sample:
        chosen = [found[at] for at in sorted(Random(seed).sample(range(len(found)), sample))]
    longer = [each for each in chosen if each.follow_ups]
    for each in Random(seed).sample(longer, max(0, len(longer) - _MOST_WITH_FOLLOW_UPS)):
        each.follow_ups = []

    def cut(text: str, longest: int = _LONGEST_MESSAGE) -> str:
        seen = _UNSEEN.sub("", _ODD_SPACE.sub(" ", text[: longest + _LONGEST_MESSAGE]))
        return _cut_at_a_word(secrets.scrub(seen.strip()), longest)

    kept = [turn for each in chosen for turn in (each.turn, *each.follow_ups)]
    for turn in kept:
        turn.text = cut(turn.text)
        turn.replies = [cut(reply, _LONGEST_REPLY) for reply in turn.replies[-3:]]
    told = [cut(text) for chat in log.chats for text in _introductions(chat)]
    texts = [text for turn in kept for text in (turn.text, *turn.replies)]
    scrubber = LogScrubber(dict.fromkeys([*texts, *told]))

    def scrubbed(turn: LoggedTurn) -> LoggedTurn:
        known = turn.intent and not _NO_INTENT.fullmatch(turn.intent)
        return replace(
            turn,
            path=scrubber.scrub_path(turn.path),
            text=scrubber.scrub(turn.text),
            intent=scrubber.scrub_label(shorten(turn.intent or "", 100)) if known else None,
            after="",
            replies=[*map(scrubber.scrub, turn.replies)],
            calls=[ToolCall(name=scrubber.scrub_label(call.name)) for call in turn.calls],
        )

    source = shorten(scrubber.scrub_path(", ".join(map(shown, paths[:50]))), 200)
    problems = [
        replace(
            each, message=scrubber.scrub(each.message), path=scrubber.scrub_path(str(each.path))
        )
        for each in log.problems
    ]
    if not found:
        message = "holds no request of a user"
        advice = _ROLE_FLAGS if log.has_unknown_roles else _TEXT_FLAG if log.columns else _SHAPES
        raise Refused(*problems[:3], Problem(message, advice, source))
    return Traffic(
        source,
        [LoggedRequest(scrubbed(each.turn), [*map(scrubbed, each.follow_ups)]) for each in chosen],
        Counter(scrubber.scrub_label(call.name) for turn in turns for call in turn.calls),
        _notes(log, problems, len(chosen) / len(found), seed),
        scrubber.holds_a_stand_in,
        log.rows,
        log.bad_rows,
        sum(bool(turn.text) for turn in turns) - len(found),
        log.sampled_share < 1 or len(chosen) < len(found),
    )


def _introductions(chat: LoggedChat) -> Iterator[str]:
    """Where a chat gives its user's name away, though that is no request and is never shown."""
    yield from (f"my name is {name}" for name in chat.people)
    for turn in chat.turns[:3]:
        is_the_answer = len(turn.text.split()) < 4 and _ASKS_THE_NAME.search(turn.after)
        yield "my name is " * bool(is_the_answer) + turn.text[:200]


def _cut_at_a_word(text: str, longest: int) -> str:
    """So that no half of a value is left, which would not be recognised."""
    if len(text) <= longest:
        return text
    return re.sub(r"(?<![!-~])[!-~]{0,200}[\d ().-]{0,40}$", "", text[:longest]) + "…"


def _notes(log: Log, problems: Sequence[Problem], kept_share: float, seed: int) -> list[str]:
    notes = []
    if (share := log.sampled_share * kept_share) < 1:
        notes.append(
            f"This is a random sample of {100 * share:.3g}% of the requests in "
            f"{counted(log.rows, 'row')}, with seed {seed}. --sample and --seed change it."
        )
    if log.bad_rows:
        notes.append(f"{counted(log.bad_rows, 'row')} could not be read, and went uncounted.")
        notes += map(str, problems[:10])
    if log.has_unknown_roles:
        notes.append(_ROLE_FLAGS)
    return notes
