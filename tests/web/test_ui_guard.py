"""Who may talk to `anek ui`, and which files it will read."""

import sys

import httpx
import pytest

from anek.analysis.analyse import analyse
from anek.commands.outputs import write_reports
from tests.support.project import Project
from tests.support.runs import make_run, save_run
from tests.support.servers import hold_port
from tests.support.ui_server import Ui, wait_until

OUTSIDE = "words from outside"
SECRET = "sk-live-0123456789abcdef"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A project with links to a folder beside it."""
    top = tmp_path_factory.mktemp("ui")
    outside, project = Project(top / "outside"), Project(top / "project")
    outside.write("x.feature", f"Feature: {OUTSIDE}\n")
    outside.write("x.yaml", f"name: x\ndescription: {OUTSIDE}\n")
    stranger = save_run(make_run(scenarios=1, run_id="stranger"), outside.root)

    project.scenario(f'When the user says "{SECRET}"', 'Then the response should contain "a"')
    project.write("notes.txt", "private")
    nobody = hold_port()
    url = f"http://127.0.0.1:{nobody.getsockname()[1]}/chat?api_key={SECRET}"
    project.write("anek.config.yaml", f"default_agent_endpoint: {url}\n")
    results = project.root / "anek-results"
    own = make_run(scenarios=1, run_id="own", outcome=lambda *_: "crashed")
    write_reports(analyse(own), save_run(own, results), {})
    project.write("anek-results/broken/run.json", "{")
    (project.root / "personas").mkdir()
    for link, target in {
        "features/link.feature": outside.root / "x.feature",
        "features/linked": outside.root,
        "personas/x.yaml": outside.root / "x.yaml",
        "anek-results/stranger": stranger,
    }.items():
        (project.root / link).symlink_to(target)
    leaky = save_run(make_run(scenarios=1, run_id="leaky"), results)
    (leaky / "labels.jsonl").symlink_to(outside.root / "x.yaml")
    with nobody:
        yield project


@pytest.fixture(scope="module")
def ui(home):
    ui = Ui(home, "--no-open")
    yield ui
    ui.close()


def test_every_route_needs_the_token(ui):
    routes = ui.api.get("/openapi.json").json()["paths"]
    calls = [(method, path) for path, methods in routes.items() for method in methods]
    assert len(calls) > 10
    for method, path in [*calls, ("get", "/"), ("get", "/api/openapi.json")]:
        for token in ("", "Bearer wrong", f"Bearer {ui.token[:-1]}", "Bearer é".encode()):
            response = ui.api.request(method, ui.origin + path, headers={"Authorization": token})
            assert response.status_code == 401, (method, path)


def test_a_token_in_the_address_reads_but_starts_nothing(ui):
    without = {"headers": {"Authorization": ""}, "params": {"token": ui.token}}
    assert ui.api.get("/runs", **without).status_code == 200
    assert ui.api.post("/demo", **without).status_code == 401


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.test"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://elsewhere.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_another_host_or_origin_is_refused_even_with_the_token(ui, headers):
    assert ui.api.get("/runs", headers=headers).status_code == 403
    assert ui.api.post("/demo", headers=headers).status_code == 403
    assert ui.api.get("/runs", headers={"Origin": ui.origin}).status_code == 200


def test_the_page_cannot_be_framed_or_load_from_elsewhere(ui):
    page = ui.api.get(ui.url)
    assert page.headers["Content-Security-Policy"] == "frame-ancestors 'none'"
    assert "default-src 'none'" in page.text
    assert "unsafe-" not in page.text
    assert "set-cookie" not in page.headers
    assert ui.api.get(f"{ui.origin}/docs").status_code == 404


def test_links_out_of_the_project_are_not_listed(ui):
    assert [file["path"] for file in ui.api.get("/features").json()] == ["features/test.feature"]
    runs = {run["id"]: run["status"] for run in ui.api.get("/runs").json()}
    assert runs == {"own": "failed", "broken": "damaged"}
    refusal = ui.api.get("/personas")
    assert refusal.status_code == 422
    assert "personas/x.yaml: links outside the project" in refusal.text


@pytest.mark.parametrize(
    "path",
    [
        "/features/features/link.feature",
        "/features/features/linked/x.feature",
        "/features/%2E%2E/outside/x.feature",
        "/features/notes.txt",
        "/features/anek.config.yaml",
        "/runs/stranger",
        "/runs/leaky/labels",
        "/runs/%2E%2E",
        "/runs/a%00b",
        "/runs/" + "a" * 5000,
        "/runs/own/batches/1",
        "/runs/none/events",
        "/compare?first=own&second=../../outside/stranger",
    ],
    ids=lambda path: path[:40],
)
def test_nothing_else_is_read(ui, path):
    response = ui.api.get(path)
    assert response.status_code == 404
    assert OUTSIDE not in response.text


def test_secrets_of_the_config_reach_no_answer(ui):
    label = {"trial": "none", "step": 0, "passed": True, SECRET: 1}
    for response in (
        ui.api.get("/project"),
        ui.api.get("/features/features/test.feature"),
        ui.api.post("/runs/own/labels", json=label),
    ):
        assert "[redacted]" in response.text
        assert SECRET not in response.text


@pytest.mark.parametrize(("step", "status"), [(0, 404), (1, 404), (9, 404), (-1, 422)])
def test_only_a_verdict_can_be_labelled(ui, home, step, status):
    label = {"trial": "s00000-maria_garcia-bot-1", "step": step, "passed": True}
    assert ui.api.post("/runs/own/labels", json=label).status_code == status
    assert not (home.root / "anek-results/own/labels.jsonl").exists()


def test_an_oversized_body_is_refused(ui):
    with httpx.Client(headers=ui.api.headers, trust_env=False) as client:
        response = client.post(f"{ui.origin}/api/runs", content=b" " * (1024 * 1024 + 1))
    assert response.status_code == 413


def test_a_port_in_use_is_refused(project, serve):
    finished = project.anek("ui", "--no-open", "--port", serve(lambda _: "").server_port)
    assert finished.code == 2
    assert "cannot be used" in finished.output


def test_the_browser_is_opened_with_a_ticket_that_works_once(project, closing, monkeypatch):
    opened = project.root / "opened"
    script = "import sys, pathlib; pathlib.Path('opened').write_text(sys.argv[1])"
    monkeypatch.setenv("BROWSER", f"{sys.executable} {project.write('browser.py', script)} %s")
    ui = closing(Ui(project))
    wait_until(lambda: opened.exists() and opened.read_text())
    address = opened.read_text()
    assert ui.token not in address
    assert httpx.get(address, trust_env=False).headers["location"] == ui.url
    assert httpx.get(address, trust_env=False).status_code == 401
