import os
import subprocess
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from anek.cli.output import print_error
from anek.errors import Problem, Refused
from anek.secrets import Secrets
from tests.support.runs import make_run

SECRET = "tok-4f9a8b7c6d5e4f9a8b7c"


def printed(*problems):
    @click.command()
    def command():
        secrets = click.get_current_context().meta["secrets"] = Secrets()
        secrets.add(SECRET)
        print_error(Refused(*problems))

    finished = CliRunner().invoke(command, catch_exceptions=False)
    assert finished.stdout == ""
    return finished.stderr


def test_a_problem_is_text_with_its_place_source_and_hint():
    problem = Problem("unknown [/step] \x1b[2J", "::error::Try this", "a.feature", 3, "  Wehn x")
    assert printed(problem).splitlines() == [
        r"error: a.feature:3: unknown [/step] \x1b[2J",
        "    | Wehn x",
        r"    :\:error::Try this",
    ]


def test_a_secret_is_hidden_before_its_line_is_shortened():
    output = printed(Problem("bad", source="x" * 188 + f" {SECRET} and more"))
    assert "x [redacted" in output and "tok-" not in output


def test_one_mistake_on_many_lines_is_told_once():
    output = printed(*(Problem("no", "Mend it.", "a.feature", n, "Then x") for n in (4, 8, 9, 12)))
    assert output.count("error:") == 1
    assert "a.feature:4" in output and "The same on lines 8, 9, 12." in output


@pytest.mark.parametrize(
    ("typed", "meant"), [("explian", "explain"), ("test", "run"), ("a.feature", "run")]
)
def test_a_mistyped_command_gets_the_nearest(project, typed, meant):
    done = project.anek(typed)
    assert done.code == 2 and f'Did you mean "{meant}"?' in done.output


def test_no_command_has_its_help_cut_short(project):
    commands = project.anek("--help").output.partition("Get started:")[2]
    assert "calibrate" in commands and "..." not in commands


def test_thousands_of_problems_are_capped_and_counted():
    output = printed(*(Problem(f"mistake {number}") for number in range(5000)))
    assert output.count("error:") == 200 and "5,000 problems" in output


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_lost_to_a_full_disk_is_an_error(project, saved):
    saved(make_run(1, outcome=lambda *_: "passed"))
    with Path("/dev/full").open("w") as full:
        process = project.spawn("report", stdout=full, stderr=subprocess.PIPE)
        assert process.communicate()[1].startswith("error: the output was lost")
    assert process.returncode == 3


def test_a_run_with_no_standard_output_keeps_its_exit_code(project, saved):
    saved(make_run(1, outcome=lambda *_: "passed"))
    assert project.spawn("report", stdout=None, preexec_fn=lambda: os.close(1)).wait() == 0
