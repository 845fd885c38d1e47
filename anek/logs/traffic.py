"""The requests that a log holds: its users' messages, scrubbed, less greetings and answers."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

from anek.errors import Problem, Refused, counted, shorten
from anek.inputs.text import shown
from anek.logs.privacy.scrubber import LogScrubber
from anek.logs.reading import ColumnFlags, Log, LoggedTurn, read_log
from anek.records import ToolCall
from anek.secrets import Secrets

_LONGEST_MESSAGE = 2000
_FOLLOW_UPS_KEPT = 8
# An odd space or an unseen character inside a value would hide it from the scrubber.
_PLAIN_SPACES = str.maketrans("\u00a0\u2009\u202f", "   ", "\0\u00ad\u200b\u2060\ufeff")
_SMALL_TALK = frozenset(
    """hi hii hiii hello helo hey heyy yo there good morning afternoon evening night
    bye goodbye yes yeah yep yup ya y no nope nah n ok okay okey k kk sure fine
    alright right correct exactly great cool nice perfect awesome thanks thank thx
    ty tq you u very much so a lot please pls plz that thats s it is all hmm hm oh
    ah lol got sounds go ahead confirm done sir mam madam bot and for your again
    have day absolutely of course hola gracias si sí vale adiós buenas buenos días
    oui non merci bonjour salut ja nein danke hallo bitte sim não obrigado obrigada
    olá ciao grazie haan nahi namaste はい いいえ ありがとう こんにちは 是 好 好的 谢谢 你好
    да нет спасибо
    привет نعم لا شكرا
    """.split()  # noqa: SIM905
)
_GIVING_DETAILS = frozenset(
    """my the its i m am here this order number no id email mail address phone mobile
    account user code zip name reference booking reservation ticket
    """.split()  # noqa: SIM905
)
_WORD = re.compile(r"[^\W\d_]+")
_VALUE = re.compile(r"\S*[\d@]\S*")
_OPEN_QUESTION = re.compile(
    r"(?i)anything else|(?:how|what) (?:else )?(?:can|may) (?:i|we)|further|other question"
    r"|help you with|assist you|rephrase"
)
_ASKS_THE_USER = re.compile(
    r"(?i)[?？]|\bplease (?:\w+ )?(?:provide|enter|share|give|send|tell|confirm|type|choose)"
)
_ASKS_ANEW = re.compile(
    r"(?i)[?？¿]|\b(?:also|another|instead|actually|by the way|btw)\b"
    r"|^\W*(?:what|where|when|why|how|can|could|do you|does|is there|i (?:want|need) to)\b"
)
_NO_INTENT = re.compile(
    r"(?i).*(?:fall_?back|out.?of.?scope|no.?nodes|no.?match|not.?understood).*"
    r"|oos|none|null|unknown|other|default|unmatched|n/?a|-"
)


@dataclass(slots=True)
class LoggedRequest:
    turn: LoggedTurn
    follow_ups: list[LoggedTurn] = field(default_factory=list)
    """The user's answers that carry the same request on."""

    @property
    def text(self) -> str:
        return self.turn.text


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


def asks_something(text: str) -> bool:
    """False for small talk, and for a value such as an order number, alone or introduced."""
    bare = _VALUE.sub(" ", text.lower())
    words = set(_WORD.findall(bare)) - _SMALL_TALK
    if bare != text.lower() and "?" not in text:
        words -= _GIVING_DETAILS
    return bool(words) and not re.match(r"/\w|(?i:my name is)(?: \w+){1,3}\W*$", text)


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
    source = shorten(", ".join(map(shown, paths)), 200)
    turns = [turn for chat in log.chats for turn in chat.turns]
    found = [request for chat in log.chats for request in _requests_in(chat.turns)]
    chosen = found
    if len(found) > sample:
        chosen = [found[at] for at in sorted(Random(seed).sample(range(len(found)), sample))]
    kept = [turn for each in chosen for turn in (each.turn, *each.follow_ups)]

    def cut(text: str) -> str:
        # At a space, so that no half of a value is left, which would not be recognised.
        hidden = secrets.scrub(text[: 2 * _LONGEST_MESSAGE].translate(_PLAIN_SPACES).strip())
        return hidden if len(hidden) <= _LONGEST_MESSAGE else _cut_at_a_word(hidden)

    texts = {text: cut(text) for turn in kept for text in (turn.text, *turn.replies[-3:])}
    scrubber = LogScrubber(list(texts.values()))

    def scrubbed(turn: LoggedTurn) -> LoggedTurn:
        known = turn.intent and not _NO_INTENT.fullmatch(turn.intent)
        return replace(
            turn,
            text=scrubber.scrub(texts[turn.text]),
            intent=scrubber.scrub_label(shorten(turn.intent or "", 100)) if known else None,
            after="",
            replies=[scrubber.scrub(texts[reply]) for reply in turn.replies[-3:]],
            calls=[ToolCall(name=scrubber.scrub_label(call.name)) for call in turn.calls],
        )

    problems = [replace(each, message=scrubber.scrub(each.message)) for each in log.problems]
    if not found:
        message = "holds no request of a user"
        raise Refused(*problems[:3], Problem(message, log.advice, source))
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


def _cut_at_a_word(text: str) -> str:
    return re.sub(r"[!-~]{0,200}(?:[\d ().-]{0,40})$", "", text[:_LONGEST_MESSAGE]) + "…"


def _requests_in(turns: Sequence[LoggedTurn]) -> list[LoggedRequest]:
    requests: list[LoggedRequest] = []
    for turn in turns:
        is_answer = (
            requests
            and _ASKS_THE_USER.search(turn.after)
            and not _OPEN_QUESTION.search(turn.after[-200:])
            and not _ASKS_ANEW.search(turn.text)
        )
        if not is_answer and asks_something(turn.text[:_LONGEST_MESSAGE].strip()):
            requests.append(LoggedRequest(turn))
        elif is_answer and len(requests[-1].follow_ups) < _FOLLOW_UPS_KEPT:
            requests[-1].follow_ups.append(turn)
    return requests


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
    return notes
