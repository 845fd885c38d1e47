"""The docs hold only examples that work and links that lead somewhere."""

import re
import runpy
import shutil
from pathlib import Path

import pytest

from anek.config.loading import load_settings
from testbed.agent import create_app
from tests.support.asgi import serving

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.md")]
FENCED = re.compile(r"^(`{3,})(\w*)\n(.*?)^\1$", re.MULTILINE | re.DOTALL)
NAMED = re.compile(r"(?:#|//) (\S+\.\w+)\n")
SEES_EVERYTHING = """
    agents:
      bot: {type: http, url: "http://127.0.0.1/chat", tool_calls_path: tools, context_path: context}
"""


def blocks(page, language):
    found = FENCED.findall(page.read_text(encoding="utf-8"))
    return [text for _, kind, text in found if language in (kind, None)]


def examples(language):
    return [
        pytest.param(page, text, id=f"{page.stem}-{number}")
        for page in sorted(PAGES)
        for number, text in enumerate(blocks(page, language), 1)
    ]


@pytest.fixture
def beside(project, page, text, monkeypatch):
    """The files that the page shows, each under the name on its first line."""
    for folder in ("personas", "rubrics"):
        shutil.copytree(ROOT / folder, project.root / folder)
    for block in blocks(page, None):
        if (named := NAMED.match(block)) and not named[1].startswith("anek."):
            is_data = named[1].endswith((".csv", ".jsonl", ".md"))
            project.write(named[1], block[named.end() if is_data else 0 :].encode())
    for variable in re.findall(r"\$\{(\w+)", text):
        monkeypatch.setenv(variable, "set-for-the-test")


@pytest.mark.parametrize(("page", "text"), examples("gherkin"))
def test_every_feature_passes_anek_check(project, page, text, beside):
    plugins = [path.name for path in project.root.glob("*.py")]
    more = f"    plugins: {plugins}\n    backends: {{bank: {{url: 'http://localhost:9'}}}}\n"
    project.write("anek.config.yaml", SEES_EVERYTHING + more)
    project.write("features/shown.feature", text.encode())
    finished = project.anek("check", "features/shown.feature")
    assert finished.code == 0, finished.output


@pytest.mark.parametrize(("page", "text"), examples("yaml"))
def test_every_yaml_file_is_valid(project, page, text, beside):
    name = NAMED.match(text)[1]
    project.write(name, text.encode())
    if name == "anek.config.yaml":
        assert load_settings().model_fields_set - {"headers"} or "headers:" in text
    else:
        project.scenario('When I say "hi"', 'Then the response should contain "hi"')
        finished = project.anek("check", "features/test.feature")
        assert finished.code == 0, finished.output


def test_the_python_example_runs(project, capsys):
    project.scenario('When I say "hi"', 'Then the response should contain "email"')
    runpy.run_path(project.write("example.py", blocks(ROOT / "docs/reference.md", "python")[0]))
    assert capsys.readouterr().out == "Example neutral_baseline passed\n"


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.stem)
def test_every_link_leads_somewhere(page):
    def prose(file):
        return FENCED.sub("", file.read_text(encoding="utf-8"))

    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert anchor in slugs, f"{path}#{anchor}"


def test_the_reference_is_current():
    written = runpy.run_path(str(ROOT / "scripts/reference.py"))["page"]()
    current = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert written == current, "Run: python scripts/reference.py"


def test_the_readme_shows_real_output(project):
    readme = ROOT / "README.md"
    project.write("features/reset.feature", blocks(readme, "gherkin")[0])
    with serving(create_app()) as url:
        output = project.anek("run", "--agent", url, "--offline", "--explain").output
    for line in blocks(readme, "console")[0].splitlines():
        assert line.startswith("$") or line.removesuffix("…") in output
