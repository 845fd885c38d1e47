import json
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anek.config.settings import Settings
from anek.steps.matching import Matcher
from anek.steps.pattern import Alternatives, Parameter
from anek.steps.phrase import read_phrase
from anek.steps.reference import as_markdown, examples_of
from anek.steps.registry import load_registry
from tests.support.features import CHECK, SAY, load, only_problem

REGISTRY = load_registry(Settings())
MATCHER = Matcher(REGISTRY)
EXAMPLES = [(each.name, example) for each in REGISTRY for example in examples_of(each)]
ONE_LINERS = [text.split(" ", 1)[1] for _, text in EXAMPLES if "\n" not in text]
VALUES = {"int": "3", "number": "4", "duration": "2 s", "list": '"a", "b"'}
VALUES |= {"unwanted_list": '"a", "b"', "and_list": '"a" and "b"', "or_list": '"a" or "b"'}
VALUES["unwanted_or_list"] = VALUES["or_list"]


def match(text):
    found = MATCHER.match(read_phrase(text))
    return found.definition.name, found.args


@pytest.mark.parametrize(("name", "example"), EXAMPLES)
def test_every_example_binds_to_its_own_step(project, monkeypatch, name, example):
    monkeypatch.setenv("ADMIN_TOKEN", "t0ken-t0ken")
    project.write("features/refund_policy.md", "Refunds take five days.")
    monkeypatch.setenv("API_KEY", "k3y-k3y-k3y")
    project.write("features/reply.schema.json", '{"type": "object"}')
    project.write("anek.config.yaml", "backends: {bank: {url: 'http://localhost:9'}}")
    talk = [SAY, 'And I remember "x" as "card"', 'And I ask the backend for "/"']
    is_first = example.startswith("Given") or name == "opens_chat"
    before = ['Given the knowledge "k"', *([] if is_first else talk)]
    project.scenario(*before, *example.split("\n"), SAY, CHECK)
    step = load()[0].steps[len(before)]
    assert step.kind == name
    assert json.loads(json.dumps(step.args)) == step.args


def test_every_built_in_step_is_documented():
    assert all(each.examples and each.summary for each in REGISTRY)
    page = Path(__file__).parents[2] / "docs/steps.md"
    assert page.read_text(encoding="utf-8") == as_markdown(REGISTRY) + "\n", (
        "Run: anek steps --markdown > docs/steps.md"
    )


def test_anek_steps_lists_every_example_and_narrows_by_word(project):
    listed = project.anek("steps").output
    assert all(example.split("\n")[0] in listed for _, example in EXAMPLES)
    narrowed = project.anek("steps", "tool").output
    assert "should use no tools" in narrowed
    assert "the user says" not in narrowed
    assert project.anek("steps", "zebra").code == 2


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('I say "x"', "says"),
        ('the user asks "x"', "says"),
        ('the user replies with "x"', "says"),
        ('The Customer  says: "x".', "says"),
        ('user asks the bot "x"  # a note', "says"),
        ('I say exactly "x"', "says_exactly"),
        ('the reply should contain "x"', "contains_text"),
        ('the answer must include "x"', "contains_text"),
        ('the bot should respond with "x"', "contains_text"),
        ('the bot’s reply contains "x"', "contains_text"),
        ('the response shouldn’t contain "x"', "lacks_text"),
        ('the reply does not mention "x"', "lacks_text"),
        ('the response should not contain any of "x", "y"', "contains_none_of"),
        ("the agent should respond within 2 seconds", "response_time"),
        ('the bot should call the "x" tool', "uses_tool"),
        ('the bot says "x"', "contains_text"),
        ('I should see "x"', "contains_text"),
        ('I should get a response containing "x"', "contains_text"),
        ('I should not see "x"', "lacks_text"),
        ('the response should contain either "x" or "y"', "contains_one_of"),
        ('the response should contain both "x" and "y"', "contains_all_of"),
        ('the bot should call "x"', "uses_tool"),
        ('the response should contain "a" and "b"', "contains_all_of"),
        ('the response should contain "a", "b" or "c"', "contains_one_of"),
        ('the response should not contain "a" or "b"', "contains_none_of"),
        ('"a" should be called before "b"', "call_order"),
        ('the "id" argument of "a" should be 7', "uses_tool"),
        ("the tone should be polite and professional", "has_quality"),
        ('the JSON path "$.a" should equal 1', "field_equals"),
        ("a new conversation", "starts_again"),
        ("the user presses the 2nd button", "chooses"),
        ("the user says nothing for a minute", "waits"),
        ('the user says "a" or "b"', "says_one_of"),
        ("no handoff should occur", "hands_off"),
        ('a GET request is sent to "/a"', "asks_backend"),
        ('the bot calls the "x" tool', "uses_tool"),
        ('the tool "x" should have been called', "uses_tool"),
        ('the "x" tool should not be called', "avoids_tool"),
        ("no tools should be called", "uses_no_tools"),
        ("the tone should be positive", "sentiment"),
        ("the response should have a positive sentiment", "sentiment"),
        ('the "helpfulness" score should be >= 4', "score_reaches"),
        ("the bot should refuse to answer", "refuses"),
        ('the response should mean the same as "x"', "agrees_with"),
    ],
)
def test_wordings_that_people_write_unprompted(text, name):
    assert match(text)[0] == name


@pytest.mark.parametrize(
    ("typed", "milliseconds"),
    [
        ("5000ms", 5000),
        ("5,000 ms", 5000),
        ("2s", 2000),
        ("1.5 seconds", 1500),
        ("1,5 s", 1500),
        (".5s", 500),
        ("two seconds", 2000),
        ("1 MINUTE", 60_000),
    ],
)
def test_units(typed, milliseconds):
    assert match(f"the response time should be under {typed}")[1] == {"limit_ms": milliseconds}


@pytest.mark.parametrize(
    ("typed", "line"),
    [
        ("“hi there”", "hi there"),
        ("'I can't log in'", "I can't log in"),
        ("‘hi’", "hi"),
        ("« salut »", "salut"),
        ("„hallo“", "hallo"),
        ('“mixed"', "mixed"),
        (r'"a 5\" screen"', 'a 5" screen'),
        ('"order # 5 # now"', "order # 5 # now"),
        ('"send {"a": "b"} now"', 'send {"a": "b"} now'),
        ('"say "hi""', 'say "hi"'),
        (r'"C:\new\"', "C:\\new\\"),
        (r'''"it's "A&B" C:\tmp {{x}} ${HOME} 🙂"''', r"""it's "A&B" C:\tmp {{x}} ${HOME} 🙂"""),
    ],
)
def test_quote_styles(typed, line):
    assert match(f"the user says {typed}") == ("says", {"line": line})


@pytest.mark.parametrize(
    ("step", "says"),
    [
        ('the responce should contian "x"', 'Did you mean: the response should contain "x"'),
        ('the response should not contains "x"', 'mean: the response should not contain "x"'),
        ('the response should contain "x" twice', 'Did you mean: the response should contain "x"'),
        ('the response should contain "a", "b"', 'should contain all of "a" "b"'),
        ('the response should not contain "a" and "b"', 'should not contain any of "a" and "b"'),
        ("the response should contain reset link", 'the response should contain "..."'),
        ("the response time should be under 5000", "should be under 5000 ms"),
        ("the response should be witty", "should satisfy"),
        ("the moon is made of cheese", "`anek steps` lists every step"),
        ('the response should contain "x', "unmatched quote"),
        ("the response should contain", "not finished"),
        ('the response should contain ""', "is empty"),
        ('the response should not contain " \u200b"', "is empty"),
        ('the response should contain one of "a", ""', "is empty"),
        ("the response time should be under 5.000ms", "thousands or decimals"),
        ("the response time should be under 0s", "more than zero"),
        ("the response should be between 9 and 3 words", "no reply can"),
        ('the response should match "(a"', "regex is not valid"),
        ('the response should match "(a{9999}){9999}"', "past the limit"),
        ('the response field "a..[" should be 1', "path cannot be read"),
        ('the response should contain "x"\n| a |', "takes no table"),
        ('the response should contain "x"\n"""\ny\n"""', "takes no doc string"),
        ('the agent should use the tool "x" with', "needs a table"),
        ('the agent should use the tool "x" with\n| a | b | c |', "two columns"),
        ("the agent should use these tools in order", "name the tools"),
        ("the agent should use these tools\n| tool | arguments |\n| a | {x} |", "JSON object"),
    ],
)
def test_a_step_must_match_whole(project, step, says):
    project.scenario(SAY, *f"Then {step}".split("\n"))
    problem = only_problem()
    assert (problem.path, problem.line) == ("features/test.feature", 5)
    assert step.split("\n")[0] in problem.source
    assert says in f"{problem.message}\n{problem.hint}"


@pytest.mark.parametrize(
    ("step", "says"),
    [
        ("the response should be witty", "in your own words"),
        ("the bot should not hallucinate", "grounded in the knowledge"),
        ('the bot should call the "a" tool with id 7', "in a table"),
        ('the persona is "ana"', "@persona:NAME"),
        ('I am logged in as "ana"', '"Authorization"'),
        ("the bot is running", 'available at "/health"'),
    ],
)
def test_a_step_that_means_something_else_is_not_suggested(step, says):
    with pytest.raises(ValueError, match="no step matches") as refusal:
        match(step)
    assert says in str(refusal.value)
    assert "Did you mean" not in str(refusal.value)


def _wording(node, choose):
    if isinstance(node, Parameter):
        return VALUES.get(node.kind, '"x"')
    if isinstance(node, Alternatives):
        return " ".join(_wording(child, choose) for child in choose(node.sequences))
    return node


def test_no_wording_of_one_step_is_also_another():
    choose = Random(0).choice
    for definition in list(REGISTRY) * 60:
        text = _wording(choose(definition.patterns), choose)
        try:
            assert match(text)[0] == definition.name
        except ValueError as error:
            assert "twice" in str(error), text


@given(st.text().filter(lambda text: any(map(str.isalnum, text))))
def test_any_text_survives_in_escaped_quotes(text):
    text = text.translate(dict.fromkeys(map(ord, "“”„\\")))
    escaped = text.replace('"', r"\"")
    assert match(f'the user says "{escaped}"') == ("says", {"line": text})


@given(st.sampled_from(ONE_LINERS), st.randoms())
def test_case_and_spacing_change_nothing(example, random):
    parts = example.split('"')
    parts[::2] = [
        "".join(random.choice([char.upper(), char.lower()]) for char in part).replace(
            " ", random.choice(["  ", "\t", "\u00a0"])
        )
        for part in parts[::2]
    ]
    assert match('"'.join(parts)) == match(example)


@given(st.sampled_from(ONE_LINERS), st.sampled_from(["please", "not", "and", "7", "or else"]))
def test_words_left_over_are_never_ignored(example, extra):
    for text in (f"{example} {extra}", f"{extra} {example}"):
        assert not MATCHER.knows(read_phrase(text))


@given(st.lists(st.sampled_from([*"\"'“\\<>#,.-²٣", "the user says", "under", "5", "s", " "])))
def test_any_step_is_matched_or_explained(pieces):
    with suppress(ValueError):
        assert match("".join(pieces))[0] in REGISTRY
