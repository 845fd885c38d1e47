import csv
import json
import os
import re
import sqlite3
import subprocess
from contextlib import closing
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from anek.analysis.analyse import analyse
from anek.cli.output import print_json
from anek.records import BASELINE
from anek.report.formats.junit import render_junit
from anek.report.formats.markdown import render_markdown
from tests.support.report_data import unpacked
from tests.support.runs import make_run

MARKUP = ["[/help]", "[reset link]", "]]>", "</script>", "<b>x</b>", "@octocat", ":smile:", "```"]
REPLY = "=1+1 " + " ".join(MARKUP) + " \x1b[2J \0 \ud83d \r\n::error::no\n  ::stop::\n##[error]x"
FORMATS = ["json", "html", "junit", "markdown", "csv", "sqlite", "eee"]
ALL_FLAGS = [word for name in FORMATS for word in (f"--{name}", f"out/{name}")]
CI_COMMAND = re.compile(r"^\s*::|##(vso)?\[", re.MULTILINE)
OWN_HTML = {"<details><summary>The figures</summary>", "<br>", "<sub>", "</sub>", "</details>"} | {
    f"<details><summary>{words}</summary>" for words in ("The conversation", "One of them")
}


def read(project, name):
    return (project.root / "out" / name).read_bytes().decode("utf-8-sig")


def failing_scenario(project):
    project.scenario('When the user says "hi"', 'Then the response should contain "refund"')


def test_markup_in_a_reply_is_text_in_every_format(project, bot):
    failing_scenario(project)
    done = project.anek("run", "--agent", bot(lambda _: REPLY).chat, *ALL_FLAGS)
    assert done.code == 1

    junit = ElementTree.fromstring(read(project, "junit")).find(".//failure").text
    [fence] = [t for t in MarkdownIt().parse(read(project, "markdown")) if t.type == "fence"]
    with (project.root / "out/csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    for shown in (done.output, junit, fence.content, row["reply"]):
        assert " ".join(MARKUP) + r" \x1b[2J \x00 " in shown
    for raw in (done.output, *(read(project, name) for name in ("junit", "markdown", "csv"))):
        assert not CI_COMMAND.search(raw) and "\x1b" not in raw and "\0" not in raw
    assert row["reply"].startswith("'=1+1")
    assert "<b>x</b>" not in read(project, "html")

    exact = REPLY.replace("\ud83d", "\ufffd")
    assert json.loads(read(project, "json"))["trials"][0]["turns"][0]["reply"] == exact
    with closing(sqlite3.connect("out/sqlite")) as database:
        assert database.execute("SELECT reply FROM turns").fetchall() == [(exact,)]


def test_no_format_holds_a_secret(project, bot):
    failing_scenario(project)
    secret = "tok-4f9a8b7c6d5e"
    agent = bot(lambda _: f"You sent {secret}")
    flags = ["--agent", f"{agent.chat}?key={secret}", "--header", f"Authorization: Bearer {secret}"]
    done = project.anek("run", *flags, "--no-save", *ALL_FLAGS)
    assert "You sent [redacted]" in done.output and secret not in done.output
    for name in FORMATS:
        assert secret.encode() not in (project.root / "out" / name).read_bytes()
    page = unpacked(read(project, "html"))
    assert "You sent [redacted]" in page and secret not in page


PIECES = [*MARKUP, *"`|\\*_~<>&[]()#$! \n\0\x1b", "\ufffe", "www.a.com", "http://a.b", "#12", "a"]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_name_or_reply_is_inert_in_markdown_and_junit(text):
    run = make_run(
        1, [BASELINE, f"p{text}"], ["a", f"b{text}"], scores=True, outcome=lambda *_: "failed"
    )
    scenario = run.header.plan.scenarios[0]
    scenario.traffic, scenario.topic = 0.5, text
    scenario.name = scenario.feature = scenario.path = text
    for trial in run.header.plan.trials:
        run.transcripts[trial.id].turns[0].messages[0].parts[-1].text = text
        run.gradings[trial.id].steps[1].text = run.gradings[trial.id].failures[0].reason = text
    results = analyse(run)
    assert len(ElementTree.fromstring("".join(render_junit(results))).findall(".//failure")) == 4

    blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(render_markdown(results))
    tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
    assert {t.content.strip() for t in tokens if t.type.startswith("html")} <= OWN_HTML
    assert not {t.type for t in tokens} & {"link_open", "image", "em_open", "s_open"}
    assert sum(t.type == "fence" for t in tokens) == len(results.causes)
    prose = "".join(t.content for t in tokens if t.type == "text")
    assert not re.search(r"@|#\d|://|www\.|:smile:|`|\|", prose)


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "\t=", " =", "\n=", "＝"])
def test_no_cell_starts_a_formula(project, saved, start):
    run = make_run(1, [BASELINE])
    run.header.plan.scenarios[0].name = f"{start}SUM(A1)"
    saved(run)
    project.anek("report", "--csv", "out/csv")
    [row] = csv.DictReader(read(project, "csv").splitlines(keepends=True))
    assert row["scenario"] == f"'{start}SUM(A1)"


def test_printed_json_keeps_its_value_and_holds_no_command(capsys):
    print_json({"reply": REPLY + "###[x] \\##[y]"})
    printed = capsys.readouterr().out
    assert json.loads(printed) == {"reply": REPLY + "###[x] \\##[y]"}
    assert printed.isascii() and not CI_COMMAND.search(printed)


def test_a_cp1252_console_shows_marks_and_spells_out_an_emoji(project, saved):
    saved(make_run(1, ["gen_z_user", "maria_garcia"], outcome=lambda *_: "failed"))
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    process = project.spawn("report", env=env, encoding="cp1252")
    output, _ = process.communicate()
    assert process.returncode == 1
    assert r"pls \U0001f62d" in output and "contraseña" in output
    assert "x Then the response should contain" in output and "Traceback" not in output


@pytest.mark.parametrize(("reply", "code"), [("refund", 0), ("no", 1)])
def test_a_closed_pipe_changes_neither_the_exit_code_nor_the_files(project, bot, reply, code):
    failing_scenario(project)
    reader, writer = os.pipe()
    os.close(reader)
    flags = ["--agent", bot(lambda _: reply).chat, "--junit", "out/junit"]
    process = project.spawn("run", *flags, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert process.communicate()[1] == ""
    assert process.returncode == code
    assert 'tests="1"' in read(project, "junit")
