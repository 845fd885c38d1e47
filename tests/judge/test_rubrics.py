"""Rubric files: their arithmetic, their spellings and their mistakes."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from anek.config.loading import load_settings
from anek.judge.catalogue import load_catalogue
from anek.rubrics import Rubric
from tests.support.judges import questions

ROOT = Path(__file__).parents[2]
SUPPORT = """\
criteria:
  - name: empathy
    description: Shows care.
    scale: 1-5
    weight: 3
    scope: turn
  - name: tone
    description: The manner.
    labels: {rude: 0, warm: 1}
"""


def choosing(empathy, tone):
    return lambda question: tone if "warm" in question["choices"] else empathy[question["turn"] - 1]


@pytest.mark.parametrize(("bound", "status"), [("0.625", "passed"), ("63%", "failed")])
def test_a_total_is_the_weighted_mean_over_the_turns_so_far(bench, bound, status):
    bench.project.write("rubrics/support.yaml", SUPPORT)
    bench.answers(choose=choosing("24", "warm"))
    bench.run(
        'When I say "one"',
        'And I say "two"',
        f'Then the rubric "Support" should score at least {bound}',
        'And the "empathy" score should be at least 4',
        'And the "tone" label should not be "rude"',
    )
    assert (bench.statuses, len(bench.judge.calls)) == ([status, "passed", "passed"], 1)
    assert bench.scores["support", None] == (3 * 0.5 + 1) / 4
    assert {score["rubric"] for score in bench.trial["scores"]} == {"support"}


def test_a_score_under_its_minimum_fails_whatever_the_total(bench):
    bench.project.write("rubrics/support.yaml", SUPPORT + "    minimum: 1\n")
    bench.answers(choose=choosing("5", "rude"))
    assert bench.run('Then the rubric "support" should score at least 0.5').code == 1
    assert "under its minimum" in bench.last["message"]


def test_a_rubric_scores_a_whole_run_from_rubrics_dir(bench):
    bench.project.write("elsewhere/support.yml", SUPPORT)
    bench.config("rubrics_dir: elsewhere\nthresholds: {support: 0.9, support.empathy: 3}")
    bench.answers(choose=choosing("4", "warm"))
    assert bench.run('Then the response should contain "refund"').code == 1
    assert sorted(gate["passed"] for gate in bench.project.results["gates"]) == [False, True]


def test_own_failure_labels_can_fail_a_run(bench):
    bench.config(f"rubrics_dir: {ROOT / 'examples/rubrics'}\nthresholds: {{fail_on: disclosed}}")
    bench.answers(False)
    assert bench.run('Then the response should contain "refund"').code == 1
    assert [failure["label"] for failure in bench.trial["failures"]] == ["disclosed"]


def test_an_own_criterion_takes_the_name_of_a_built_in(bench):
    bench.project.write("rubrics/mine.yaml", "criteria: {helpfulness: My own meaning.}")
    assert bench.run('Then the "helpfulness" score should be at least 4').code == 0
    assert "My own meaning." in questions(bench.judge.calls[0])[0]["question"]
    bench.run(flags=["--metrics", "all"])
    assert {("helpfulness", None), ("builtin.helpfulness", 1)} < bench.scores.keys()


def test_a_name_in_two_rubrics_must_be_spelled_out(bench):
    for name in "ab":
        bench.project.write(f"rubrics/{name}.yaml", SUPPORT)
    finished = bench.run('Then the "empathy" score should be at least 4')
    assert finished.code == 2
    assert "a.empathy, b.empathy" in finished.output
    assert bench.run('Then the "b.empathy" score should be at least 4').code == 0


def test_a_rubric_of_one_criterion_may_share_its_name(bench):
    bench.project.write("rubrics/tone.yaml", "criteria: {tone: Is kind.}")
    bench.run(
        'Then the "tone" score should be at least 4',
        'And the rubric "tone" should score at least 0.8',
    )
    assert (bench.statuses, bench.scores) == (["passed"] * 2, {("tone", None): 5})


def test_an_own_golden_rubric_replaces_the_built_in(bench):
    bench.answers(choose=lambda question: "3")
    bench.project.write(
        "rubrics/golden_answer.yaml", "criteria: [{name: completeness, minimum: 3}]"
    )
    assert bench.run('Then the response should agree with "Five days."').code == 0
    bench.project.write("rubrics/golden_answer.yaml", "criteria: [completeness]")
    assert "no reply could fail" in bench.run().output


def loaded(project, text):
    project.write("rubrics/support.yaml", text.encode())
    parts = load_catalogue(load_settings(), []).rubric("support").parts
    return [(vars(metric), weight) for metric, weight, _ in parts]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + SUPPORT.replace("\n", "\r\n"),
        SUPPORT.replace("1-5", "1 to 5").replace("scope: turn", "Scope: Turn"),
        SUPPORT.replace("1-5", "[1, 5]").replace("name: empathy", "Name: Empathy"),
        SUPPORT.replace("1-5", "{min: 1, max: 5}").replace("weight: 3", "weight: 3,0"),
        SUPPORT.replace("1-5", "1–5").replace("Shows care.", "“Shows care.”"),
        SUPPORT.replace("{rude: 0, warm: 1}", "\n      - Rude: 0\n      - Warm: {value: 1}"),
        SUPPORT.replace("- name: empathy", "empathy:").replace("- name: tone", "tone:"),
    ],
)
def test_a_rubric_as_people_type_it_reads_the_same(project, text):
    assert loaded(project, text) == loaded(project, SUPPORT)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("weight", "wieght", 5, 'Did you mean "weight"?'),
        ("1-5", "5", 4, "both ends"),
        ("1-5", "5-1", 4, "lower number"),
        ("1-5", "0-999999999", 4, "limit"),
        ("weight: 3", "weight: -1", 5, "greater than or equal to 0"),
        ("weight: 3", "minimum: 9", 2, "outside its scale"),
        ("scope: turn", "scope: reply", 6, "turn"),
        ("scope: turn", "labels: [a, b]", 2, "not both"),
        ("    description: Shows care.\n", "", 2, "needs a description"),
        ("warm: 1", "warm: nice", 7, "a value for every label"),
        ("{rude: 0, warm: 1}", "[rude, warm]\n    weight: 2", 7, "cannot count"),
        ("{rude: 0, warm: 1}", "[rude, Rude]", 9, "each label once"),
        ("name: tone", "name: empathy", 1, "two criteria"),
        ("criteria:\n", "criteria:\n  - helpfulnes\n", 2, 'Did you mean "helpfulness"?'),
        (SUPPORT, "", 1, '"criteria" is missing'),
    ],
)
def test_a_mistake_is_refused_once_with_its_line(bench, old, new, line, cause):
    bench.project.write("rubrics/support.yaml", SUPPORT.replace(old, new))
    finished = bench.run('Then the rubric "support" should score at least 0.5')
    assert (finished.code, finished.output.count("error:")) == (2, 1)
    assert f"rubrics/support.yaml:{line}:" in finished.output
    assert cause in finished.output


def test_every_shipped_rubric_fits_the_published_schema():
    files = [*ROOT.glob("*/rubrics/**/*.yaml"), *ROOT.glob("rubrics/*.yaml")]
    assert len(files) >= 5
    for file in files:
        data = json.loads(json.dumps(yaml.safe_load(file.read_text(encoding="utf-8"))))
        jsonschema.validate(data, Rubric.model_json_schema())
