import pytest

from anek.errors import Unmeasured
from tests.support.asking import Asker
from tests.support.model_server import Says
from tests.support.servers import Response

PASS = '{"passed": true}'
UNCOUNTED = Response({"choices": [{"message": {"content": PASS}, "finish_reason": "stop"}]})


def priced(project, server):
    price = "{input: 1000, output: 5000}"
    project.write(
        "anek.config.yaml", f"providers: {{own: {{base_url: '{server.url}', price: {price}}}}}"
    )


def test_claude_is_priced_from_the_list_with_its_cached_tokens(provider, monkeypatch):
    usage = {"input_tokens": 1000, "cache_read_input_tokens": 10_000, "output_tokens": 100}
    body = {"content": [{"type": "text", "text": PASS}], "stop_reason": "end_turn", "usage": usage}
    provider(Response(body)).use_as_claude(monkeypatch)
    asker = Asker()
    assert asker.once() is True
    (spend,) = asker.spent
    assert (spend.role, spend.input_tokens, spend.output_tokens) == ("judge", 11_000, 100)
    # $2 and $10 a million; a cached token costs something, but less than a fresh one.
    assert 0.003 < spend.cost_usd < 0.023


def test_an_unknown_price_or_count_is_not_zero(provider, project):
    priced(project, provider(UNCOUNTED))
    for asker in Asker(model=provider(PASS).spec), Asker(model="own/m"):
        assert asker.once() is True
        assert asker.spent[0].cost_usd is None


def test_calls_in_flight_pass_max_cost_by_one_call_at_most(provider, project):
    priced(project, provider(Says(PASS, tokens=(100, 100))))
    asker = Asker(model="own/m", max_cost=3.5)
    results = asker.many(100)
    assert results.count(True) == 6
    assert sum(call.cost_usd for call in asker.spent) == pytest.approx(3.6)
    stopped = [result for result in results if isinstance(result, Unmeasured)]
    assert {(error.source, error.stops_run) for error in stopped} == {("budget", True)}


def test_a_budget_is_not_refused_for_what_calls_only_might_cost(provider, project):
    priced(project, provider(Says(PASS, tokens=(1, 1))))
    assert Asker(model="own/m", max_cost=0.2).many(30) == [True] * 30


def test_a_server_that_counts_nothing_still_runs_out_of_budget(provider, project):
    priced(project, provider(UNCOUNTED))
    assert 0 < Asker(model="own/m", max_cost=3).many(50).count(True) < 10
