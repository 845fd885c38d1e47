"""Reads a transcript of format 1, in which a reply was one text and a list of tool calls."""

import json

from anek.records import ToolCall, Transcript, plain_reply


def upgraded_transcript(line: bytes) -> Transcript:
    """Raises ValueError, LookupError or TypeError for anything else."""
    data = json.loads(line)
    for turn in [*data["turns"], *data.get("under_load", ())]:
        calls = turn.pop("tool_calls", None)
        turn |= plain_reply(turn.pop("reply"), calls and list(map(ToolCall.model_validate, calls)))
    return Transcript.model_validate(data)
