"""Reads how long a server asks its client to wait."""

import math
import time
from calendar import timegm
from collections.abc import Mapping
from email.utils import parsedate_to_datetime


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds, from Retry-After-Ms or Retry-After (a number or a date). None if neither says."""
    named = {name.lower(): value for name, value in headers.items()}
    if (milliseconds := _number(named.get("retry-after-ms", ""))) is not None:
        return milliseconds / 1000
    text = named.get("retry-after", "")
    if (seconds := _number(text)) is not None:
        return seconds
    if (until := _moment(text)) is None:
        return None
    # The server's own clock, where it shows it, so that skew does not stretch the wait.
    return max(0.0, until - (_moment(named.get("date", "")) or time.time()))


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if 0 <= number < math.inf else None


def _moment(text: str) -> float | None:
    try:
        return timegm(parsedate_to_datetime(text).utctimetuple())
    except (ValueError, OverflowError):
        return None
