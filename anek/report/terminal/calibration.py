"""Prints how a judge did against labels."""

from collections import Counter
from collections.abc import Sequence

from rich.console import Console

from anek.analysis.calibration import Calibration, Case, Share
from anek.analysis.wording import percent, span
from anek.errors import counted
from anek.report.text import dollars, one_line

_MOST_LISTED = 10


def print_calibration(console: Console, calibration: Calibration, *, verbose: bool = False) -> None:
    def say(line: str = "", style: str | None = None) -> None:
        console.print(line, style=style, soft_wrap=True)

    cases = calibration.cases
    for title, label, verdict in (
        ("False passes", "failed", "passed"),
        ("False fails", "passed", "failed"),
    ):
        if wrong := [case for case in cases if (case.label, case.verdict) == (label, verdict)]:
            say(f"{title}: labelled {label}, but the judge said {verdict}", "bold")
            say(_listed([_wrong_case(case) for case in wrong], verbose))
    if errors := [case for case in cases if case.verdict == "error"]:
        say("No verdict", "bold")
        say(_listed(_grouped_errors(errors), verbose))

    drawn = f", drawn from {calibration.available:,} with seed {calibration.seed}"
    size = counted(len(cases), "case") + ("" if calibration.seed is None else drawn)
    say(one_line(f"{calibration.judge} on {calibration.labels}: {size}", 600), "bold")
    for name, figure in _figures(calibration):
        say(f"  {name:<18}{figure}")
    say()
    say(calibration.conclusion, "bold")
    for note in calibration.notes:
        say(note)


def _figures(calibration: Calibration) -> list[tuple[str, str]]:
    kappa = "n/a"
    if calibration.kappa is not None and (interval := calibration.kappa_interval):
        kappa = f"{calibration.kappa:.2f} (95% interval {interval.low:.2f} to {interval.high:.2f})"
    spend = [
        f"{counted(s.calls, 'call')}, {s.input_tokens + s.output_tokens:,} tokens, "
        f"{dollars(s.cost_usd)}"
        for s in calibration.spend
        if s.calls
    ]
    return [
        ("Agreement", _share(calibration.agreement, "cases")),
        ("Kappa", kappa),
        ("False passes", _share(calibration.false_passes, "judged failures")),
        ("False fails", _share(calibration.false_fails, "judged successes")),
        ("No verdict", _share(calibration.errors, "cases")),
        ("Quotes not found", _share(calibration.quotes_not_found, "quotes")),
        ("Spent", "; ".join(spend) or "no calls"),
    ]


def _share(share: Share, of: str) -> str:
    if not share.total:
        return f"n/a: no {of}"
    counts = f"{share.count:,} of {share.total:,} {of}"
    return f"{counts}: {percent(share.rate)} (95% interval {span(share.interval)})"


def _wrong_case(case: Case) -> str:
    sure = "" if case.confidence is None else f" ({percent(case.confidence)} sure)"
    lines = [f"{case.id} ({case.place})", case.check, f"judge{sure}: {case.reason}"]
    if case.quote:
        missing = "" if case.quote_found else " (not in the conversation)"
        lines.append(f'quote{missing}: "{case.quote}"')
    return "  " + "\n    ".join(one_line(line, 300) for line in lines)


def _grouped_errors(errors: Sequence[Case]) -> list[str]:
    first = {case.reason: case.id for case in reversed(errors)}
    return [
        "  " + one_line(f"{first[why]}{f' and {n - 1:,} more' if n > 1 else ''}: {why}", 400)
        for why, n in Counter(case.reason for case in errors).most_common()
    ]


def _listed(entries: list[str], verbose: bool) -> str:
    if not verbose and (more := len(entries) - _MOST_LISTED) > 0:
        entries = [*entries[:_MOST_LISTED], f"  and {more:,} more: --verbose lists them all"]
    return "\n".join(entries) + "\n"
