import json
from pathlib import Path

import pytest

from anek.config.loading import load_settings
from anek.errors import Refused
from anek.personas import Persona, Rules, all_personas, load_personas
from anek.personas.persona import Padding

HABITS = ["dictating_user", "hasty_thumbs", "keyword_typer"]
ANA = """\
name: ana
description: Writes briefly.
english_proficiency: native
traits:
  - terse
  - no
sample_phrases:
  - yes
  - 007
  - 12:30
"""
EXAMPLES = Path(__file__).parents[2] / "examples" / "personas"


def load(**flags):
    return load_personas(load_settings(**flags))


def test_the_bundled_five_are_the_default_and_the_baseline_is_first(project):
    personas = load()
    assert list(personas)[5:] == HABITS
    assert all_personas(personas) == [
        "neutral_baseline",
        "elderly_user",
        "gen_z_user",
        "indian_english",
        "maria_garcia",
    ]
    assert [bool(persona.rules) for persona in personas.values()] == [False, *[True] * 7]


def test_the_flag_beats_the_config_which_beats_the_folder(project):
    for folder in ("personas", "configured", "flagged"):
        project.write(f"{folder}/a.yaml", f"name: from_{folder}\ndescription: x")
    assert list(load()) == ["neutral_baseline", "from_personas", *HABITS]
    project.write("anek.config.yaml", "personas_dir: configured")
    assert list(load()) == ["neutral_baseline", "from_configured", *HABITS]
    assert list(load(personas_dir="flagged")) == ["neutral_baseline", "from_flagged", *HABITS]


def test_a_personas_folder_of_something_else_is_passed_over(project):
    project.write("personas/__init__.py", "")
    assert "maria_garcia" in load()


@pytest.mark.parametrize(
    ("folder", "message"), [("nope", "does not exist"), ("bare", "no persona")]
)
def test_a_folder_that_was_asked_for_must_hold_personas(project, folder, message):
    project.write("bare/readme.txt", "")
    with pytest.raises(Refused, match=message):
        load(personas_dir=folder)


def test_text_that_yaml_would_type_stays_text(project):
    project.write("personas/ana.yaml", ANA)
    ana = load()["ana"]
    assert (ana.traits, ana.sample_phrases) == (["terse", "no"], ["yes", "007", "12:30"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ana.yml", ANA),
        ("team/ANA.YAML", ANA),
        ("ana.yaml", "\ufeff" + ANA),
        ("ana.yaml", ANA.replace("\n", "\r\n")),
        ("ana.yaml", ANA.replace("  -", "\t-")),
        ("ana.yaml", ANA.replace("native", "Native").replace("name: ana", "Name: Ana")),
        ("ana.yaml", ANA.replace("sample_phrases", "Sample phrases")),
        ("ana.yaml", ANA.replace("Writes briefly.", "“Writes briefly.”")),
        ("ana.yaml", "---\n" + ANA.replace("  - no\n", "  - no\n  -\n\n")),
    ],
)
def test_a_file_as_editors_save_it_reads_as_the_clean_one(project, name, text):
    project.write("clean/ana.yaml", ANA)
    project.write(f"personas/{name}", text.encode())
    project.write("personas/._ana.yaml", b"\0\5\x16\7")
    assert load()["ana"].model_dump() == load(personas_dir="clean")["ana"].model_dump()


def test_every_mistake_in_every_file_is_reported_with_its_place(project):
    project.write("personas/a.yaml", ANA.replace("traits", "trates").replace("native", "good"))
    project.write("personas/b.yaml", "name: b")
    project.write("personas/c.yaml", ANA)
    project.write("personas/d.yml", ANA)
    result = project.anek("personas", "validate", "personas")
    assert result.code == 2
    for expected in (
        'personas/a.yaml:4: unknown key "trates"',
        'Did you mean "traits"?',
        "personas/a.yaml:3: english_proficiency should be 'native', 'fluent'",
        'personas/b.yaml:1: "description" is missing',
        'personas/d.yml:1: the name "ana" is taken by personas/c.yaml',
    ):
        assert expected in result.output


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", '"name" is missing'),
        ("- name: a", 'should be "key: value" lines'),
        ("name: a,b\ndescription: x", "name takes up to 80 letters"),
        ("name: neutral_baseline\ndescription: x\nrules: {casing: lower}", "is the control"),
        (ANA + "behaviour: angry", "behaviour should be 'impatient'"),
        (ANA + "rules: {swap: {a: b}}", 'Did you mean "swaps"?'),
        (ANA + "rules: {typos: 0}", "would change no line"),
        (ANA + "rules: {typos: lots}", "should be a percentage"),
        (ANA + "rules:\n  swaps:\n    '?': what", "can only replace words"),
        (ANA + "rules:\n  swaps:\n    the: []", 'write "" to drop the word'),
        (ANA + "rules:\n  swaps:\n    the:\n", 'write "" to drop the word'),
        (ANA + "rules:\n  swaps:\n    soon: by Friday", 'p.yaml:13: this rule would add "Friday"'),
        (ANA + "rules:\n  padding:\n    after: Call 555-0100", 'would add "555-0100"'),
    ],
)
def test_validate_refuses_a_bad_persona(project, text, message):
    project.write("p.yaml", text)
    result = project.anek("personas", "validate", "p.yaml")
    assert result.code == 2
    assert message in result.output


def test_validate_refuses_a_file_that_is_not_there(project):
    result = project.anek("personas", "validate", "gone.yaml")
    assert (result.code, "gone.yaml: cannot be read" in result.output) == (2, True)


def test_behaviour_takes_either_spelling(project):
    project.write("personas/ana.yaml", ANA + "Behavior: Skeptical, changes their mind")
    assert load()["ana"].behaviour == ["sceptical", "changes_their_mind"]


def test_the_examples_are_valid_and_show_every_behaviour(project):
    assert project.anek("personas", "validate", *EXAMPLES.iterdir()).code == 0
    behaviours = {name for each in load(personas_dir=EXAMPLES).values() for name in each.behaviour}
    assert behaviours == {"impatient", "vague", "sceptical", "changes_their_mind"}


def test_list_shows_each_persona_as_text(project):
    project.write("personas/ana.yaml", 'name: ana\ndescription: "Says [/bold] and \\e[2J"')
    table = project.anek("personas", "list").output
    assert "Says [/bold] and \\x1b[2J" in table
    listed = json.loads(project.anek("personas", "list", "--json").stdout)
    assert [each["name"] for each in listed] == ["neutral_baseline", "ana", *HABITS]
    assert listed[1]["path"] == "personas/ana.yaml"


@pytest.mark.parametrize("model", [Persona, Rules, Padding])
def test_the_published_schema_describes_every_field(model):
    fields = model.model_json_schema()["properties"]
    assert [name for name, field in fields.items() if not field.get("description")] == []
