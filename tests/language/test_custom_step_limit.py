import pytest

from anek.inputs import user_code


@pytest.mark.parametrize(
    "function",
    [
        "def hangs(context):\n    threading.Event().wait()",
        "async def hangs(context):\n    await asyncio.Event().wait()",
    ],
)
def test_a_step_that_hangs_is_an_error(project, monkeypatch, function):
    monkeypatch.setattr(user_code, "MAX_SECONDS", 0.5)
    head = "import asyncio, threading, anek\ndef reply(line): return 'Hello'"
    project.write("steps.py", f"{head}\n@anek.step('it should hang')\n{function}")
    project.write("anek.config.yaml", "plugins: [steps.py]")
    project.scenario('When I say "hi"', "Then it should hang")
    done = project.anek("run", "--agent", "steps.py:reply")
    assert done.code == 3
    assert "past the limit of 0.5 seconds" in done.output
