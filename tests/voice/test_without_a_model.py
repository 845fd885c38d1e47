"""What a team with no key gets: the rule voices, the personas by habit, and a way to go live."""

import pytest

from tests.support.model_server import ModelServer
from tests.support.voices import reword

FEATURE = """\
Feature: F
  {tags}
  Scenario: S
    When the user says "{line}"
    Then the response should contain "ok"
"""


@pytest.fixture
def run(project, bot):
    def run(tags, *flags, line="I forgot my password"):
        project.write("features/test.feature", FEATURE.format(tags=tags, line=line))
        result = project.anek("run", "--agent", bot(lambda message: "ok").chat, "--offline", *flags)
        assert result.code == 0, result.output
        return {each["persona"]: each["turns"][0] for each in project.results["trials"]}

    return run


def test_the_personas_by_habit_speak_only_when_named(project, run):
    assert len(run("@all_personas")) == 5
    assert list(run("@all_personas", "--personas", "hasty_thumbs")) == ["hasty_thumbs"]
    project.write("personas/ana.yaml", "name: ana\ndescription: x\nin_all_personas: no")
    turns = run("@all_personas @persona:keyword_typer")
    sent = {name: turn["sent"] for name, turn in turns.items()}
    assert sent == {"neutral_baseline": "I forgot my password", "keyword_typer": "forgot password"}


def test_a_line_in_another_language_is_counted_as_left_alone(project, run):
    assert {turn["sent"] for turn in run("@all_personas", line="取消我的卡").values()} == {
        "取消我的卡"
    }
    assert project.results["voices"] == {"as_written": 1, "other_language": 4}


@pytest.mark.parametrize(("config", "is_live"), [("", True), ("offline: true\n", False)])
def test_a_key_that_is_set_after_init_is_used(project, closing, monkeypatch, config, is_live):
    assert (project.anek("init").code, project.anek("run").code) == (0, 0)
    assert "rules" in project.results["voices"]
    model = closing(ModelServer(reword))
    model.use_as_claude(monkeypatch)
    with (project.root / "anek.config.yaml").open("a") as file:
        file.write(config)
    assert (project.anek("run").code, "model" in project.results["voices"]) == (0, is_live)
