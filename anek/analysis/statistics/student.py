"""Student's t. scipy has it, but takes longer to import than a large run takes to analyse."""

from functools import cache
from math import cos, pi, sin, tan


@cache
def t_critical(alpha: float, degrees: int) -> float:
    """The value that |t| exceeds with chance alpha."""
    low, high = 0.0, pi / 2
    for _ in range(40):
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
