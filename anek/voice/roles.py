"""Spots a message that is not the customer's: the assistant speaking, or the model's own notes."""

import re
from collections.abc import Sequence

from anek.voice.tokens import folded

_WE_WILL = r"(?:i|we)(?:'ll|'d|'m|'re| will| would| can| am| are| shall)"
_THEIR_THINGS = (
    r"(?:account|order|password|card|booking|reservation|refund|payment|transfer|subscription"
    r"|appointment|ticket|flight|email|user ?(?:id|name)|full name|zip code|date of birth)"
)
_ASSISTANT = re.compile(
    "|".join(
        (
            r"\b(?:how|what) (?:else )?(?:can|may|could) (?:i|we) "
            r"(?:(?:further )?(?:help|assist) (?:you|with|today)\b|(?:help|assist) ?\?|do for you)",
            rf"\b{_WE_WILL}(?: be)?(?: more than)? "
            r"(?:happy|glad|here|delighted) to (?:help|assist)",
            rf"\b{_WE_WILL}(?: certainly| definitely| gladly)? (?:help|assist) (?:you\b|with that)",
            r"\b(?:let me|allow me to|in order to|^to) (?:better )?(?:help|assist) you\b",
            rf"\b(?:let me|{_WE_WILL}) (?:check|look|pull|find|process)\b[^.?!]{{0,30}} for you\b",
            r"\b(?:anything|something) else (?:that )?(?:i|we) (?:can|could|may) "
            r"(?:help|assist|do for)",
            r"\b(?:do|will) you (?:need|want|require) "
            r"(?:anything else|(?:any )?(?:more|further) help)(?! from)",
            r"\bthanks?(?: you)? for (?:contacting|calling|choosing|reaching out to) "
            r"(?!me\b|the\b|my\b|that\b|them\b|back\b)",
            rf"\b(?:provide|confirm|verify|share|tell me|give me|have|need)(?: me)?(?: with)? "
            rf"your {_THEIR_THINGS}\b(?! (?:policy|team|department|address so))",
            rf"\byour {_THEIR_THINGS} (?:has been|have been|was|is now) (?:successfully )?"
            r"(?:processed|confirmed|cancell?ed|updated|reset|made|booked|completed|successful)",
            rf"\b(?:to|you can) (?:reset|change|update|cancel|recover) your {_THEIR_THINGS}\b",
            r"\b(?:would you like|do you want) me to (?:book|reserve|process|confirm the book)",
            r"\bi(?:'m| am) (?:so |very |really )?sorry to hear (?:that )?(?:you|about your)\b",
            r"\b(?:en qu[eé]|c[oó]mo) (?:le |te )?puedo ayudar",
        )
    )
)
_NOTES = re.compile(
    "|".join(
        (
            r"\bas an? (?:ai|(?:large )?language model)\b",
            r"\bi(?:'m| am) an? (?:ai|language model)\b",
            r"\bhere(?:'s| is| are) (?:the|a|an|your|my) (?:\w+ ){0,2}"
            r"(?:rew(?:ord|rit)|rephras|translat|wording|version)",
            r"(?:^|[\n(\[]) {0,4}\**(?:note|translation|explanation|original|output|answer"
            r"|rew(?:ord|rit)\w*(?: \w+)?|rephrased|user|customer|assistant|agent|persona"
            r"|line[ _]?\d+)\**:",
            r"\b(?:the|this|my) persona\b|\bin the (?:voice|style) of\b",
            r"\bsimulated (?:user|customer)",
            r"\bas an? (?:elderly|gen[ -]z|non-native) (?:person|user|speaker)\b",
            r"\bi(?: can't| cannot| won't|'m unable to| am unable to) "
            r"(?:reword|rewrite|rephrase|role-?play|comply with|fulfil+ (?:this|that) request)",
            r"(?<!\{)\{(?!\{)|(?<!\})\}(?!\})|\"\w+\" ?:|\bline_(?:\d|n\b)",
            r"</?think\w*>|```|###stop###|\[redacted\]",
            r"\[(?:your |my |insert )?(?:\w+ )?(?:name|number|id|email|address|date|amount)\]",
        )
    )
)
_QUOTED = re.compile(r'"([^"]*)"|“([^“”]*)”')


def role_fault(message: str, sources: Sequence[str] = ()) -> str | None:
    """Why a customer would not have typed this. What the sources say themselves is allowed."""
    said, given = folded(message), [folded(source) for source in sources]
    for pattern, fault in (
        (_ASSISTANT, "must speak as the customer, not as the assistant"),
        (_NOTES, "must hold only what the customer types, with no note, label or JSON"),
    ):
        if (found := pattern.search(said)) and not any(map(pattern.search, given)):
            return f'{fault} ("{found[0].strip()}")'
    return None


def unwrapped(message: str, line: str = "") -> str:
    """Without the quotation marks that models put around a whole message."""
    quoted = _QUOTED.fullmatch(message.strip())
    if quoted and not _QUOTED.fullmatch(line.strip()):
        return (quoted[1] or quoted[2] or "").strip()
    return message.strip()
