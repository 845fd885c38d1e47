"""Reads what format 1 saved in another shape."""

import json

from anek.records import Plan, Transcript, upgrade_turns


def upgraded_transcript(line: bytes) -> Transcript:
    """Raises ValueError, LookupError or TypeError for any other line."""
    data = json.loads(line)
    upgrade_turns(data)
    return Transcript.model_validate(data)


def upgrade_steps(plan: Plan) -> None:
    """Gives arguments today's names, so that a scenario does not seem to have been edited."""
    for scenario in plan.scenarios:
        for step in scenario.steps:
            if step.kind == "word_count" and "bound" in step.args:
                step.args = {"comparison": step.args.pop("bound"), **step.args}
