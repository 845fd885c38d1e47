"""Student's t. scipy has it, but takes longer to import than a large run takes to analyse."""

from functools import cache
from math import cos, pi, sin, tan
from statistics import NormalDist

_SERIES_UP_TO = 200


@cache
def t_critical(alpha: float, degrees: int) -> float:
    """The value that |t| exceeds with chance alpha."""
    if degrees > _SERIES_UP_TO:
        return _from_normal(NormalDist().inv_cdf(1 - alpha / 2), degrees)
    low, high = 0.0, pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _within(angle, degrees) < 1 - alpha else (low, angle)
    return float(tan(low) * degrees**0.5)


def _within(angle: float, degrees: int) -> float:
    """P(|t| < sqrt(degrees) tan(angle)): Abramowitz and Stegun, 26.7.3 and 26.7.4."""
    odd = degrees % 2
    total, term = 0.0, cos(angle) if odd else 1.0
    for power in range(odd, degrees - 1, 2):
        total += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    return 2 / pi * (angle + sin(angle) * total) if odd else sin(angle) * total


def _from_normal(z: float, degrees: int) -> float:
    """Abramowitz and Stegun, 26.7.5."""
    return (
        z
        + (z**3 + z) / (4 * degrees)
        + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * degrees**2)
        + (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / (384 * degrees**3)
    )
