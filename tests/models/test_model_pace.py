"""On a simulated clock. benchmarks/speed/ measures the same over real sockets."""

import asyncio
from threading import Barrier

import pytest

from anek.llm.failures import CallFailed, Trouble
from anek.llm.throttle import DEFAULT_IN_FLIGHT
from tests.support.asking import Asker
from tests.support.rate_limits import TWENTY_A_SECOND, Bucket, SlidingWindow
from tests.support.simulated_provider import Provider, limited, simulate


def lost(results):
    return [result for result in results if isinstance(result, BaseException)]


def taking(seconds):
    return limited(Bucket(1e9, 1e9), latency=seconds)


@pytest.mark.parametrize("limit", TWENTY_A_SECOND)
@pytest.mark.parametrize("latency", [0, 0.8])
@pytest.mark.parametrize("headers", [{}, {"Retry-After": "1"}, {"Retry-After": "0"}])
def test_most_of_an_allowed_rate_is_used_and_no_call_is_lost(limit, latency, headers):
    provider = Provider(limited(TWENTY_A_SECOND[limit](), latency=latency, headers=headers))
    assert not lost(provider.run(400))
    assert 400 / provider.seconds >= 0.6 * 20


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "2"}, {"Retry-After": "60"}])
def test_a_limit_per_minute_is_outlasted(headers):
    provider = Provider(limited(SlidingWindow(30, 60), latency=1, headers=headers))
    assert not lost(provider.run(100))


def test_a_429_pauses_every_call_for_as_long_as_it_asks():
    async def serve(now):
        return (429, {"Retry-After": "7"}) if len(provider.sent) == 1 else 200

    provider = Provider(serve, most=1)
    assert not lost(provider.run(5))
    assert 7 <= provider.sent[1] - provider.sent[0] < 7.1


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "1"}])
def test_a_provider_that_takes_nothing_is_given_up_for_all_at_once(headers):
    provider = Provider(limited(SlidingWindow(0), headers=headers))
    assert {failure.cause for failure in provider.run(500)} == {Trouble.GIVEN_UP}
    assert provider.seconds < 70
    assert len(provider.sent) < 80


@pytest.mark.parametrize("status", [429, 503])
def test_a_provider_that_refuses_more_than_a_few_at_once_loses_nothing(status):
    async def serve(now):
        if len(busy) == 4:
            return status
        busy.append(now)
        await asyncio.sleep(100)
        busy.pop()
        return 200

    busy = []
    assert not lost(Provider(serve).run(40))


def test_a_provider_that_is_always_busy_is_given_up():
    provider = Provider(lambda _: asyncio.sleep(0.1, 503))
    assert len(lost(provider.run(30))) == 30
    assert provider.seconds < 300


def test_the_calls_in_flight_are_limited():
    free, held = Provider(taking(1)), Provider(taking(1), most=3)
    assert not lost(free.run(1000) + held.run(20))
    assert (free.most_at_once, held.most_at_once) == (DEFAULT_IN_FLIGHT, 3)


def test_sixty_calls_are_in_flight_from_the_start(on_either_api):
    together = Barrier(60, timeout=30)
    server = on_either_api(lambda _: {"passed": together.wait() >= 0})
    assert Asker(model=server.chosen).many(60) == [True] * 60


def test_calls_queued_at_a_slow_server_do_not_time_out():
    async def serve(now):
        async with two_at_a_time:
            await asyncio.sleep(100)
        return 200

    two_at_a_time = asyncio.Semaphore(2)
    provider = Provider(serve)
    assert not lost(provider.run(300))
    assert len(provider.sent) == 300


def test_a_call_that_hangs_among_others_is_sent_again():
    async def serve(now):
        await asyncio.sleep(1e6 if now < provider.sent[0] + 0.5 else 1)
        return 200

    provider = Provider(serve, most=2, patience=10)
    assert not lost(provider.run(50))
    assert len(provider.sent) == 52


def test_a_server_that_never_answers_is_given_up():
    provider = Provider(taking(1e6))
    assert all(isinstance(result, CallFailed) for result in provider.run(3))
    assert provider.seconds < 400


def test_cancelled_calls_give_their_places_back():
    async def cancel_then_call():
        for passes in range(10):
            tasks = [asyncio.create_task(provider.call()) for _ in range(3)]
            for _ in range(passes):
                await asyncio.sleep(0)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        return await provider.call()

    provider = Provider(taking(1), most=1)
    assert simulate(cancel_then_call())[0].stop == "end"
