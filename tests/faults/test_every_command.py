"""One project full of secrets and hostile text, and every way to look at it."""

import json
import re
import subprocess
import sys
from contextlib import closing as closed
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

import anek
from anek import store
from anek.cli.main import CRASHED, main
from anek.records import Label
from tests.support.judges import is_judge_call, judge_answer
from tests.support.model_server import ModelServer
from tests.support.report_data import unpacked
from tests.support.servers import Response
from tests.support.ui_server import Ui
from tests.support.voices import reword

SECRET = "Zq7Xw2Vk9Jm4Qp8Zr3Xt6Vy1Jb5Qc0Zd"
PIECES = re.compile("|".join(SECRET[at : at + 6] for at in range(len(SECRET) - 5)))
MARKUP = "[/help] [reset link] ]]> </script> 😀"
HOSTILE = f"{MARKUP} \x1b[2J \0 \ud83d\n::error::x\n##[error]x"
# So many that every way to shorten a text cuts one of them in two.
ECHO = f"{SECRET} " * 80
COMMANDS_A_LOG = re.compile(r"[\x1b\0]|^\s*::|##\[", re.MULTILINE)
FORMATS = ["json", "html", "junit", "markdown", "csv", "sqlite", "eee"]
OUTPUTS = [f"--{name}=out/{name}" for name in FORMATS]
RUN = ["run", "--agent=old", "--agent=new", "--metrics=helpfulness"]
FEATURE = f"""\
Feature: Hostile {MARKUP}

  @personas:neutral_baseline,ana
  Scenario: Worded {MARKUP} \x1b[2J
    When the user says "My key is {SECRET} [/help]"
    Then the response should contain "welcome"

  Scenario: Judged {MARKUP}
    Given the knowledge:
      \"\"\"
      The key is {SECRET}.
      \"\"\"
    When the user says exactly "Judge this"
    Then the response should satisfy "is calm [/help]"
    And the agent should use no tools
    And the field "debug" should be "off"

  Scenario: Broken {MARKUP}
    When the user says exactly "Break down"
    Then the response should not contain "{SECRET}"

  Scenario: Vacuous {MARKUP} \x1b[2J
    When the user says exactly "Say anything"
    Then the response should not contain "forbidden"
"""


def agent(request):
    line, text = request.json["message"], f"{HOSTILE} {ECHO}"
    if line == "Break down":
        return Response(f"{MARKUP} \x1b[2J {ECHO}", 500)
    if line.startswith("My key") and request.path == "/old":
        text = f"welcome {text}"
    calls = [{"name": f"{HOSTILE} {SECRET}", "arguments": {SECRET: text}, "result": text}]
    return {"reply": text, "debug": text, "tools": calls}


def model(call):
    if is_judge_call(call):
        return judge_answer(call, False, explanation=HOSTILE)
    return reword(call, lambda line: f"um 😀 {line}")


@pytest.fixture
def models(closing):
    return closing(ModelServer(model))


@pytest.fixture
def hostile(project, serve, models, monkeypatch):
    """The project after one run, whose judge has been overruled once."""
    url, headers = serve(agent).url, {"Authorization": "Bearer ${BOT_TOKEN}"}
    entry = {"type": "http", "headers": headers, "tool_calls_path": "tools"}
    agents = {name: entry | {"url": f"{url}/{name}"} for name in ("old", "new")}
    config = {"agents": agents, "default_agent_endpoint": "old", "model": models.spec}
    monkeypatch.setenv("BOT_TOKEN", SECRET)
    project.write("anek.config.yaml", json.dumps(config))
    project.write("features/a.feature", FEATURE.encode())
    project.write("personas/ana.yaml", f'name: ana\ndescription: "{MARKUP} \\e[2J"')
    assert project.anek(*RUN).code == 1
    judged = next(t for t in project.results["trials"] if t["scenario"].startswith("Judged"))
    store.add_label(project.run_folder, Label(trial=judged["id"], step=2, passed=True, at=""))
    return project


def assert_no_leak(project, models, shown):
    own = [project.root / "anek.lock", *project.root.glob("out/*")]
    files = {file: file.read_bytes().decode(errors="replace") for file in own}
    pages = [unpacked(text) for file, text in files.items() if file.name == "html"]
    asked = [request.body.decode() for request in models.requests]
    for text in (shown, project.everything_saved(), *files.values(), *pages, *asked):
        assert not (found := PIECES.search(text)), text[max(0, found.start() - 200) : found.end()]


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (["check"], 0),
        ([*RUN, "--verbose", *OUTPUTS], 1),
        (["run", "--failed"], 1),
        (["report", "--verbose", *OUTPUTS], 1),
        (["judge", "--verbose", *OUTPUTS], 1),
        (["explain", "--budget=20", "--pin=out/pins.feature"], 0),
        (["explain", "--budget=20", "--json"], 0),
        (["compare", "--fail-on-regression"], 3),
        (["compare", "--json"], 0),
        (["calibrate", "latest"], 0),
        (["calibrate", "latest", "--json"], 0),
        (["audit"], 1),
        (["personas", "list"], 0),
        (["personas", "preview", f"My key is {SECRET}"], 0),
    ],
    ids=lambda value: " ".join(value[:3])[:30] if isinstance(value, list) else "",
)
def test_a_command_shows_text_as_text_and_no_secret_on_any_console(hostile, models, command, code):
    done = CliRunner(charset="cp1252").invoke(main, command)
    assert (done.exit_code, CRASHED in done.output) == (code, False), done.output
    assert not COMMANDS_A_LOG.search(done.output)
    if "--json" in command:
        assert json.loads(done.stdout)
    elif command[0] != "check":
        assert "[/help]" in done.output or "preview" in command
    if OUTPUTS[0] in command:
        assert MARKUP in ElementTree.parse("out/junit").find(".//failure").text
    assert_no_leak(hostile, models, done.output)


def test_python_gets_the_text_and_no_secret(hostile, models):
    seen = []
    results = anek.run(on_result=seen.append)
    assert (results.passed, len(seen)) == (False, len(results.trials))
    assert MARKUP in seen[0].model_dump_json()
    assert_no_leak(hostile, models, f"{results!r} {seen!r}")


def test_pytest_shows_text_as_text_and_no_secret(hostile, models):
    command = [sys.executable, "-m", "pytest", "--anek", "-v", "--junitxml=out/junit", "features"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "3 failed, 2 passed" in done.stdout) == (1, True), done.stdout
    assert not COMMANDS_A_LOG.search(done.stdout + done.stderr)
    assert "[/help]" in ElementTree.parse("out/junit").find(".//failure").text
    assert_no_leak(hostile, models, done.stdout + done.stderr)


def test_the_ui_answers_with_the_text_and_no_secret(hostile, models):
    with closed(Ui(hostile)) as ui:
        first = hostile.run_folder.name
        second = ui.start()
        events = list(ui.events(second))
        paths = [
            *("/project", "/features", "/features/features/a.feature", "/personas", "/runs"),
            *(f"/runs/{first}{part}" for part in ("", "/batches/0", "/labels")),
            f"/compare?first={first}&second={second}",
        ]
        answers = [ui.api.get(path).raise_for_status().json() for path in paths]
        page = unpacked(ui.api.get(f"/runs/{first}/report.html").text)
    shown = json.dumps([events, answers, page], ensure_ascii=False)
    assert MARKUP in shown
    assert_no_leak(hostile, models, shown)


def test_init_shows_an_agents_refusal_as_text_and_no_secret(project, serve):
    url = serve(lambda request: Response(f"{MARKUP} \x1b[2J\n::error::x {ECHO}", 500)).url
    done = project.anek("init", "--agent", f"{url}/?key={SECRET}")
    assert MARKUP in done.output
    assert not COMMANDS_A_LOG.search(done.output) and not PIECES.search(done.output)


def test_import_shows_a_files_text_as_text(project):
    text = HOSTILE.replace("\ud83d", "")
    scenario = dict.fromkeys(["scenario_id", "user_id", "goal", "user_profile", text], text)
    scenario["assertions"] = [{"type": text}]
    project.write("s.json", json.dumps({"schema_version": "v1", "scenarios": [scenario]}))
    done = project.anek("import", "s.json")
    assert (done.code, project.anek("check").code) == (0, 0), done.output
    assert not COMMANDS_A_LOG.search(done.output)
