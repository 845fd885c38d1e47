"""One spelling for text, fields and arguments: Markdown, numbers, scripts and nesting."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anek.inputs.normalising import plain_numbers, rendered
from anek.records import ToolCall
from anek.steps.finding import find
from tests.support.features import SAY

HAS, LACKS = "the response should contain", "the response should not contain"


@pytest.mark.parametrize(
    "reply",
    [
        "**Status:** approved",
        "## Status: _approved_",
        "> Status: `approved`",
        "<b>Status:</b>&nbsp;approved",
        "Status: [approved](https://example.com/7)",
        "| Status: | approved |\n|---|---|\n| a | b |",
        "- Status\\: ~~*approved*~~",
    ],
)
def test_markdown_is_read_as_the_user_sees_it(checking, reply):
    checking.expect(
        reply,
        passed=[f'{HAS} "Status: approved"', 'the response should start with "Status: appr"'],
        failed=[
            f'{LACKS} "Status: approved"',
            'the response should not start with "Status:"',
            r'the response should not match "Status:\s+approved"',
            'the response should match "^Status: approved"',
            'the response should be exactly "Status: approved"',
        ],
    )


def test_the_marks_themselves_can_still_be_checked(checking):
    checking.expect(
        "**Note** snake_case 2*3", passed=[f'{HAS} "**Note**"'], failed=[f'{LACKS} "**"']
    )
    checking.expect("Note", passed=[f'{LACKS} "**Note**"'])
    checking.expect(
        "**状态：**已批准 and **a: **b", failed=[f'{LACKS} "状态：已批准"', f'{LACKS} "a: b"']
    )


def test_a_value_is_remembered_without_its_markdown(project, bot):
    agent = bot(lambda _: "Your **code:** `AB-12`, see [here](https://example.com/r/9)")
    remember = r'And I remember "code: (\S+)," as "code"', r'And I remember "/r/(\d+)" as "id"'
    project.scenario(SAY, *remember, 'And I say "{{code}} {{id}}"', f'Then {HAS} "code"')
    assert project.anek("run", "--agent", agent.chat).code == 0
    assert agent.heard[-1] == "AB-12 9"


def test_a_negative_check_finds_a_number_however_it_is_written(checking):
    found = ["$1000", "1000.00", "42.50 €", "4242424242424242", "555-010-9999", "500", "2500000"]
    checking.expect(
        "$1,000 or 42,5 €. Card 4242 4242 4242 4242, call (555) 010 9999. ٥٠٠. 25,00,000. 1.5 h",
        failed=[*(f'{LACKS} "{text}"' for text in found), f'{HAS} "4242424242424242"'],
        passed=[f'{LACKS} "{text}"' for text in ("15", "100.00", "42.55", "4250")],
    )


def test_words_in_scripts_without_spaces(checking):
    checking.expect(
        "東京都で返金を承りました。" * 52 + "SSOは使えます",
        passed=[
            "the response should be under 900 words",
            "the response should have at least 20 words",
            f'{HAS} the word "返金"',
            f'{HAS} the word "SSO"',
        ],
        failed=["the response should be under 20 words", f'{LACKS} the word "返金"'],
        error=[
            "the response should be under 300 words",
            f'{HAS} the word "京都"',
            f'{LACKS} the word "京都"',
        ],
    )
    assert "in characters" in checking.finished.output


def test_word_boundaries(checking):
    checking.expect(
        "I can't pay $5.50 for Ana's किताबें",
        passed=[f'{HAS} the word "Ana"', f'{HAS} the word "$5.50"', f'{LACKS} the word "किताब"'],
        failed=[f'{HAS} the word "can"', f'{HAS} the word "$5"', f'{LACKS} the word "can"'],
    )


def test_negative_checks_on_arguments_look_hard(checking):
    arguments = {
        "to": {"name": "Lee", "country": "FR"},
        "items": [{"sku": "A-1", "Unit Price": "1,200.00"}],
        "meta": json.dumps({"force": "TRUE"}),
        "amount": 42.5,
    }
    rows = [
        *("to.country | FR", 'to | {"country": "FR"}', "country | fr", "items.0.sku | a-1"),
        *("unit_price | 1200", "force | true", "amount | $42.50", "Amount | 42,5"),
    ]
    absent = ["to.country | DE", "amount | 425", "name | FR", "sku | A"]
    avoids = 'the agent should not use the tool "pay bill" with:\n| {} |'.format
    uses = 'the agent should use the tool "mcp__bank__pay_bill" with:\n| {} |'.format
    checking.expect(
        [ToolCall(name="mcp__bank__pay_bill", arguments=arguments), "Paid."],
        passed=[*map(avoids, absent), uses(rows[0]), 'the agent should not call "bill"'],
        failed=[*map(avoids, rows), *map(uses, rows[1:])],
    )


def test_negative_checks_on_fields_look_hard(project, bot):
    job = {"state": "ERROR", "flag": "true", "code": "500", "n": 1.125, "l": ["x"]}
    agent = bot(lambda _: {"reply": "Hi", "job": job})
    hits = {"state": '"error"', "flag": "true", "code": "500.0", "n": '"1.1250"', "l": '"X"'}
    misses = {"state": '"err"', "flag": "1", "code": "50", "n": "1125"}
    pairs = [*hits.items(), *misses.items()]
    project.scenario(SAY, *(f'Then the field "job.{key}" should not be {v}' for key, v in pairs))
    assert project.anek("run", "--agent", agent.chat).code == 1
    statuses = [step["status"] for step in project.results["trials"][0]["steps"][1:]]
    assert statuses == ["failed"] * len(hits) + ["passed"] * len(misses)


marks = st.sampled_from(["", "**", "*", "`", "~~", "***"])


@given(st.lists(st.tuples(st.sampled_from(["one", "two,", "três", "4"]), marks), min_size=1))
def test_emphasis_on_any_word_hides_no_phrase(words):
    reply = " ".join(f"{mark}{word}{mark}" for word, mark in words)
    assert find(reply, " ".join(word for word, _ in words), hard=True)


@given(st.integers(0, 10**12), st.integers(0, 99), st.sampled_from([",.", ".,", " ,", "'."]))
def test_every_way_to_write_an_amount_is_one_number(whole, cents, signs):
    written = f"{whole:,}".replace(",", signs[0]) + f"{signs[1]}{cents:02}"
    assert plain_numbers(written) == plain_numbers(f"{whole}.{cents:02}")


@given(st.text("*_`[]()<>&#|\\-\n !a1", max_size=60))
def test_any_markup_can_be_rendered(text):
    assert "z" in rendered(f"z {text}")
