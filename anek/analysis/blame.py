"""Whom a failing scenario hits, and whether the evidence can tell that from noise."""

from collections.abc import Sequence
from functools import lru_cache
from math import comb
from typing import NamedTuple

from anek.analysis.results import Blame
from anek.analysis.statistics.proportions import ALPHA, TOLERANCE, fisher
from anek.analysis.wording import listed
from anek.records import BASELINE

MORE_TRIES = "Try --confirm."
_TOO_LITTLE = "too little evidence to tell a persona problem from noise"


class PersonaTries(NamedTuple):
    persona: str
    failures: int
    measured: int
    """Its trials that passed or failed. An error is no evidence either way."""


@lru_cache(maxsize=1024)
def blame(
    evidence: tuple[PersonaTries, ...], everyone: str = "everyone", *, once: bool = False
) -> Blame | None:
    """`once`: the scenario may not be sent again, so more tries are no advice."""
    measured = [own for own in evidence if own.measured]
    failing = [own for own in measured if own.failures]
    if not failing:
        return None
    flaky = [own for own in failing if own.failures < own.measured]
    if singled_out := _singled_out(measured):
        found = _personas(singled_out, [own for own in measured if own not in singled_out])
    elif _fails_as_written(measured):
        found = _as_written(measured, failing)
    elif flaky:
        found = _flaky(measured, failing)
    elif len(measured) == 1:
        found = _alone(failing[0])
    elif len(failing) == len(measured):
        whom = everyone if len(measured) == len(evidence) else f"{everyone} measured"
        found = Blame(
            kind="everyone",
            personas=_names(failing),
            label=f"fails for {whom}",
            message=f"Fails for {whom}: all {_trials(measured)} trials failed.",
        )
    else:
        found = _unclear(measured, failing)
    if found.kind == "unclear" and not once and (len(measured) > 1 or _trials(measured) == 1):
        found.message += f" {MORE_TRIES}"
    if unmeasured := [own for own in evidence if not own.measured]:
        found.message += f" Not measured for {listed(_names(unmeasured))}."
    return found


def proven_blame(personas: list[str]) -> Blame:
    """Experiments have settled what the run's own tries left open."""
    label = f"fails on the words of {listed(personas)}"
    message = f"It {label}: `anek explain` proved that they are the cause."
    return Blame(kind="personas", personas=personas, label=label, message=message)


def _singled_out(measured: Sequence[PersonaTries]) -> list[PersonaTries]:
    """The personas that hold more of the failures than luck would deal them, if any do."""
    ranked = sorted(measured, key=lambda own: -own.failures / own.measured)
    best_chance, best = ALPHA + TOLERANCE, []
    for size in range(1, len(ranked)):
        worst, rest = ranked[:size], ranked[size:]
        # Personas that fail at the same rate stand or fall together.
        if worst[-1].failures * rest[0].measured == rest[0].failures * worst[-1].measured:
            continue
        # Any group of this size would have caught the eye. The baseline is not a suspect.
        suspects = len(ranked) - (BASELINE in _names(rest))
        chance = fisher(_failures(worst), _trials(worst), _failures(rest), _trials(rest))
        if (chance := chance * comb(suspects, size)) < best_chance:
            best_chance, best = chance, worst
    return [own for own in measured if own in best]


def _personas(singled_out: Sequence[PersonaTries], rest: Sequence[PersonaTries]) -> Blame:
    whom = f"{'mostly' if _failures(rest) else 'only'} for {listed(_names(singled_out))}"
    return Blame(
        kind="personas",
        personas=_names(singled_out),
        label=f"fails {whom}",
        message=f"Fails {whom}: {_share(singled_out)} trials failed, "
        f"against {_share(rest)} for the others.",
    )


def _fails_as_written(measured: Sequence[PersonaTries]) -> bool:
    """The plain words fail again and again, though some rewording gets by."""
    steady = any(own.persona == BASELINE and own.failures == own.measured > 2 for own in measured)
    return steady and _failures(measured) < _trials(measured)


def _as_written(measured: Sequence[PersonaTries], failing: Sequence[PersonaTries]) -> Blame:
    plain = [own for own in measured if own.persona == BASELINE]
    others = [own for own in measured if own.persona != BASELINE]
    return Blame(
        kind="plain",
        personas=_names(failing),
        label="fails even in plain words",
        message=f"Fails even in plain words: {_share(plain)} tries as written failed, "
        f"and {_share(others)} in the personas' words.",
    )


def _flaky(measured: Sequence[PersonaTries], failing: Sequence[PersonaTries]) -> Blame:
    each = listed([f"{_share([own])} for {own.persona}" for own in failing], most=5)
    message = f"Flaky: it passes on some repetitions and not on others. Failed {each}."
    if len(failing) < len(measured):
        message += " There is too little evidence to say that it depends on the persona."
    label = "flaky"
    if BASELINE in _names(measured) and BASELINE not in _names(failing):
        label = "flaky, or hit by some wordings (the baseline never failed)"
        message += " Each repetition has its own wording, so try `anek explain`."
    return Blame(kind="flaky", personas=_names(failing), label=label, message=message)


def _alone(only: PersonaTries) -> Blame:
    if only.measured == 1:
        return Blame(
            kind="unclear",
            personas=[only.persona],
            label="failed its one try (too little evidence)",
            message=f"Failed its one try, as {only.persona}: too little evidence to tell a steady "
            "failure from a flaky one.",
        )
    message = f"Failed all {only.measured} tries, as {only.persona}"
    if only.persona == BASELINE:
        kind, message = "everyone", f"{message}: the lines fail as they are written."
    else:
        kind, message = "unclear", f"{message}, with no other persona to set it against."
    return Blame(kind=kind, personas=[only.persona], label="fails every time", message=message)


def _unclear(measured: Sequence[PersonaTries], failing: Sequence[PersonaTries]) -> Blame:
    whom = listed(_names(failing))
    tries = max(own.measured for own in measured)
    uneven = "up to " * any(own.measured < tries for own in measured)
    each = "one try" if tries == 1 else f"{uneven}{tries} tries"
    return Blame(
        kind="unclear",
        personas=_names(failing),
        label=f"failed for {whom} ({each} each)",
        message=f"Failed only for {whom}, on {each} each: {_TOO_LITTLE}.",
    )


def _names(group: Sequence[PersonaTries]) -> list[str]:
    return [own.persona for own in group]


def _failures(group: Sequence[PersonaTries]) -> int:
    return sum(own.failures for own in group)


def _trials(group: Sequence[PersonaTries]) -> int:
    return sum(own.measured for own in group)


def _share(group: Sequence[PersonaTries]) -> str:
    return f"{_failures(group)} of {_trials(group)}"
