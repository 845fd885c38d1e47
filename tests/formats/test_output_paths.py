import errno
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from anek.report.formats import junit
from tests.support.runs import make_run


def snapshot(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--json anek-results/old/run.json", "belongs to a saved run"),
        ("--csv anek-results/old/records.jsonl", "belongs to a saved run"),
        ("--markdown anek-results/old/labels.jsonl", "belongs to a saved run"),
        ("--json link.json", "belongs to a saved run"),
        ("--sqlite shop.db", "a database that anek did not make"),
        ("--csv shop.db", "is a database"),
        ("--sqlite notes.txt", "not a SQLite database"),
        ("--junit features/test.feature", "one of your own files"),
        ("--json features", "is a folder"),
        ("--json notes.txt/copy.json", "cannot be written"),
        ("--json out --csv ./out", "also the file for --json"),
        ("--json --verbose", "looks like a flag"),
    ],
)
def test_a_bad_output_path_is_refused_before_any_call(project, saved, bot, flags, cause):
    saved(make_run(1, run_id="old"))
    project.scenario('When the user says "hi"', 'Then the response should contain "hi"')
    project.write("notes.txt", "mine")
    Path("link.json").symlink_to("anek-results/old/run.json")
    with closing(sqlite3.connect("shop.db")) as database:
        database.execute("CREATE TABLE runs (customer)")
    agent, before = bot(str), snapshot(project.root)
    for command in (["run", "--agent", agent.chat], ["report"]):
        done = project.anek(*command, *flags.split())
        assert done.code == 2 and cause in done.output
    assert not agent.requests
    assert snapshot(project.root) == before


def test_a_full_disk_keeps_the_old_file_and_writes_the_others(project, saved, monkeypatch):
    def runs_out(_):
        yield "<?xml"
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(junit, "render_junit", runs_out)
    saved(make_run(1, outcome=lambda *_: "passed"))
    old = project.write("out/junit.xml", "yesterday")
    done = project.anek("report", "--junit", old, "--csv", "out/trials.csv")
    assert done.code == 3 and "out/junit.xml cannot be written: No space left" in done.output
    assert old.read_text() == "yesterday"
    assert sorted(path.name for path in old.parent.iterdir()) == ["junit.xml", "trials.csv"]


def test_a_replaced_file_keeps_its_link_and_permissions(project, saved):
    saved(make_run(1))
    real = project.write("private.md", "old")
    real.chmod(0o600)
    Path("link.md").symlink_to(real)
    project.anek("report", "--markdown", "link.md")
    assert Path("link.md").is_symlink() and real.read_bytes().startswith(b"## ")
    assert real.stat().st_mode & 0o777 == 0o600


def test_a_named_pipe_is_written_to_and_not_replaced(project, saved):
    saved(make_run(1))
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:  # noqa: PTH123
        project.anek("report", "--markdown", "pipe")
        assert reader.read().startswith(b"## ")
    assert Path("pipe").is_fifo()


def test_a_gate_flag_leaves_the_saved_reports_alone(project, saved):
    saved(make_run(1, repeat=4, outcome=lambda t, _: "failed" if t.repetition == 1 else "passed"))
    assert project.anek("report").code == 1
    before = snapshot(project.root)
    assert project.anek("report", "--min-pass-rate", 75).code == 0
    assert snapshot(project.root) == before and project.results["passed"] is False


def test_several_whole_runs_do_not_go_into_one_file(project, saved):
    for run_id in ("a", "b"):
        saved(make_run(1, run_id=run_id))
    done = project.anek("report", "a", "b", "--junit", "junit.xml")
    assert done.code == 2 and "--sqlite" in done.output
    assert not Path("junit.xml").exists()
