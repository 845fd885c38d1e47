"""Tells a simulated user's goodbye from a message that the agent still has to act on."""

import re
from collections.abc import Sequence

from anek.records import Turn
from anek.voice.facts import invented_facts
from anek.voice.tokens import folded

_FAREWELL = re.compile(
    r"\b(?:thanks?|thx|ty|tysm|cheers|ta|grateful|obliged|appreciate\w*|(?:good)?bye|never ?mind"
    r"|nvm|forget it|that(?:'?s| is| will be) all|nothing else|gracias|adi[oó]s|merci|danke\w*"
    r"|grazie|obrigad[oa]|bedankt|tack|dzięk\w+|teşekkür\w*|спасибо|shukriya)\b"
    r"|ありがと|谢谢|謝謝|감사|شكر|धन्यवाद"
)
_STILL_ASKS = re.compile(
    r"[?？]|\b(?:please|pls|plz|kindly|por favor|go ahead|do it|do that|proceed|confirm|but|also"
    r"|i(?:'ll| will) take|i (?:still )?(?:want|need))\b|^\W*(?:yes|yeah|yep|sí)\b(?!\W+that)"
)
_QUESTION = re.compile(r"[^.!?。？\n]{0,300}[?？](?!\w)")
_CLOSING_QUESTION = re.compile(
    r"\b(?:else|other|further|more|that all|that be all|that help"
    r"|más|autre|noch|altro|mais)\b|他|ほか"
)


def awaits_an_answer(reply: str) -> bool:
    questions = _QUESTION.findall(reply.lower())
    return any(not _CLOSING_QUESTION.search(question) for question in questions)


def mark_closing(turns: Sequence[Turn]) -> None:
    """Marks the goodbyes that end these turns of one goal. The first turn is never one."""
    for at in range(len(turns) - 1, 0, -1):
        said = folded(turns[at].sent)
        if not _FAREWELL.search(said) or _STILL_ASKS.search(said):
            return
        heard = [text for turn in turns[:at] for text in (turn.sent, turn.reply)]
        if awaits_an_answer(turns[at - 1].reply) or invented_facts(heard, turns[at].sent):
            return
        turns[at].closing = True
