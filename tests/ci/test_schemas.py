import json
import re
from functools import cache
from pathlib import Path

import pydantic
import pytest
import yaml
from jsonschema import Draft7Validator

from anek.analysis.analyse import analyse
from anek.commands.schema import json_schema
from anek.config.loading import load_settings
from anek.errors import Refused
from anek.inputs.validation import validate
from anek.inputs.yaml_file import parse_yaml
from anek.personas import Persona
from anek.rubrics.model import Rubric
from tests.support.runs import make_run

ROOT = Path(__file__).parents[2]
FILES = {
    "config": ["anek.config.yaml.example", "examples/**/anek.config.yaml"],
    "persona": ["personas/*.yaml", "examples/personas/*.yaml"],
    "rubric": ["rubrics/*.yaml", "examples/rubrics/*.yaml", "anek/rubrics/builtin/*.yaml"],
}
IN_DOCS = {"config": "anek.config", "persona": "personas/", "rubric": "rubrics/"}
WHO = "name: a\ndescription: b\n"
HTTP = "agents:\n  a:\n    type: http\n    url: http://localhost\n    "
ONE = "criteria:\n- name: a\n  description: b\n  "

ACCEPTED = {
    "config": [
        "timeout: 30s",
        "timeout: 500 ms",
        "min_pass_rate: 80%",
        "min_pass_rate: 0.8",
        "max_persona_gap: 10",
        "concurrency: ${N:-4}\noffline: ${OFF:-true}\ntimeout: ${T:-3}\nmin_win_rate: ${W:-50}",
        'concurrency: "4"',
        "offline: 'yes'",
        "plugins: steps.py",
        "metrics: helpfulness, coherence",
        "model:\nheaders:",
        "Min Pass Rate: 80\nresults-dir: out",
        "headers:\n  X-Version: 2",
        "thresholds:\n  helpfulness: 3.5\n  fail_on: critical",
        HTTP + "accept_statuses: 404\n    method: post\n    timeout: 5s\n    end_event: done",
        HTTP + "setup:\n      url: /login\n      token_path: token",
        HTTP + "body:\n      q: '{{message}}'\n      n: [1, null]",
        "agents:\n  a:\n    Type: OpenAI\n    URL: http://localhost/v1",
        "providers:\n  mine:\n    base_url: http://localhost\n    price: {input: 1, output: 2}",
    ],
    "persona": [
        "Name: a\nDescription: b\nSample phrases: hi",
        WHO + "traits: terse\nenglish_proficiency: Basic",
        WHO + "behavior: Skeptical, changes their mind",
        WHO + "behaviour: [vague, impatient]",
        WHO + "rules:\n  typos: 5%\n  swaps:\n    to: 2\n    you: [u, ya]",
    ],
    "rubric": [
        "criteria: [helpfulness]",
        "criteria:\n  clear: Is it clear?\n  kind:\n    Description: Is it kind?\n    weight: 40%",
        ONE + "scale: 1-10",
        ONE + "scale: [0, 3]",
        ONE + "scale:\n    1: bad\n    3: good",
        ONE + "scale: {min: 0, max: 2}",
        ONE + "labels: good, bad",
        ONE + "labels: [good, bad]",
        ONE + "labels:\n    good: 1\n    bad: {value: 0}",
        ONE + "labels:\n  - good: 1\n  - bad: 0",
    ],
}
REJECTED = {
    "config": [
        "timeuot: 30",
        "timeout: soon",
        "timeout: -1",
        "concurrency: 0",
        "min_pass_rate: 180%",
        "offline: maybe",
        "thresholds:\n  helpfulness: high",
        HTTP + "respnse_path: a",
        HTTP + "setup:\n      url: /a\n      tokn_path: a",
        "agents:\n  a:\n    type: pigeon\n    url: http://localhost",
        "agents:\n  a:\n    type: http",
    ],
    "persona": ["name: a", WHO + "trait: x", WHO + "behaviour: odd", WHO + "rules:\n  typo: 5"],
    "rubric": [
        "name: a",
        ONE + "wieght: 1",
        ONE + "scale: {mni: 1}",
        ONE + "scope: week",
        "criteria:\n  a:\n    descripton: b",
    ],
}


@cache
def validator(name):
    return Draft7Validator(json_schema(name))


def as_an_editor_reads(text):
    return json.loads(json.dumps(yaml.safe_load(text)))


def anek_accepts(project, name, text):
    try:
        if name == "config":
            load_settings(project.write("anek.config.yaml", text))
        else:
            validate(Persona if name == "persona" else Rubric, parse_yaml(text, "typed.yaml"))
    except Refused:
        return False
    return True


@pytest.mark.parametrize("name", [*FILES, "results"])
def test_the_committed_copy_is_current(project, name):
    printed = json.loads(project.anek("schema", name).stdout)
    Draft7Validator.check_schema(printed)
    if name == "results" and pydantic.VERSION.startswith("2.12."):
        pytest.skip("this pydantic leaves out the docstrings of dataclasses")
    file = f"schemas/{name}.schema.json"
    assert printed == json.loads((ROOT / file).read_bytes()), f"Run: anek schema {name} > {file}"


@pytest.mark.parametrize("name", FILES)
def test_every_bundled_file_and_example_is_valid(name):
    texts = [file.read_text("utf-8") for pattern in FILES[name] for file in ROOT.glob(pattern)]
    assert len(texts) >= 2
    for page in ROOT.glob("docs/*.md"):
        texts += re.findall(f"```yaml\n(# {IN_DOCS[name]}.*?)```", page.read_text("utf-8"), re.S)
    for text in texts:
        validator(name).validate(as_an_editor_reads(text))


@pytest.mark.parametrize(
    ("name", "text", "valid"),
    [
        (name, text, cases is ACCEPTED)
        for cases in (ACCEPTED, REJECTED)
        for name, texts in cases.items()
        for text in texts
    ],
)
def test_the_schema_agrees_with_anek(project, name, text, valid):
    assert anek_accepts(project, name, text) == valid
    assert validator(name).is_valid(as_an_editor_reads(text)) == valid


def test_results_are_valid_and_closed(project, bot):
    project.scenario('When the user says "hi"', 'Then the response should contain "hi"')
    project.anek("run", "--agent", bot(str.upper).chat)
    validator("results").validate(project.results)
    assert not validator("results").is_valid(project.results | {"surprise": 1})
    run = make_run(scenarios=2, agents=("a", "b"), repeat=2, scores=True, spans=True, errors=0.1)
    validator("results").validate(json.loads(analyse(run).model_dump_json()))


def test_a_name_may_be_plural_but_not_unknown(project):
    assert project.anek("schema", "Personas").stdout == project.anek("schema", "persona").stdout
    assert project.anek("schema", "lock").code == 2
