"""The testbed, the bundled features and `anek demo`."""

import shlex
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

from tests.support.judges import is_judge_call, judge_answer
from tests.support.model_server import ModelServer, failure
from tests.support.servers import hold_port
from tests.support.voices import is_user_call, reword, user_move

ROOT = Path(__file__).parents[2]


def answer(call):
    if is_judge_call(call):
        return judge_answer(call)
    if is_user_call(call):
        return user_move("I was charged twice on order A-1093", "done")
    return reword(call, lambda line: line.replace("password", "contraseña") + " thanks")


@pytest.fixture
def testbed(closing):
    processes = []

    def start(*how):
        url = f"http://127.0.0.1:{closing(hold_port()).getsockname()[1]}"
        command = [sys.executable, *how, "--port", url.rpartition(":")[2]]
        processes.append(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        for _ in range(600):
            try:
                httpx.get(f"{url}/health")
                return f"{url}/chat"
            except httpx.TransportError:
                time.sleep(0.1)
        pytest.fail("the testbed did not start")

    yield start
    for process in processes:
        process.terminate()
        process.wait()


def test_the_demo_needs_no_key_and_explains_real_persona_failures(project):
    project.write("anek.config.yaml", "not: valid")
    finished = project.anek("demo")
    assert finished.code == 0
    failed = {t["persona"] for t in project.results["trials"] if t["status"] == "failed"}
    assert failed
    assert "neutral_baseline" not in failed
    assert '" -> "' in finished.output
    assert sorted(path.name for path in project.root.iterdir()) == [
        "anek-results",
        "anek.config.yaml",
    ]


def test_the_demos_rerun_command_reruns_that_trial(project):
    command = next(line for line in project.anek("demo").output.splitlines() if "anek run " in line)
    failed = {t["id"]: t["turns"] for t in project.results["trials"] if t["status"] == "failed"}
    assert project.anek(*shlex.split(command.partition("anek ")[2])).code == 1
    [trial] = project.results["trials"]
    assert [turn["reply"] for turn in trial["turns"]] == [
        turn["reply"] for turn in failed[trial["id"]]
    ]


def test_the_demo_uses_claude_where_a_key_is_set(project, closing, monkeypatch):
    closing(ModelServer(answer)).use_as_claude(monkeypatch)
    finished = project.anek("demo")
    assert finished.code == 0
    assert '"password" -> "contraseña thanks"' in finished.output
    assert any(step["judged"] for trial in project.results["trials"] for step in trial["steps"])


def test_the_demo_does_not_claim_to_have_worked_on_a_bad_key(project, closing, monkeypatch):
    closing(ModelServer(lambda _: failure(401, "invalid key"))).use_as_claude(monkeypatch)
    assert project.anek("demo").code == 3


def test_every_bundled_feature_passes_in_plain_words(project, testbed, closing):
    url = testbed(str(ROOT / "testbed/agent.py"))
    flags = ("--personas", "neutral_baseline", "--rubrics-dir", ROOT / "rubrics")
    model = closing(ModelServer(answer))
    assert project.anek("run", ROOT / "features", "--agent", url, *flags, *model.flags).code == 0
    voices = {turn["voice"] for trial in project.results["trials"] for turn in trial["turns"]}
    assert voices == {"as_written", "simulated"}


def test_the_testbed_keeps_history_with_a_model_behind_it(testbed, closing, monkeypatch):
    model = closing(ModelServer(lambda call: f"heard {len(call.messages)}"))
    monkeypatch.setenv("LLM_BASE_URL", f"{model.url}/v1")
    monkeypatch.setenv("GROQ_API_KEY", "for-groq-alone")
    url = testbed("-m", "anek.testbed.agent")
    replies = [
        httpx.post(url, json={"message": "hi", "session_id": s}).json()["reply"] for s in "aab"
    ]
    assert replies[0] == replies[2] != replies[1]
    assert all("Authorization" not in request.headers for request in model.requests)
