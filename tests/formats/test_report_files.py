import csv
import json
import re
import shutil
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import pytest
import xmlschema

from anek.analysis.analyse import analyse
from anek.analysis.results import Results
from anek.records import BASELINE, Ending, Gates
from tests.support.runs import make_run

DOCS = Path(__file__).parents[2] / "docs" / "reports.md"


@cache
def junit_schema():
    return xmlschema.XMLSchema(Path(__file__).with_name("junit.xsd"))


def junit_of(project, *flags):
    code = project.anek("report", "--junit", "junit.xml", *flags).code
    junit_schema().validate("junit.xml")
    root = ElementTree.parse("junit.xml").getroot()
    for group in (root, *root):
        counts = [len(group.findall(f".//{tag}")) for tag in ("testcase", "failure", "error")]
        assert [int(group.get(name)) for name in ("tests", "failures", "errors")] == counts
    return code, root


def query(sql):
    with closing(sqlite3.connect("runs.db")) as database, database:
        return database.execute(sql).fetchall()


def by_scenario(*statuses):
    return make_run(len(statuses), [BASELINE], outcome=lambda _, index: statuses[index])


def test_junit_keeps_failures_apart_from_errors(project, saved):
    saved(by_scenario("passed", "failed", "crashed", "error", "skipped", "unfinished"))
    code, root = junit_of(project)
    outcomes = [[(own.tag, own.get("type")) for own in case] for case in root.iter("testcase")]
    assert code == 1
    assert outcomes == [
        *([], [("failure", "check")], [("failure", "agent")], [("error", "judge")]),
        *([("skipped", None)], [("error", "anek")]),
    ]
    assert "rerun: anek run features/password_reset.feature:4" in root.find(".//failure").text


@pytest.mark.parametrize(("rate", "code", "failures"), [(60, 0, 0), (80, 1, 2)])
def test_junit_agrees_with_the_exit_code_under_a_pass_rate(project, saved, rate, code, failures):
    def second_fails(trial, _):
        return "failed" if trial.repetition == 2 else "passed"

    saved(make_run(1, [BASELINE], repeat=3, outcome=second_fails))
    exited, root = junit_of(project, "--min-pass-rate", rate)
    assert (exited, len(root.findall(".//failure"))) == (code, failures)
    assert len(root.findall(".//skipped")) == (1 if code == 0 else 0)


def test_junit_fails_on_a_gate_when_every_trial_passed(project, saved):
    gates = Gates(thresholds={"helpfulness": 4.9})
    saved(make_run(2, scores=True, gates=gates, outcome=lambda *_: "passed"))
    code, root = junit_of(project)
    [failed] = root.findall(".//testcase[failure]")
    assert code == 1 and "helpfulness" in failed.get("name")


def test_junit_is_not_green_for_a_run_interrupted_at_its_very_end(project, saved):
    run = by_scenario("passed")
    run.add(Ending(seconds=1, reason="interrupted"))
    saved(run)
    code, root = junit_of(project)
    assert (code, root.get("errors")) == (130, "1")


def test_junit_cases_have_distinct_names(project, saved):
    run = make_run(2, agents=("a", "b"), repeat=2, rows=2)
    run.header.plan.scenarios[1].name = run.header.plan.scenarios[0].name
    run.header.plan.scenarios[1].line += 8
    saved(run)
    cases = list(junit_of(project)[1].iter("testcase"))
    assert len({(case.get("classname"), case.get("name")) for case in cases}) == len(cases) == 80


def test_markdown_fits_a_comment_and_says_what_it_left_out(project, saved):
    run = make_run(30, agents=("a", "b"), outcome=lambda *_: "failed")
    for number, (trial, grading) in enumerate(run.gradings.items()):
        kind = chr(97 + number % 26)
        grading.steps = [s.model_copy(update={"kind": kind, "text": kind}) for s in grading.steps]
        for turn in run.transcripts[trial].turns:
            turn.messages[0].parts[-1].text = turn.sent = "😀" * 5000
    saved(run)
    project.anek("report", "--markdown", "summary.md")
    text = Path("summary.md").read_text(encoding="utf-8")
    assert 40_000 < len(text.encode()) <= 60_000
    assert text.startswith("## ❌ Failed: 0 of 300 trials passed")
    assert "did not fit" in text and "### Comparison" in text
    assert text.count("<details>") == text.count("</details>")


def test_csv_has_a_row_for_each_trial(project, saved):
    run = make_run(3, scores=True, errors=0.2)
    saved(run)
    project.anek("report", "--csv", "trials.csv")
    with Path("trials.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["trial"]: row for row in csv.DictReader(file)}
    assert {id: row["status"] for id, row in rows.items()} == {
        id: grading.status for id, grading in run.gradings.items()
    }
    for id, grading in run.gradings.items():
        values = [score.value for score in grading.scores if score.metric == "helpfulness"]
        assert rows[id]["score:helpfulness"] == (str(sum(values) / 2) if values else "")
        assert bool(rows[id]["reason"]) == (grading.status != "passed")


@pytest.mark.parametrize("rows", [1, 101])
def test_json_reads_back_as_the_same_results(project, saved, rows):
    run = make_run(0, rows=rows, hostile=True)
    saved(run)
    project.anek("report", "--json", "copy.json")
    copy = Path("copy.json").read_bytes()
    assert Results.model_validate_json(copy).model_dump() == analyse(run).model_dump()
    assert copy == (project.run_folder / "results.json").read_bytes()


def test_a_database_gathers_runs_and_answers_the_documented_queries(project, saved):
    def half(_, index):
        return ["passed", "failed"][index]

    saved(make_run(2, scores=True, spans=True, outcome=half, run_id="first"))
    saved(make_run(1, outcome=half, run_id="second"))
    assert project.anek("report", "anek-results", "--sqlite", "runs.db").code == 1
    assert project.anek("report", "second", "--sqlite", "runs.db").code == 0
    assert query("SELECT id, total, failed FROM runs") == [("first", 10, 5), ("second", 5, 0)]
    counts = {"trials": 15, "turns": 30, "verdicts": 60, "spans": 60, "tool_calls": 20}
    counts |= {"scores": 90, "failure_labels": 5}
    assert {table: query(f"SELECT count(*) FROM {table}")[0][0] for table in counts} == counts
    examples = re.findall(r"```sql\n(.*?)```", DOCS.read_text(encoding="utf-8"), re.DOTALL)
    assert [len(query(example)) for example in examples] == [10]


def test_a_reused_run_id_does_not_erase_the_earlier_run(project, saved):
    run = by_scenario("passed")
    folder = saved(run)
    project.anek("report", "--sqlite", "runs.db")
    run.header.started_at = "2027-02-01T00:00:00.000+00:00"
    shutil.rmtree(folder)
    saved(run)
    for _ in range(2):
        project.anek("report", "--sqlite", "runs.db")
    assert query("SELECT count(*), count(DISTINCT run_id) FROM trials") == [(2, 2)]


def test_every_eval_ever_gets_a_record_for_each_agent(project, saved):
    def outcome(trial, index):
        return "error" if trial.agent == "new" and index == 0 else "passed"

    saved(make_run(4, agents=("old", "new"), scores=True, outcome=outcome))
    project.anek("report", "--eee", "eee.json")
    for file, agent, rate in (("eee.json", "old", 1), ("eee.agent-2.json", "new", 0.75)):
        record = json.loads(Path(file).read_bytes())
        scores = {own["evaluation_result_id"]: own for own in record["evaluation_results"]}
        assert record["model_info"]["name"] == agent
        assert scores["pass_rate"]["score_details"]["score"] == rate
        assert scores["pass_rate/maria_garcia"]["score_details"]["score"] == rate
        assert scores["score/helpfulness"]["metric_config"]["max_score"] == 5
        assert "score/tone" not in scores
