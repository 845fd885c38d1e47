"""The command that reruns one trial, pasted as it stands."""

import re
import shlex
from types import SimpleNamespace

import pytest

from anek.report import rerun

KEY = "sk-0123456789abcdef"


@pytest.fixture
def agent(project, bot):
    project.scenario('When the user says "Hi"', 'Then the response should contain "Hello"')
    return bot(lambda _: "No")


def rerun_words(done):
    return shlex.split(re.search("rerun: anek (.*)", done.output)[1])


def test_it_asks_for_a_secret_of_the_url(project, agent):
    words = rerun_words(project.anek("run", "--agent", f"{agent.chat}?lang=en&api_key={KEY}"))
    done = project.anek(*words)
    assert (done.code, len(agent.heard)) == (2, 1)
    assert "a secret was not saved" in done.output
    assert project.anek(*(word.replace("[redacted]", KEY) for word in words)).code == 1


def test_it_leaves_a_default_agent_and_its_secret_to_the_config(project, agent):
    project.write("anek.config.yaml", f"default_agent_endpoint: {agent.chat}?api_key={KEY}")
    assert project.anek(*rerun_words(project.anek("run"))).code == 1
    assert [KEY in repr(request) for request in agent.requests] == [True, True]


def test_on_windows_it_has_double_quotes(monkeypatch):
    monkeypatch.setattr(rerun.sys, "platform", "win32")
    words = ["anek", r"features\a.feature:3", "http://x/?a=1&b=2", 'say "hi"', "my dir\\"]
    expected = r'anek features\a.feature:3 "http://x/?a=1&b=2" "say ""hi""" "my dir\\"'
    assert rerun.command_line(words) == expected


def test_on_windows_the_printed_command_has_no_single_quote(project, agent, monkeypatch):
    monkeypatch.setattr(rerun, "sys", SimpleNamespace(platform="win32"))
    url = f"{agent.chat}?a=1&b=2"
    [command] = re.findall("rerun: anek .*", project.anek("run", "--agent", url).output)
    assert (f'"{url}"' in command, "'" in command) == (True, False)
