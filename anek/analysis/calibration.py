"""How far a judge's verdicts agree with labels that are taken as right."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from anek.analysis.figures import Interval
from anek.analysis.statistics.proportions import wilson
from anek.records import Record, Spend

_KAPPA_DRAWS = 4000


class Case(Record):
    id: str
    place: str
    """file:line"""
    check: str
    label: Literal["passed", "failed"]
    verdict: Literal["passed", "failed", "error"]
    reason: str = ""
    confidence: float | None = None
    quote: str | None = None
    quote_found: bool | None = None


class Share(Record):
    count: int
    total: int
    rate: float | None
    interval: Interval | None


class Calibration(Record):
    judge: str
    labels: str
    available: int = Field(description="The cases in the file, of which `cases` may be a sample.")
    seed: int | None = Field(description="Null when no sample was drawn.")
    agreement: Share = Field(description="Of all cases. One with no verdict does not agree.")
    kappa: float | None = Field(description="Cohen's, over the cases that got a verdict.")
    kappa_interval: Interval | None
    false_passes: Share = Field(description="Of the cases labelled failed that got a verdict.")
    false_fails: Share = Field(description="Of the cases labelled passed that got a verdict.")
    errors: Share = Field(description="Cases that got no verdict, of all cases.")
    quotes_not_found: Share = Field(description="Of the verdicts that quote something.")
    conclusion: str
    notes: list[str]
    interrupted: bool = False
    spend: list[Spend] = Field(default_factory=list)
    cases: list[Case]


def calibrate(
    cases: Sequence[Case], *, judge: str, labels: str, available: int, seed: int | None
) -> Calibration:
    counts = Counter((case.label, case.verdict) for case in cases)
    table = both_pass, false_fails, false_passes, both_fail = (
        counts["passed", "passed"],
        counts["passed", "failed"],
        counts["failed", "passed"],
        counts["failed", "failed"],
    )
    has_both_labels = both_pass + false_fails > 0 and both_fail + false_passes > 0
    kappa = _kappa(*table) if has_both_labels else None
    interval = _kappa_interval(table) if has_both_labels else None
    quoted = [case.quote_found for case in cases if case.quote_found is not None]
    errors = len(cases) - sum(table)
    return Calibration(
        judge=judge,
        labels=labels,
        available=available,
        seed=seed,
        agreement=_share(both_pass + both_fail, len(cases)),
        kappa=kappa,
        kappa_interval=interval,
        false_passes=_share(false_passes, false_passes + both_fail),
        false_fails=_share(false_fails, false_fails + both_pass),
        errors=_share(errors, len(cases)),
        quotes_not_found=_share(quoted.count(False), len(quoted)),
        conclusion=_conclusion(interval, errors, len(cases)),
        notes=[],
        cases=list(cases),
    )


def _share(count: int, total: int) -> Share:
    rate, interval = (count / total, wilson(count, total)) if total else (None, None)
    return Share(count=count, total=total, rate=rate, interval=interval)


def _kappa(both_pass: float, false_fails: float, false_passes: float, both_fail: float) -> float:
    beyond_chance = 2 * (both_pass * both_fail - false_fails * false_passes)
    return beyond_chance / (
        (both_pass + false_passes) * (false_passes + both_fail)
        + (both_pass + false_fails) * (false_fails + both_fail)
    )


def _kappa_interval(table: Sequence[int]) -> Interval:
    """Jeffreys' interval. The usual one has no width for a judge that is perfect or constant."""
    draw = random.Random(0).gammavariate
    kappas = sorted(_kappa(*(draw(n + 0.5, 1) for n in table)) for _ in range(_KAPPA_DRAWS))
    tail, seen = _KAPPA_DRAWS // 40, _kappa(*table)
    return Interval(low=min(seen, kappas[tail]), high=max(seen, kappas[-tail - 1]))


def _conclusion(kappa: Interval | None, errors: int, total: int) -> str:
    if errors == total:
        return "The judge gave no verdict, so nothing was measured."
    if kappa is None:
        found = "Kappa needs verdicts on both passing and failing cases, so trust cannot be told."
    elif kappa.low <= 0:
        found = "This judge cannot be told from chance on these cases. Do not rely on it."
    elif kappa.high < 0.6:
        found = "This judge beats chance, but too often disagrees with the labels to gate on."
    elif kappa.low < 0.6:
        found = "This judge beats chance. More labels would show whether it is good enough."
    else:
        found = "Where it gave a verdict, this judge agrees well with the labels."
    return f"{found} It gave no verdict on {errors:,} of {total:,}." if errors else found
