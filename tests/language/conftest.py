import pytest

from anek.records import Message, Reply, TextPart
from tests.support.features import SAY

_AGENT = """
    import json
    from pathlib import Path
    from anek.records import Reply

    def reply(message):
        return Reply(**json.loads(Path("reply.json").read_bytes()))
"""


class Checking:
    """Runs Then steps through the CLI, against an agent that gives one made-up reply."""

    def __init__(self, project):
        self.project = project
        project.write("agent.py", _AGENT)
        entry = "{type: python, target: 'agent.py:reply', handoff_path: handoff}"
        project.write("anek.config.yaml", f"agents: {{bot: {entry}}}")

    def run(self, parts, *steps, flags=(), **fields):
        """`parts` is a text, or a list of parts, each of which becomes a message."""
        parts = [parts] if isinstance(parts, str) else parts
        parts = [TextPart(text=part) if isinstance(part, str) else part for part in parts]
        reply = Reply(messages=[Message(parts=[part]) for part in parts], sees_tools=True, **fields)
        self.project.write("reply.json", reply.model_dump_json(exclude={"tool_calls"}).encode())
        self.project.scenario(SAY, *"\n".join(f"Then {step}" for step in steps).split("\n"))
        self.finished = self.project.anek("run", *flags)
        assert self.finished.code != 2, self.finished.output
        self.steps = self.project.results["trials"][0]["steps"][1:]
        return [step["status"] for step in self.steps]

    def expect(self, parts, *, passed=(), failed=(), error=(), **fields):
        wanted = dict.fromkeys(passed, "passed")
        wanted |= dict.fromkeys(failed, "failed") | dict.fromkeys(error, "error")
        assert dict(zip(wanted, self.run(parts, *wanted, **fields), strict=True)) == wanted
        assert (self.finished.code == 0) == (not failed and not error)


@pytest.fixture
def checking(project):
    return Checking(project)
