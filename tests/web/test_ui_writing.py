"""What the REST API of `anek ui` will write, check and complete."""

from textwrap import dedent

import pytest

from anek.logs.drafting.notes import NO_CHECK_KNOWN, STAND_IN_CHECK
from anek.steps.matching import Matcher
from anek.steps.phrase import read_phrase
from anek.steps.registry import Registry, built_in_steps
from anek.ui.completion import completions
from anek.ui.refusals import in_ui_words
from anek.ui.vocabulary import vocabulary_of

SECRET = "sk-live-0123456789abcdef"
GREETS = 'When the user says "hi"', 'Then the response should contain "Hello"'
FILE = "/features/features/test.feature"
PLUGIN = """
    import anek
    print("loading")

    @anek.step("the reply should rhyme with {word}")
    def rhymes(context, word):
        return True
"""


def edited(ui, change):
    opened = ui.api.get(FILE).json()
    return ui.api.put(FILE, json={"text": change(opened["text"]), "version": opened["version"]})


def problems(ui, text):
    response = ui.api.post("/check", json={"path": "features/test.feature", "text": text})
    return response.json()["problems"]


def everything_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_only_a_feature_file_inside_the_project_is_written(project, ui, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "x.feature").write_text("theirs")
    project.scenario(*GREETS)
    for link, target in {
        "out.feature": outside / "x.feature",
        "dangling.feature": outside / "new.feature",
        "folder": outside,
        "config.feature": project.write("anek.config.yaml", "repeat: 1\n"),
        "hidden": project.write(".git/config", "").parent,
        "loop.feature": "loop.feature",
    }.items():
        (project.root / "features" / link).symlink_to(target)
    (project.root / "features/a_folder.feature").mkdir()
    before = everything_in(project.root) | everything_in(outside)
    for path in (
        *("features/out.feature", "features/dangling.feature", "features/folder/new.feature"),
        *("features/config.feature", "features/hidden/x.feature", "features/loop.feature"),
        *(f"%2E%2E/{outside.name}/y.feature", f"{outside}/y.feature", "features/x.py"),
        *(".git/x.feature", "anek-results/x.feature", "features/.feature", "a%00.feature"),
        *("features/a_folder.feature", "features/test.feature/x.feature", "a" * 5000 + ".feature"),
    ):
        response = ui.api.put(f"/features/{path}", json={"text": "mine", "version": None})
        assert response.status_code == 422, path
    assert everything_in(project.root) | everything_in(outside) == before
    assert [file["path"] for file in ui.api.get("/features").json()] == ["features/test.feature"]


def test_a_save_keeps_the_files_link_mode_and_line_ends(project, ui):
    real = project.write("shared/real.feature", b"\xef\xbb\xbfFeature: A\r\n# one\r\n")
    real.chmod(0o640)
    (project.root / "features").mkdir()
    (link := project.root / "features/test.feature").symlink_to(real)
    saved = edited(ui, lambda text: text.replace("one", "two")).json()
    assert real.read_bytes() == b"\xef\xbb\xbfFeature: A\r\n# two\r\n"
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert saved["version"] == ui.api.get(FILE).json()["version"]

    assert ui.api.put(FILE, json={"text": "new", "version": None}).status_code == 409
    real.unlink()
    assert ui.api.put(FILE, json={"text": "x", "version": saved["version"]}).status_code == 409
    assert list(real.parent.iterdir()) == []


def test_a_hidden_secret_survives_a_save(project, ui):
    project.write("anek.config.yaml", f"headers: {{X-Token: {SECRET}, X-Key: {SECRET[::-1]}}}\n")
    steps = [f'Given the header "X-Token" is "{each}"' for each in (SECRET, SECRET[::-1])]
    file = project.scenario(*steps, *GREETS)
    written = file.read_text()
    assert SECRET not in ui.api.get(FILE).text
    assert edited(ui, lambda text: f"# new\n{text}").status_code == 200
    assert file.read_text() == f"# new\n{written}"
    refused = edited(ui, lambda text: text.replace("X-Token", "X-Other", 1))
    assert "hidden secret was changed" in refused.text
    assert file.read_text() == f"# new\n{written}"


def test_the_problems_are_those_of_anek_check(project, ui):
    project.write("anek.config.yaml", "default_agent_endpoint: http://127.0.0.1/chat\n")
    for wrong in (
        "Then the moon is full",
        'Then the "kindness" score should be at least 4',
        'Then the agent should use the tool "refund"',
        'And the response should contain "${NOT_SET_ANYWHERE}"',
        "@persona:nobody\nScenario: Empty",
    ):
        text = project.scenario(*GREETS, wrong).read_text()
        printed = project.anek("check").output
        found = problems(ui, text)
        assert len(found) == printed.count("error:") > 0, printed
        for each in found:
            assert f"{each['path']}:{each['line']}: {each['message']}" in printed


def test_a_scenario_checked_alone_has_the_problems_that_it_has_in_its_file(ui):
    text = dedent("""\
        Feature: A
        Background:
          Given the moon
        @persona:nobody
        # a note
        Scenario: Tagged
          When I say:
            ```
            Scenario: only text
            ```
          Then the sun
        Rule: B
        Background:
          When I say "hi"
        Scenario: Inherits a reply
          Then the reply should contain "a"
        Scenario Outline: Rows
          Then the reply should be under <n> words
          @pass_rate:x
          Examples:
            | n    |
            | 5    |
            | many |""")
    whole, spans = problems(ui, text), set()
    assert [each["line"] for each in whole] == [3, 4, 11, 19, 23]
    for line in range(1, 25):
        asked = {"path": "features/test.feature", "text": text, "line": line}
        found = ui.api.post("/check", json=asked).json()
        spans.add(span := tuple(found["lines"]))
        assert found["problems"] == [each for each in whole if span[0] <= each["line"] <= span[1]]
    assert spans == {(1, 23), (4, 11), (15, 16), (17, 23)}


def test_a_plugins_steps_are_known_once_it_is_saved_and_its_crash_is_survived(project, ui):
    text = project.scenario(GREETS[0], 'Then the reply should rhyme with "cat"').read_text()
    assert [each["line"] for each in problems(ui, text)] == [5]
    project.write("anek.config.yaml", f"plugins: steps.py\nanthropic_api_key: {SECRET}\n")
    project.write("steps.py", f"raise ValueError('{SECRET}')")
    assert problems(ui, text)[0]["message"].endswith("ValueError: [redacted]")
    project.write("steps.py", "import os\nos._exit(9)\n")
    assert [each["message"] for each in problems(ui, text)] == ["the check did not finish"]
    project.write("steps.py", PLUGIN)
    assert problems(ui, text) == []
    [offer] = ui.api.post("/complete", json={"typed": "Then the reply should rhy"}).json()
    assert offer["line"] == 'Then the reply should rhyme with ""'


def test_a_draft_is_not_accepted_with_a_mistake_and_no_other_file_is_dropped(project, ui):
    def review(action, path, **more):
        version = ui.api.get(f"/features/{path}").json()["version"]
        return ui.api.post(f"/drafts/{action}", json={"path": path, "version": version} | more)

    draft = "anek-drafts/01_a.feature"
    for step in ("Then the moon is full", f"# {NO_CHECK_KNOWN}\n{STAND_IN_CHECK}"):
        project.write(draft, f"@anek:draft @a\nFeature: A\nScenario: B\n{GREETS[0]}\n{step}\n")
        assert review("accept", draft).json()["detail"].startswith(f"{draft}:")
    assert review("drop", draft, version="older").status_code == 409
    project.write(draft, "@anek:draft @a\nFeature: A\nScenario: B\n" + "\n".join(GREETS))
    assert review("accept", draft).json()["path"] == "features/a.feature"
    assert (project.root / "features/a.feature").read_text().startswith("@a\nFeature: A")

    own = project.scenario(*GREETS, tags="@anek:draft")
    assert review("drop", "features/test.feature").status_code == 422
    assert own.exists()


def test_each_example_can_be_typed_with_completion_and_every_offer_is_a_step():
    registry = Registry(built_in_steps())
    matcher, known = Matcher(registry), vocabulary_of(registry, [])
    for step in known.steps:
        example = f"{step.phase.title()} {step.examples[0]}".partition("\n")[0]
        typed = example.partition(' "')[0][:-1]
        offers = [offer.example for offer in completions("", typed, known)]
        assert example in offers or typed == "Then th"
        for offer in offers:
            assert matcher.knows(read_phrase(offer.partition(" ")[2])), offer


@pytest.mark.parametrize(
    ("above", "typed", "first"),
    [
        ("# language: es\n", "  Cuando I tr", 'Cuando I try to "" within 8 turns'),
        ("", "@smoke @persona:a", "@smoke @persona:ana"),
        ("", "Sce", "Scenario: "),
        ("", "Then polite", "Then the response should be polite"),
        ('When I say "hi"\n', "And ", 'And the user says ""'),
        ('When I say:\n"""\n', "Then the", None),
        ("", 'When I say "the', None),
    ],
)
def test_what_is_offered_first(above, typed, first):
    offers = completions(above, typed, vocabulary_of(Registry(built_in_steps()), ["ana"]))
    assert (offers[0].line if offers else None) == first


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Or pass --offline --tags: why", "Or use “Offline” and “Tags”: why"),
        ("as in --model ollama/llama3.1.", "as in model: ollama/llama3.1 in the config."),
        ("`anek steps` lists every step.", "“Steps”, in the editor, lists every step."),
        ("Pass --frozen.", "Use --frozen (in a terminal)."),
        ("Write it: anek run --repeat 5 --offline", None),
        ('    | When I say --tags\nno persona "--tags" in a--tags.feature', None),
    ],
)
def test_a_refusal_names_what_the_page_has(written, shown):
    assert in_ui_words(written, {"offline": "Offline", "tags": "Tags"}) == (shown or written)
