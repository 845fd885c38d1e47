"""Then steps on how long the agent took."""

from anek.errors import Unmeasured
from anek.steps.context import Context, Outcome
from anek.steps.reading import require_whole
from anek.steps.registry import step

_UNDER = "(under|below|less than|within|at most|no more than|faster than|<) {limit_ms:duration}"
_WITHIN = "(within|in|in under|under|in less than|faster than) {limit_ms:duration}"
_ARRIVE = f"$should ((arrive|come) {_WITHIN}|(take|be) {_UNDER})"


@step(
    [
        f"($response time|[the] latency) ($should be|is) {_UNDER}",
        f"$agent ($should (respond|reply|answer)|responds|replies|answers) {_WITHIN}",
        f"$response {_ARRIVE}",
    ],
    timing=True,
    needs="whole_reply",
    examples=[
        "the response time should be under 5000ms",
        "the bot should respond within 1.5 seconds",
    ],
)
def response_time(context: Context, limit_ms: float) -> Outcome:
    """The agent's own time for the whole of the last reply."""
    require_whole([context.turn])
    return _within(context.turn.latency_ms, limit_ms, "the reply")


@step(
    f"(every|each) (response|reply|answer) [time] {_ARRIVE}",
    timing=True,
    needs="whole_reply",
    examples=["every response should arrive within 3s"],
)
def every_response_time(context: Context, limit_ms: float) -> Outcome:
    """The same, for the slowest reply so far."""
    require_whole(context.turns)
    number, slowest = max(enumerate(context.turns, 1), key=lambda each: each[1].latency_ms)
    return _within(slowest.latency_ms, limit_ms, f"the slowest reply, on turn {number},")


@step(
    [f"[the] first token {_ARRIVE}", f"[the] time to [the] first token $should be {_UNDER}"],
    timing=True,
    needs="first_token",
    examples=["the first token should arrive within 800ms"],
)
def first_token_time(context: Context, limit_ms: float) -> Outcome:
    """The time until the first text of the last reply. It needs an agent that streams."""
    if context.turn.first_token_ms is None:
        raise Unmeasured("setup", "the reply was not streamed, so its first token was not timed")
    return _within(context.turn.first_token_ms, limit_ms, "the first token")


def _within(took_ms: float, limit_ms: float, what: str) -> Outcome:
    passed = took_ms < limit_ms
    against = "" if passed else f", and the limit is {limit_ms:,.0f} ms"
    return Outcome(passed, f"{what} took {took_ms:,.0f} ms{against}")
