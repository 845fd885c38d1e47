"""What the usual names of keys and events mean, in replies that follow no known protocol."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_NOTHING = re.compile(r"0*|false|no([ _]?errors?)?|none|null|nil|n/a|ok|success", re.IGNORECASE)


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Keys, as `plain` spells them.
KIND_KEYS = ("type", "kind", "event", "response_type", "message_type")
TEXT_KEYS = (
    *("reply", "answer", "response", "text", "content", "output", "delta", "token", "chunk"),
    *("completion", "result", "message", "page_content"),
)
TEXT = frozenset(key.replace("_", "") for key in TEXT_KEYS) | _names(
    "refusal transcript msg body markdown html speech utterance displaytext"
)
CARD_LINES = _names("title subtitle heading header description caption footer label value name")
LINKS = _names("url href uri link src image imageurl images contenturl fileurl mediaurl video file")
CHOICES = _names(
    "buttons button quickreplies quickreply suggestions suggestedactions suggestedreplies "
    "suggestedquestions followupquestions followups chips keyboard inlinekeyboard "
    "suggestedprompts relatedquestions quickactions replymarkup followupprompts"
)
# Beside the reply, a key with one of these words is likely on the screen too.
ON_SCREEN = _names(
    "footer disclaimer notice banner follow followup cta widget widgets embed embeds components "
    "blocks menu links ui button buttons suggested suggestion cards reprompt"
)
# In a bubble with no text, these are more likely its content than an echo or a state.
SHOWN_IF_ALONE = _names("question prompt reason status")
ENVELOPES = _names("data meta metadata payload channeldata")
MAYBE_CHOICES = _names("choices options actions")
CARDS = _names("card cards carousel attachment attachments image images richcontent")
HOLDERS = CARDS | _names(
    "messages parts elements blocks items payload data custom template generic fields facts "
    "sections rows columns interactive action audio"
)
THOUGHTS = _names("thought thoughts thinking reasoning reasoningcontent reasoningdetails")
TOOL_CALLS = re.compile(r"(tool|function)(call|use|invocation)s?|tools(used|called)|executedtools")
HANDOFF = re.compile(
    r"hand(off|over)|escalat|liveagent|(connect|transfer)(ed)?to(agent|human|operator)"
)
_UNSEEN = _names(
    "id ids uuid type kind event role sender author from to recipient speaker by user agent bot "
    "model object version index seq sequence timestamp ts time date at created updated ms duration "
    "delay latency elapsed usage tokens cost meta metadata debug trace logprobs confidence score "
    "intent intents entities lang language locale format style variant color size width height "
    "layout status state reason fingerprint tier signature obfuscation channel provider session "
    "thread conversation annotations citations sources context schema json question query input "
    "prompt echo encoding mime cursor token done count number path source reference references "
    "preference instructions"
)
_PASSAGES = re.compile(r"(source|retrieve[dr]|top|relevant)(doc|document|node|chunk|resource)s")

# Words in the names of events and in `type` fields.
THOUGHT_KINDS = _names("thought thoughts think thinking reasoning")
PROGRESS_KINDS = _names("status progress")
CHOICE_KINDS = _names("button choice chip option postback suggestion")
RICH_KINDS = CHOICE_KINDS | _names(
    "buttons choices chips options suggestions quick card cards carousel attachment image link file"
)
END_KINDS = _names("done end ended complete completed final finish finished stop result")
_TOOL_KINDS = _names("tool tools function mcp")
PIECE_KINDS = _names("delta token chunk partial")
NOISE_KINDS = _names(
    "ping pong heartbeat keepalive alive typing pause ack usage metrics meta metadata debug log "
    "trace start started begin created init open ready connected session sources source citations "
    "references context retrieval node step chain verbose tts search"
)


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """RunError, RUN_ERROR and run.error are all ("run", "error")."""
    return tuple(word.lower() for word in _WORD.findall(name[:100]))


@lru_cache(maxsize=4096)
def plain(key: str) -> str:
    return "".join(words_of(key))


def kind_words(names: Iterable[Any]) -> set[str]:
    return {word for name in names if isinstance(name, str) for word in words_of(name)}


def is_never_shown(key: str) -> bool:
    """An id, a time, a count, an echo of the question or debug data, by its last word."""
    words = words_of(key)
    is_private = key.startswith(("_", "$")) or words[:1] in (("debug",), ("provider",), ("extra",))
    return is_private or bool(words and (words[-1] in _UNSEEN or _PASSAGES.fullmatch(plain(key))))


def is_marked_as_a_thought(fields: Any) -> bool:
    """By a flag or a channel, where its type does not say so."""
    return isinstance(fields, dict) and any(
        (value is True and plain(key) in ("thought", "isthought", "isthinking", "isreasoning"))
        or (key in ("channel", "phase", "content_type") and str(value).lower() in THOUGHT_KINDS)
        or (key == "channel" and value == "analysis")
        for key, value in fields.items()
    )


def is_about_a_tool(kind: Iterable[str]) -> bool:
    return not _TOOL_KINDS.isdisjoint(kind)


def is_set(value: Any) -> bool:
    """False for each way of saying "none", such as `"false"` or `{"code": 0, "message": ""}`."""
    if isinstance(value, dict | list):
        return any(map(is_set, value.values() if isinstance(value, dict) else value))
    return not _NOTHING.fullmatch(value.strip()) if isinstance(value, str) else bool(value)
