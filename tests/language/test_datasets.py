import csv
import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from anek.datasets import rows
from tests.support.features import load, only_problem, refusal

ASK = 'When the user says "<question>"'
EXPECT = 'Then the response should contain "<answer>"'
ROWS = [("Where, José?", "no"), ('A "cheap" one', "42.50")]


def write(project, name, content, *steps):
    project.write(f"features/sub/{name}", content.encode())
    lines = ["Feature: F", f"@dataset:{name}", "Scenario Outline: S", *(steps or (ASK, EXPECT))]
    project.write("features/sub/a.feature", "\n".join(lines))


def pairs():
    return [(s.script.actions[0].text, s.steps[-1].args["text"]) for s in load()]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.csv", 'question,answer\n"Where, José?",no\n"A ""cheap"" one",42.50'),
        ("d.CSV", '\ufeffQuestion;ANSWER;\r\nWhere, José?;no;\r\n;;\r\nA "cheap" one;42.50;\r\n'),
        ("d.csv", 'sep=;\nanswer;question\nno;Where, José?\n42.50;A "cheap" one\n\n'),
        ("d.csv", 'Our FAQ, 2nd draft\n\nid, question, answer\n1, "Where, José?", no\n'
         'id, question, answer\n2, A "cheap" one , 42.50'),
        ("d.csv", 'question;answer;n\nWhere, José?;no;1\nA "cheap" one;42.50;2\n\nTotal;;3'),
        ("d.tsv", 'question\tanswer\nWhere, José?\tno\nA "cheap" one\t42.50'),
        ("d.jsonl", '{"question": "Where, José?", "answer": "no", "x": null}\n\n'
         '{"Question": "A \\"cheap\\" one", "answer": 42.50}\n'),
        ("d.json", json.dumps([{"question": q, "answer": a} for q, a in ROWS], indent=2)),
        ("d.yaml", '- question: Where, José?\n  answer: no\n'
         '- question: |\n    A "cheap" one\n  answer: 42.50'),
        ("d.yml", 'rows:\n- {question: "Where, José?", answer: no}\n'
         '- {question: A "cheap" one, answer: 42.50}'),
    ],
)  # fmt: skip
def test_every_format_gives_the_text_that_was_typed(project, name, content):
    write(project, name, content)
    assert pairs() == ROWS


def test_in_a_csv_of_one_column_a_comma_is_text(project):
    write(project, "d.csv", 'question\nhello, you; there\n"a, b"\n', ASK, "Then it is JSON")
    assert [s.script.actions[0].text for s in load()] == ["hello, you; there", "a, b"]


@pytest.mark.parametrize("ask", [ASK, "When I say <question>", 'When I say\n"""\n<question>\n"""'])
@pytest.mark.parametrize("value", ["what is <answer>?", 'exactly "x"', 'a" and "b', "42", "a # b"])
def test_a_value_is_only_ever_text(project, ask, value):
    write(project, "d.jsonl", json.dumps({"question": value, "answer": "<question>"}), ask, EXPECT)
    assert pairs() == [(value, "<question>")]
    assert load()[0].steps[0].kind == "says"


def test_a_value_outside_quotes_may_be_words_of_the_step(project):
    content = 'verb,what\ncontain,"""a"""\nnot contain,b c\ncontain one of,"""a"", ""b"""'
    write(project, "d.csv", content, 'When I say "\\<b>"', "Then the response should <verb> <what>")
    assert [(s.steps[1].kind, s.steps[1].args) for s in load()] == [
        ("contains_text", {"text": "a"}),
        ("lacks_text", {"text": "b c"}),
        ("contains_one_of", {"texts": ["a", "b"]}),
    ]
    assert load()[0].script.actions[0].text == "<b>"


cells = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r"), max_size=8)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(project, values, separator):
    values = [(f"q{question}q", f"a{answer}a") for question, answer in values]
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([("question", "answer"), *values])
    write(project, "d.csv", saved.getvalue())
    assert pairs() == values


@pytest.mark.parametrize(
    ("name", "content", "place", "says"),
    [
        ("d.csv", "question,answer\n", "d.csv:1", "holds no rows"),
        ("d.csv", "qestion,answer\na,b", "a.feature:4", 'Did you mean "qestion"?'),
        ("d.csv", "question,answer\na,b\nWell, hello,c", "d.csv:3", "has 3 cells"),
        ("d.csv", 'question,answer\na,b\n"open,c\nd,e', "d.csv:3", "not valid CSV"),
        ("d.csv", 'question,answer\n"a\nb",c\nd,', "d.csv:4", "is empty"),
        ("d.csv", "question,answer\na,b\nc", "d.csv:3", "no value for <answer>"),
        ("d.csv", "question,answer,Answer\na,b,c", "d.csv:1", "two columns"),
        ("d.jsonl", '{"question": "a", "answer": "b"}\n{"question": "c"}', "d.jsonl:2", "<answer>"),
        ("d.jsonl", '{"question": "a", "answer": "b"}\n{"question": ', "d.jsonl:2", "valid JSON"),
        ("d.jsonl", '{"question": "a", "question": "b"}', "d.jsonl:1", "set twice"),
        ("d.jsonl", '{"question": "\\ud83d", "answer": "b"}', "d.jsonl:1", "surrogate"),
        ("d.csv", "question,answer\na,1\nb,2\nTotal,3", "d.csv:4", "sum of the others"),
        (
            "d.jsonl",
            '{"question":"a","answer":"b"}\n{"question":"c","answer":NaN}',
            "d.jsonl:2",
            "no value for <answer>",
        ),
        ("d.jsonl", '"text"', "d.jsonl:1", "not an object"),
        ("d.jsonl", '{"a":' * 200_000, "d.jsonl:1", "nested too deeply"),
        ("d.yaml", "- question: a\n  answer: b\n- just text", "d.yaml:3", "column: value"),
        ("d.yaml", "question: a", "d.yaml:1", "list of rows"),
        ("d.xlsx", "PK", "d.xlsx", "CSV UTF-8"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_dataset_names_the_row(project, name, content, place, says):
    write(project, name, content)
    problem = str(only_problem())
    assert problem.startswith(f"features/sub/{place}:")
    assert says in problem


def test_a_value_that_is_no_number_is_shown_in_its_step(project):
    check = "Then the response should be under <n> words"
    write(project, "d.csv", "question,n\na,5\nb,n/a", ASK, check)
    problem = only_problem()
    assert (problem.line, problem.hint) == (3, "It reads: the response should be under n/a words")


def test_a_dataset_must_exist_and_be_used(project):
    write(project, "d.csv", "question\na", 'When I say "hi"', "Then it is JSON")
    assert "no step uses the dataset" in str(only_problem())
    write(project, "d.csv", "")
    (project.root / "features/sub/d.csv").rename(project.root / "features/sub/dd.csv")
    assert 'Did you mean "dd.csv"?' in str(only_problem())


def test_ten_thousand_rows_load_and_their_mistakes_stay_short(project):
    lines = [f"q{number},a{number}" for number in range(10_000)]
    write(project, "d.csv", "\n".join(["question,answer", *lines]))
    scenarios = load()
    assert len({scenario.id for scenario in scenarios}) == 10_000
    assert (scenarios[-1].row, scenarios[-1].row_line) == (10_000, None)
    write(project, "d.csv", "question,answer\na,b\n" + "a,\n" * 500)
    assert len(refusal().problems) == 11
    assert "490 more mistakes" in str(refusal())


def test_the_row_limit(project, monkeypatch):
    monkeypatch.setattr(rows, "MAX_ROWS", 2)
    write(project, "d.csv", "question,answer\n" + "a,b\n" * 3)
    assert "limit of 2 rows" in str(only_problem())
