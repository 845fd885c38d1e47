import os
import threading
from textwrap import dedent

import pytest

import anek
from tests.support.agent_runs import configure, converse, fault_of, replies_of, says, turns_of

AGENT = {"type": "python", "target": "bot.py:bot"}
COUNTING = {
    "function": "def bot(line, history): return f'{len(history) // 2 + 1}'",
    "async function": "async def bot(line, *, history): return {'text': '1_2'[len(history)]}",
    "class": """
        class bot:
            n = 0
            def reply(self, line):
                self.n += 1
                return [f'{self.n}']
        """,
    "async generator": """
        class bot:
            n = 0
            async def __call__(self, line):
                self.n += 1
                yield f'{self.n}'
        """,
    "factory": """
        def bot():
            lines = []
            return lambda line: lines.append(line) or f'{len(lines)}'
        """,
    "object": """
        class Bot:
            def __init__(self, n): self.n = n
            def chat(self, line):
                self.n += 1
                return f'{self.n}'
        bot = Bot(0)
        """,
    "tied to its thread": """
        import sqlite3
        class bot:
            def __init__(self):
                self.db = sqlite3.connect(':memory:')
                self.db.execute('create table said(line)')
            def respond(self, line):
                return str(self.db.execute('insert into said values (?)', [line]).lastrowid)
        """,
}


def write_bot(project, source):
    project.write("bot.py", "import asyncio, threading, anek\n" + dedent(source))


@pytest.mark.parametrize("form", COUNTING)
def test_every_form_starts_fresh_for_each_trial(project, form):
    write_bot(project, COUNTING[form])
    done = converse(project, AGENT, *says("a", "b"), flags=["--repeat", 2])
    assert done.code == 0, done.output
    replies = [[turn["reply"] for turn in trial["turns"]] for trial in project.results["trials"]]
    assert replies == [["1", "2"], ["1", "2"]]


def test_a_reply_carries_tools_and_context_of_any_type(project):
    write_bot(
        project,
        """
        def bot(line):
            call = anek.ToolCall(name='look_up', arguments={'id': 7}, result=threading.Lock())
            return anek.Reply('ok', tool_calls=[call, call], context=['Policy'], raw={'a': {1}})
        """,
    )
    assert converse(project, AGENT).code == 0
    [turn] = turns_of(project)
    assert [call["arguments"] for call in turn["tool_calls"]] == [{"id": 7}] * 2
    assert (turn["context"], turn["raw"]) == (["Policy"], {"a": [1]})


def test_a_reply_takes_calls_in_any_shape_and_can_be_filled_in_later(project):
    write_bot(
        project,
        """
        def bot(line):
            reply = anek.Reply('', tool_calls=['greet'], context=[{'text': 'Policy'}])
            reply.tool_calls.append({'name': 'refund', 'args': {'amount': 900}})
            reply.tool_calls.append(anek.ToolCall(name='log'))
            reply.text = 'ok'
            return reply
        """,
    )
    forbidden = 'Then the agent should not use the tool "refund"'
    assert converse(project, AGENT, *says("a", "b"), forbidden).code == 1
    for turn in turns_of(project):
        calls = [(call["name"], call["arguments"]) for call in turn["tool_calls"]]
        assert calls == [("greet", None), ("refund", {"amount": 900}), ("log", None)]
        assert (turn["reply"], turn["context"]) == ("ok", ["Policy"])


@pytest.mark.parametrize(("annotation", "code"), [(" -> str", 2), ("", 3)])
def test_plain_text_shows_no_tool_calls(project, annotation, code):
    write_bot(project, f"def bot(line){annotation}: return 'ok'")
    assert converse(project, AGENT, *says("hi"), "Then the agent should use no tools").code == code


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def bot(line): raise SystemExit(0)", "SystemExit: 0 (bot.py:2)"),
        ("def bot(line): return next(iter([]))", "StopIteration"),
        ("async def bot(line): raise TimeoutError('db')", "raised TimeoutError: db"),
        ("async def bot(line): raise asyncio.CancelledError", "CancelledError"),
        ("def bot(): raise KeyError('KEY')", "KeyError"),
    ],
)
def test_any_crash_fails_only_its_trial(project, source, cause):
    write_bot(project, source)
    assert converse(project, AGENT).code == 1
    assert cause in fault_of(project)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("bot = 3", "is not a function"),
        ("def bot(line, db): ...", 'wants "db"'),
        ("class bot:\n def answer_me(self, line): ...", "no method named reply"),
        ("class bot:\n def __init__(self, db): ...", "needs db"),
        (
            "class B:\n def reply(self, line): ...\nbot = B()\nbot.lock = threading.Lock()",
            "cannot be copied",
        ),
        ("def bott(line): ...", 'Did you mean "bott"'),
    ],
)
def test_a_target_that_cannot_work_is_refused(project, source, cause):
    write_bot(project, source)
    done = converse(project, AGENT)
    assert done.code == 2
    assert cause in done.output


def test_blocking_agents_all_run_at_once(project):
    write_bot(
        project, "everyone = threading.Barrier(50)\ndef bot(line): return str(everyone.wait(20))"
    )
    assert converse(project, AGENT, flags=["--repeat", 50, "--concurrency", 50]).code == 0


def test_a_hung_agent_does_not_keep_the_process_alive(project):
    write_bot(project, "def bot(line): threading.Event().wait()")
    configure(project, AGENT | {"timeout": "100ms"})
    project.scenario(*says("hi"), 'Then the response should contain "ok"')
    with project.spawn("run") as process:
        try:
            assert process.wait(60) == 1
        finally:
            process.kill()


def test_an_async_agent_that_blocks_is_still_late(project):
    write_bot(project, "async def bot(line): threading.Event().wait(0.1); return 'ok'")
    assert converse(project, AGENT | {"timeout": "20ms"}).code == 1


def test_the_api_takes_objects_and_closes_what_it_built(project):
    closed = threading.Event()

    class Polite:
        def reply(self, line):
            return "ok"

        def close(self):
            closed.set()

    project.scenario(*says("hi"), 'Then the response should contain "ok"')
    results = anek.run(agent=[Polite, lambda line: "ok", lambda line: "no"])
    statuses = {trial.agent: trial.status for trial in results.trials}
    assert statuses == {"Polite": "passed", "lambda": "passed", "lambda#2": "failed"}
    assert closed.is_set()


def test_a_target_can_be_given_on_the_command_line(project):
    write_bot(project, "bot = str.upper")
    assert converse(project, None, flags=["--agent", "bot.py:bot"]).code == 0
    assert replies_of(project) == ["HI"]


@pytest.mark.parametrize("edited", ["bot.py", "words.py", "late/words.py"])
def test_each_run_loads_the_code_as_it_is_then(project, edited):
    files = {
        "bot.py": "import words\ndef bot(line):\n from late.words import LAST\n"
        " return 'good' + words.MIDDLE + LAST",
        "words.py": "MIDDLE = 'good'",
        "late/words.py": "LAST = 'good'",
    }
    for name, source in files.items():
        project.write(name, source.encode())
    project.scenario(*says("hi"), 'Then the response should not contain "evil"')
    assert anek.run(agent="bot.py:bot").trials[0].status == "passed"
    before = (project.root / edited).stat()
    project.write(edited, files[edited].replace("good", "evil").encode())
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert anek.run(agent="bot.py:bot").trials[0].status == "failed"


@pytest.mark.parametrize("said", ["anek.Reply('ok', [])", "{'text': 'ok', 'tool_calls': []}"])
def test_an_empty_list_says_that_no_tool_was_called(project, said):
    write_bot(project, f"import anek\ndef bot(line): return {said}")
    assert converse(project, AGENT, *says("hi"), "Then the agent should use no tools").code == 0
