"""Results read their trials from disk, and what the release stored still opens."""

import copy
import json
import pickle
import shutil
import sqlite3
import tracemalloc
from contextlib import closing
from pathlib import Path

import pytest

from anek.analysis.analyse import analyse
from anek.analysis.results import Results
from anek.records import ChoicePart, Message, TextPart, ThoughtPart, plain_reply
from anek.store import load_run
from tests.support.runs import make_run

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1"


def test_trials_read_like_a_list(saved):
    results = analyse(load_run(saved(make_run())))
    listed = list(results.trials)
    assert len(results.trials) == len(listed) == 30
    assert (results.trials[-1], results.trials[3:5]) == (listed[-1], listed[3:5])
    assert results.trials == listed == copy.deepcopy(results).trials
    assert pickle.loads(pickle.dumps(results)) == results
    again = Results.model_validate_json(results.model_dump_json())
    assert again == results
    assert again.trial(listed[7].id) == results.trial(listed[7].id) == listed[7]
    only_ids = results.model_dump(include={"trials": {"__all__": {"id"}}})
    assert only_ids == {"trials": [{"id": trial.id} for trial in listed]}


@pytest.mark.parametrize("name", ["json", "junit", "csv", "sqlite", "markdown", "html"])
def test_no_report_holds_every_reply(project, saved, name):
    run = make_run(0, rows=1200, personas=["gen_z_user"], outcome=lambda *_: "failed")
    for transcript in run.transcripts.values():
        transcript.turns[1].messages = plain_reply("word " * 4000)["messages"]
    folder = saved(run)
    del run
    for report in ("results.json", "report.html"):
        (folder / report).touch()
    tracemalloc.start()
    try:
        assert project.anek("report", f"--{name}", "out").code == 1
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < (folder / "records.jsonl").stat().st_size * 0.8


def test_reports_carry_the_parts_of_a_reply(project, saved):
    run = make_run(1, personas=["gen_z_user"], outcome=lambda *_: "failed")
    turn = next(iter(run.transcripts.values())).turns[0]
    parts = [ThoughtPart(text="Upsell"), TextPart(text="Pick"), ChoicePart(text="No", payload="/n")]
    turn.messages, turn.session_id, turn.http_status = [Message(parts=parts)], "chat-7", 202
    saved(run)
    files = ("junit", "markdown", "csv", "sqlite")
    told = [project.anek("report", *(f"--{name}={name}" for name in files)).stdout]
    told += [(project.root / name).read_text("utf-8").replace(":", "") for name in files[:3]]
    assert all("thought Upsell agent Pick choice No" in " ".join(text.split()) for text in told)
    assert project.results["trials"][0]["turns"][0]["session_id"] == "chat-7"
    with closing(sqlite3.connect(project.root / "sqlite")) as database:
        first = "SELECT session_id, http_status FROM turns WHERE turn = 1"
        assert database.execute(first).fetchall() == [("chat-7", 202)]
        choices = database.execute("SELECT text, detail FROM parts WHERE kind = 'choice'")
        assert choices.fetchall() == [("No", '{"payload": "/n"}')]


def test_a_released_run_that_was_rerun_alone_shows_both_attempts(project):
    shutil.copytree(FORMAT_1 / "rerun_alone", project.root / "anek-results/rerun-alone")
    done = project.anek("report")
    assert done.code == 0
    assert done.stdout.count("First attempt") == done.stdout.count("Sorry for the wait") == 3
    for trial in project.results["trials"]:
        assert trial["turns"][0]["reply"] == "We are open."
        assert trial["under_load"][0]["latency_ms"] > 1000


def test_a_released_database_takes_new_runs(project, saved):
    saved(make_run())
    with closing(sqlite3.connect(project.root / "runs.db")) as database:
        database.executescript((FORMAT_1 / "runs.sql").read_text("utf-8"))
        for _ in range(2):
            assert project.anek("report", "--sqlite", "runs.db").code == 1
        counts = database.execute("SELECT count(*) FROM turns GROUP BY run_id ORDER BY 1")
        assert counts.fetchall() == [
            (3,),
            (sum(len(t["turns"]) for t in project.results["trials"]),),
        ]


def test_a_released_results_json_loads_as_results():
    text = (FORMAT_1 / "results.json").read_text("utf-8")
    saved = json.loads(text)
    for results in (Results.model_validate_json(text), Results.model_validate(saved)):
        assert results.headline == saved["headline"]
        assert [[turn.reply for turn in trial.turns] for trial in results.trials] == [
            [turn["reply"] for turn in trial["turns"]] for trial in saved["trials"]
        ]
        assert results.trials[0].turns[0].tool_calls[0].arguments == {"order": "A-1093"}
        assert results.trials[3].turns[0].reply == "Go away."
        assert results.trials[4].turns[0].tool_calls is None
