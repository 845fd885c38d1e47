"""Reads what format 1 saved in another shape."""

import json

from anek.records import Plan, ToolCall, Transcript, plain_reply


def upgraded_transcript(line: bytes) -> Transcript:
    """In format 1, a reply was one text and a list of tool calls.

    Raises ValueError, LookupError or TypeError for any other line.
    """
    data = json.loads(line)
    for turn in [*data["turns"], *data.get("under_load", ())]:
        calls = turn.pop("tool_calls", None)
        turn |= plain_reply(turn.pop("reply"), calls and list(map(ToolCall.model_validate, calls)))
    return Transcript.model_validate(data)


def upgrade_steps(plan: Plan) -> None:
    """Gives arguments today's names, so that a scenario does not seem to have been edited."""
    for scenario in plan.scenarios:
        for step in scenario.steps:
            if step.kind == "word_count" and "bound" in step.args:
                step.args = {"comparison": step.args.pop("bound"), **step.args}
