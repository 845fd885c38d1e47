"""`anek judge`."""

import json
import shutil
import signal
import threading

import pytest

from tests.support.model_server import failure
from tests.support.servers import Response

ASK = 'When the user says "Where is my refund?"'
KIND = 'Then the response should satisfy "is kind"'
CONTAINS = 'Then the response should contain "refund"'


def test_edited_checks_make_a_new_run_without_the_agent(bench):
    bench.run(CONTAINS, flags=["--run-id", "old"])
    before = (bench.project.run_folder / "records.jsonl").read_bytes()
    bench.write(CONTAINS, 'And the response should contain "pizza"', KIND)
    finished = bench.rejudge("old", "--run-id", "new", "--junit", "out.xml")
    assert (finished.code, bench.statuses) == (1, ["passed", "failed", "passed"])
    assert len(bench.bot.requests) == 1
    assert (bench.project.root / "anek-results/old/records.jsonl").read_bytes() == before
    header = json.loads((bench.project.run_folder / "run.json").read_text())
    assert (header["id"], header["derived_from"]) == ("new", ["old"])
    assert "pizza" in (bench.project.root / "out.xml").read_text()


def test_judging_that_was_put_off_is_done(bench):
    bench.run(CONTAINS, KIND, flags=["--offline", "--skip-judged"])
    bench.answers(False)
    assert (bench.rejudge().code, bench.statuses) == (1, ["passed", "failed"])


def test_another_judge_rubric_and_gate(bench):
    bench.run(KIND)
    bench.project.write("strict/brief.yaml", "criteria: {short: Is short.}")
    bench.answers(False)
    other = ["--judge-model", f"other@{bench.judge.url}/v1", "--min-pass-rate", "0"]
    finished = bench.rejudge(*other, "--rubrics-dir", "strict", "--metrics", "brief")
    assert (finished.code, bench.statuses) == (0, ["failed"])
    assert (bench.judge.calls[-1].model, bench.scores["brief", None]) == ("other", 0)


@pytest.mark.parametrize(
    "steps",
    [
        ('When the user says "Something else"', CONTAINS),
        (ASK, 'And the user says "More"', CONTAINS),
        ('Given the agent is available at "/health"', ASK, CONTAINS),
    ],
)
def test_changed_talk_is_refused(bench, steps):
    bench.run(CONTAINS)
    bench.write(*steps)
    finished = bench.rejudge()
    assert finished.code == 2
    assert "features/test.feature:3" in finished.output
    assert "have changed" in finished.output
    assert bench.rejudge("--saved-steps").code == 0


def test_a_renamed_scenario_is_followed_and_knowledge_may_be_added(bench):
    bench.run(CONTAINS)
    trial = bench.trial["id"]
    grounded = "Then the response should be grounded in the knowledge"
    bench.write("Given the knowledge:", '"""', "Five days.", '"""', ASK, grounded)
    file = bench.project.root / "features/test.feature"
    file.write_text(file.read_text().replace("Example", "Renamed"))
    assert bench.rejudge().code == 0
    assert (bench.trial["id"], bench.trial["scenario"]) == (trial, "Renamed")


def test_saved_steps_stand_in_for_files_that_are_gone(bench):
    bench.run(CONTAINS, KIND)
    shutil.rmtree(bench.project.root / "features")
    finished = bench.rejudge("--offline")
    assert (finished.code, bench.statuses) == (0, ["passed", "passed"])
    assert "features/test.feature is gone" in finished.output


def test_an_agents_fault_stays_at_its_step(bench):
    bench.reply = lambda message: "A refund" if message == "one" else Response({}, 500)
    bench.run('When I say "one"', 'And I say "two"', CONTAINS)
    bench.write('When I say "one"', CONTAINS, 'When I say "two"', CONTAINS)
    assert bench.rejudge().code == 1
    assert [s["status"] for s in bench.trial["steps"]] == ["passed", "passed", "failed", "not_run"]


def test_a_redacted_reply_cannot_turn_a_check_green(bench):
    bench.reply = lambda message: "A refund. Your key is sk-0123456789."
    leak = 'Then the response should not contain "sk-"'
    bench.run(leak, CONTAINS, flags=["--header", "X-Api-Key: sk-0123456789"])
    bench.write(leak, CONTAINS, 'And the response should not contain "0123"')
    assert (bench.rejudge().code, bench.statuses) == (1, ["failed", "passed", "error"])
    assert (bench.rejudge().code, bench.statuses) == (1, ["failed", "passed", "error"])


def test_an_edited_table_does_not_inherit_a_pass_on_a_redacted_reply(bench):
    bench.reply = lambda message: "A refund. Your key is sk-0123456789."
    none_of = "Then the response should contain none of:"
    bench.run(none_of, "| pizza |", flags=["--header", "X-Api-Key: sk-0123456789"])
    bench.write(none_of, "| sk- |")
    assert (bench.rejudge().code, bench.statuses) == (3, ["error"])


def test_ctrl_c_keeps_the_conversations_and_ends_with_130(bench):
    bench.run(CONTAINS)
    bench.write(KIND)
    asked, released = threading.Event(), threading.Event()
    bench.answer = lambda call: asked.set() or (released.wait(30) and {})
    process = bench.project.spawn("judge", "--run-id", "cut")
    assert asked.wait(30)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=30)
    released.set()
    assert (process.returncode, bench.trial["status"]) == (130, "error")
    bench.answers()
    assert bench.rejudge("cut").code == 0


def test_a_secret_in_the_raw_body_alone_does_not_block_text_checks(bench):
    bench.reply = lambda message: {"reply": "A refund.", "echo": "sk-0123456789"}
    bench.run(CONTAINS, flags=["--header", "X-Api-Key: sk-0123456789"])
    bench.write('Then the response should not contain "pizza"')
    assert bench.rejudge().code == 0


def test_a_judge_that_is_missing_or_refuses_passes_nothing(bench):
    bench.run(CONTAINS)
    bench.write(KIND)
    finished = bench.rejudge("--judge-model", "anthropic/claude-sonnet-5-6")
    assert finished.code == 2
    assert "ANTHROPIC_API_KEY" in finished.output
    bench.answer = lambda call: failure(401)
    assert bench.rejudge().code == 3


def test_trials_that_never_ran_stay_errors(bench):
    bench.run(CONTAINS, flags=["--repeat", "2"])
    records = bench.project.run_folder / "records.jsonl"
    records.write_text(records.read_text().splitlines(keepends=True)[0])
    assert bench.rejudge().code == 3
    summary = bench.project.results["summary"]
    assert (summary["passed"], summary["errored"]) == (1, 1)
