"""Tells a user's requests from the rest of a chat: courtesy, answers and follow-ups.

A request is a message that could open a chat, since that is how a draft sends it. The words that
tell are mostly English. In other languages, what follows the agent's question is an answer.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import regex

from anek.logs.reading import LoggedChat, LoggedTurn

_LONGEST = 2000
_FOLLOW_UPS_KEPT = 8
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
    привет نعم لا شكرا مرحبا muchas beaucoup vielen dank muito ありがとうございます
    よろしくお願いします です 네 감사합니다 안녕하세요 धन्यवाद नमस्ते हाँ नहीं
    """.split()  # noqa: SIM905
)
_GIVING_DETAILS = frozenset(
    """my the its i m am here this order number no id email mail address phone mobile
    account user code zip name reference booking reservation ticket
    """.split()  # noqa: SIM905
)
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_VALUE = re.compile(r"(?<![!-~])[!-~]*[\d@][!-~]*")
_CLAUSE = re.compile(r"(?:[^.,;!?\n]|[.,](?=\w))+\??")
_COURTESY = re.compile(
    r"(?:(?:ok(?:ay)?|no|yes|oh|well|and|many|i (?:think|guess|really)|i) )*(?:"
    r"(?:thanks?|thx|appreciated?|cheers)(?: (?:you|u|so|very|much|a|lot|ton|again|anyways?"
    r"|it|that|bye|all|your|the|help|assistance|efforts?|time|though))*(?: for(?: \w+){1,7})?"
    r"|(?:that|this|it)(?:'?s|'ll| is| was| will| would| should)?(?: be)? (?:all|it|everything)"
    r"(?: (?:i|i'll|that|need\w*|want\w*|for|now|today|thanks?|you))*"
    r"|(?:that|this|it)(?:'?s| is| was) (?:what|exactly what) i \w+"
    r"|(?:(?:that|this|it)(?:'?s|'ll| is| will| would| should| can)? )?"
    r"(?:(?:sounds?|seems?|looks?|be|really|very|just) )*(?:good|great|fine|nice|perfect|right"
    r"|correct|ok(?:ay)?|wonderful|excellent|helpful|helps|works?|worked|do|makes sense)"
    r"(?: (?:to|for|with) me)?"
    r"|nothing(?: else| more)?(?: for)?(?: now| today)?|not (?:right |just |for )?now|never ?mind"
    r"|(?:i'?m|am) (?:all )?(?:set|good|done|fine)|you(?:'ve| have| are|'re| were)(?: \w+){0,3}"
    r" help(?:ful)?|understand|understood|see|take care|have a \w+ (?:day|one|night))"
)
# What the agent said.
_OPEN_QUESTION = re.compile(
    r"(?i)\b(?:anything|something|what) (?:else|more)\b|\b(?:how|what) (?:can|may) (?:i|we)\b"
    r"|\b(?:further|other|more|additional) (?:help|assistance|questions?|way)\b|help you with\?"
    r"|\bfurther\?|\bbe all\b|\bthat all\b|rephrase|\b(?:did|does|was) th(?:at|is) (?:help|answer)"
)
_ASKS_THE_USER = re.compile(r"(?i)[?？]|^(?:and )?(?:wh(?:at|ere|ich)|how m\w+|(?:would|do) you)\b")
_WANTS_A_VALUE = re.compile(
    r"(?i)\b(?:please|(?:can|could) you) (?:\w+ )?(?:provide|enter|share|give|send|tell|confirm"
    r"|type|choose)|\blet me know (?:wh|how|the|your)"
)
# What the user said next.
_QUESTION = re.compile(
    r"[?？¿]|(?:^|\. )(?:actually |and |also )?"
    r"(?:wh(?:at|ere|en|y)|how|can|could|do you|is there)\b"
)
_WISH = re.compile(r"\b(?:also|please|pls|(?:i|to) (?:want|need)|like to|not|\w+n'?t|keeps)\b")
_THANKS = re.compile(r"(?i)\b(?:thank|thx|appreciate|bye)")
_DETAIL = re.compile(r"\d|[a-z,] [A-Z][A-Za-z]")
_AGREES = re.compile(r"(?i)\W*(?:yes|yeah|yep|sure|correct|no,? (?:i|make|not|actually))\b")
_CARRIES_ON = re.compile(
    r"^\W*(?:i understand|let'?s|in that case)\b|\b(?:instead|proceed|go ahead|try again|others?"
    r"|else|alternatives?|i(?:'d| would)? (?:prefer|rather)|i'?ll take|go with|make (?:it|that))\b"
)
_NEW_MATTER = re.compile(
    r"\b(?:by the way|btw|one more thing|(?:an)?other (?:question|thing))\b"
    r"|(?:^|\. )(?:and )?also\b"
)
_POINTER = re.compile(
    r"\b(?:its?|they|them|their|he|she|him|his|her)\b(?!'s been| (?:possible|has been|seems))"
    r"|\b(?:is|does|was|will|would) th(?:at|is)\b|\b(?:th(?:at|is|ere|ose)|one)(?:[.?]|$)"
)
_INTRODUCED = re.compile(r"\b(?:my|our|an?|your|some|the) \w")
_DEFINITE = re.compile(r"\b(?:the|this|that|these|those|both) (\w{3,})")


@dataclass(slots=True)
class LoggedRequest:
    turn: LoggedTurn
    follow_ups: list[LoggedTurn] = field(default_factory=list)
    """The user's later messages that carry the same request on."""

    @property
    def text(self) -> str:
        return self.turn.text


def requests_in(chat: LoggedChat) -> list[LoggedRequest]:
    requests: list[LoggedRequest] = []
    for turn in chat.turns:
        asks = asks_something(turn.text)
        if not requests:
            opening = replace(turn, intent=turn.intent or chat.intent)
            requests += [LoggedRequest(opening)] if asks else []
        elif asks and _stands_alone(turn, requests[-1]):
            requests.append(LoggedRequest(turn))
        elif (asks or _is_an_answer(turn)) and len(requests[-1].follow_ups) < _FOLLOW_UPS_KEPT:
            requests[-1].follow_ups.append(turn)
    return requests


def asks_something(text: str) -> bool:
    """False for small talk, and for a value such as an order number, alone or introduced."""
    said = _without_courtesy(text)
    bare = _VALUE.sub(" ", said)
    words = set(_WORD.findall(bare)) - _SMALL_TALK
    if bare != said and "?" not in said:
        words -= _GIVING_DETAILS
    return bool(words) and not re.match(r"/\w|my name is(?: \w+){1,3}\W*$", said)


def _without_courtesy(text: str) -> str:
    """In lower case, with a full stop between clauses."""
    clauses = (each.strip() for each in _CLAUSE.findall(_plain(text)))
    return ". ".join(
        each
        for each in clauses
        if each and not (_COURTESY.fullmatch(each) or _SMALL_TALK.issuperset(each.split()))
    )


def _plain(text: str) -> str:
    return text[:_LONGEST].lower().replace("’", "'").replace("\xa0", " ")


def _is_an_answer(turn: LoggedTurn) -> bool:
    """Whether the agent had just asked for something in particular."""
    sentences = re.split(r"(?<=[.!?？])\s+", turn.after[-_LONGEST:])
    return any(
        _WANTS_A_VALUE.search(each)
        or (_ASKS_THE_USER.search(each) and not _OPEN_QUESTION.search(each))
        for each in sentences
    )


def _stands_alone(turn: LoggedTurn, running: LoggedRequest) -> bool:
    said = _without_courtesy(turn.text)
    is_a_question = bool(_QUESTION.search(said))
    if not (is_a_question or _WISH.search(said)) and _THANKS.search(turn.text):
        return False
    if not _NEW_MATTER.search(said):
        if _CARRIES_ON.search(_plain(turn.text)):
            return False
        if _is_an_answer(turn):
            # "I want to fly on the 12th" answers the agent, and "I want a human" does not.
            wants_more = said.startswith(("i want", "i need to")) or is_a_question
            if _AGREES.match(turn.text) or _DETAIL.search(turn.text) or not wants_more:
                return False
    return not _points_back(said, [running.turn, *running.follow_ups])


def _points_back(said: str, earlier: Sequence[LoggedTurn]) -> bool:
    """With "it" or "their" before any thing is named, or "the hotel" after talk of a hotel."""
    pointer = _POINTER.search(said)
    if pointer and not _INTRODUCED.search(said, 0, pointer.start()):
        return True
    talk = " ".join(_plain(text) for turn in earlier for text in (turn.text, *turn.replies[-1:]))
    named = {word.removesuffix("s") for word in _WORD.findall(talk)}
    return any(word.removesuffix("s") in named for word in _DEFINITE.findall(said))
