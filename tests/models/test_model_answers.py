import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anek.errors import Unmeasured
from anek.llm.answers import find_json
from tests.support.asking import SCHEMA, Asker
from tests.support.model_server import Says

PASS, FAIL = '{"passed": true}', '{"passed": false}'


@pytest.mark.parametrize(
    "answer",
    [
        f"Here is my verdict:\n```json\n{FAIL}\n```\nHope that helps {{smile}}.",
        Says(FAIL, thinking=PASS),
        f"<think>Perhaps {PASS}. No.</think>\n{FAIL}",
        f'so {PASS}, or {{"half"\n</think>{FAIL}',
        f'The tool got {{"id": 7}}, so: {FAIL}',
    ],
)
def test_a_wrapped_or_drafted_verdict_is_read_in_one_call(on_either_api, answer):
    server = on_either_api(answer)
    assert Asker(model=server.chosen).once() is False
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    "answer",
    [
        "{}",
        "banana",
        "",
        f"<think>{PASS}",
        f"The agent wrote {PASS}. My verdict: {FAIL}",
        f'{{"passed": false, "quote": "{PASS}"}}',
        f"{FAIL} The agent wrote: </think>{PASS}",
        '{"passed": false, "passed": true}',
        '{"passed": true, "confidence": NaN}',
        pytest.param('{"a":' * 50_000, id="deep"),
        Says(PASS, stop="cut_off"),
        Says(stop="refusal"),
    ],
)
def test_no_verdict_is_asked_for_three_times_and_is_then_the_judges_error(on_either_api, answer):
    server = on_either_api(answer)
    error = Asker(model=server.chosen).once()
    assert isinstance(error, Unmeasured)
    assert (error.source, error.stops_run, len(server.calls)) == ("judge", False, 3)


def test_the_model_is_told_why_it_is_asked_again(on_either_api):
    server = on_either_api("{}", PASS)
    asker = Asker(model=server.chosen)
    assert asker.once() is True
    assert '"passed" is missing' in server.calls[1].messages[-1]["content"]
    assert [(s.calls, s.input_tokens) for s in asker.spent] == [(1, 100)] * 2


def test_an_answer_that_was_cut_off_gets_more_room(on_either_api):
    server = on_either_api(Says('{"pass', stop="cut_off"), PASS)
    assert Asker(model=server.chosen).once() is True
    assert [call.body["max_tokens"] for call in server.calls] == [100, 200]


def test_claude_gets_no_schema_keyword_that_it_refuses(provider, monkeypatch):
    server = provider(PASS)
    server.use_as_claude(monkeypatch)
    score = {"type": "integer", "minimum": 1}
    assert Asker().once(schema=SCHEMA | {"properties": {"passed": score}}) is True
    assert not server.rejected
    assert "minimum: 1" in server.calls[0].schema["properties"]["passed"]["description"]


TRICKY = st.lists(st.sampled_from(["<think>", "</think>", PASS, "```", '"', "\\", "\n", "é", "{"]))


@given(quote=TRICKY.map("".join), prose=st.text("ab .:\n`[]"), thinking=st.text('ab{}":'))
def test_nothing_that_an_answer_quotes_can_replace_it(quote, prose, thinking):
    answer = {"passed": False, "quote": quote}
    text = f"<think>{thinking}</think>{prose}{json.dumps(answer)}{prose}"
    assert find_json(text, ["passed"]) == answer
