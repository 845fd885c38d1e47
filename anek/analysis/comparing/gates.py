"""--min-win-rate and --fail-on-regression: the gates on a later side against the first."""

from anek.analysis.comparing.changes import scenarios_in
from anek.analysis.comparing.comparison import HeadToHead
from anek.analysis.comparing.pairing import Entrant, pair_up
from anek.analysis.figures import Gate, GateStatus
from anek.analysis.gates import left_open
from anek.analysis.regression.rival_gate import rival_verdict
from anek.analysis.statistics.proportions import TOLERANCE, sign_test
from anek.analysis.wording import beside, span
from anek.errors import counted
from anek.records import Gates

_NO_REGRESSION = "No regression"
_ALPHA_OF_SCORES = 0.01


def comparison_gates(first: Entrant, second: Entrant, duel: HeadToHead, asked: Gates) -> list[Gate]:
    if first.outage:
        why = f"{first.label} is nothing to measure against. {first.outage}"
        return without_rival(duel.second, asked, why)
    if duel.win_rate is None:
        return without_rival(duel.second, asked, duel.conclusion)
    gates = []
    if asked.min_win_rate is not None:
        gates.append(_win_rate_gate(duel, duel.win_rate, asked.min_win_rate))
    if asked.fail_on_regression:
        gates.append(_regression_gate(first, second, duel))
    return gates


def without_rival(
    agent: str, asked: Gates, why: str = "There is no second agent to compare. Add an --agent."
) -> list[Gate]:
    gates = []
    if (limit := asked.min_win_rate) is not None:
        gates.append(Gate("win_rate", _win_rate_name(limit), agent, "error", why, limit))
    if asked.fail_on_regression:
        gates.append(Gate("regression", _NO_REGRESSION, agent, "error", why, 0))
    return gates


def _win_rate_gate(duel: HeadToHead, win_rate: float, limit: float) -> Gate:
    pairs = duel.wins + duel.ties + duel.losses
    at_best = (win_rate * pairs + duel.unmeasured) / (pairs + duel.unmeasured)
    status: GateStatus = "error" if _is_open(duel) else "passed"
    if at_best < limit - TOLERANCE:
        status = "failed"
    message = (
        f"The win rate against {duel.first} is {beside(win_rate * 100, limit * 100)}% "
        f"(likely {span(duel.interval)}), counting each scenario once.{_left_out(duel)}"
    )
    return Gate("win_rate", _win_rate_name(limit), duel.second, status, message, limit, win_rate)


def _regression_gate(first: Entrant, second: Entrant, duel: HeadToHead) -> Gate:
    status, message = rival_verdict(pair_up(first, second).cells, first.header, second.header)
    # Scores can fall while every trial passes. A few scenarios cannot show that an agent is worse
    # at large, but the sign test can show that it is on them.
    if duel.basis != "pass" and status != "failed":
        if duel.finding == "worse":
            status, message = "failed", f"Worse overall. {duel.standing}"
        elif sign_test(duel.losses, duel.wins) < _ALPHA_OF_SCORES:
            status = "failed"
            message = f"Worse on these scenarios: lost {duel.losses:,} pairs, won {duel.wins:,}."
    if status == "passed" and _is_open(duel):
        status = "error"
    if duel.newly_flaky:
        message += f" Newly flaky: {scenarios_in(duel.newly_flaky)}."
    message += _left_out(duel)
    return Gate(
        "regression", _NO_REGRESSION, duel.second, status, message, 0, len(duel.newly_failing)
    )


def _is_open(duel: HeadToHead) -> bool:
    return bool(duel.unmeasured or duel.dropped)


def _left_out(duel: HeadToHead) -> str:
    unpaired = len(duel.only_first) + len(duel.only_second)
    alone = f" {counted(unpaired, 'trial')} had no counterpart." if unpaired else ""
    if duel.dropped:
        alone = (
            f" {counted(duel.dropped, 'trial')} passed on {duel.first} and did not run here. "
            "If that is meant, compare with a newer run, or pick the rest by path or --tags."
        )
    return left_open(duel.unmeasured, "pair") + alone


def _win_rate_name(limit: float) -> str:
    return f"Win rate at least {limit * 100:g}%"
