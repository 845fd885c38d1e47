"""Answers that a stand-in model gives to the voice and to the simulated user."""

import json
import re

from anek.voice.meaning import KNOWN_PAIRS
from anek.voice.prompts import MEANING


def _fields(call):
    return (call.schema or {}).get("properties", {})


def task_of(call):
    """The data that the simulated user sent."""
    return json.JSONDecoder().raw_decode(call.prompt)[0]


def _quoted(label, call):
    return [json.loads(text) for text in re.findall(rf"^{label}: (.*)$", call.prompt, re.M)]


def is_voice_call(call):
    return "line_1" in _fields(call)


def lines_of(call):
    return _quoted(r"line_\d+", call)


def reword(call, change=lambda line: f"um, {line}"):
    return {f"line_{number}": change(line) for number, line in enumerate(lines_of(call), 1)}


def is_meaning_call(call):
    return call.system.startswith(MEANING)


def pairs_of(call):
    """(line, wording) for each pair of a meaning check, the known ones too."""
    return list(zip(_quoted("Original", call), _quoted("Rewording", call), strict=True))


def meaning_verdicts(call, difference=lambda line, wording: ""):
    """It is right about the known pairs, and takes `difference` at its word for the others."""
    known = {(pair.line, pair.wording): "" if same else "no" for pair, same in KNOWN_PAIRS.items()}
    found = [known[pair] if pair in known else difference(*pair) for pair in pairs_of(call)]
    verdicts = [{"pair": n, "difference": why, "same": not why} for n, why in enumerate(found, 1)]
    return {"verdicts": verdicts}


def is_user_call(call):
    return set(_fields(call)) == {"message", "status"}


def user_move(text, ending=None):
    """An ending on the first move of a goal is ignored: the agent has not answered yet."""
    return {"message": text or "", "status": ending or "continue"}
