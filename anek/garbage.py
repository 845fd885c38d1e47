"""When Python looks for garbage. A full search stops everything for 0.1 s or more."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# New objects between two searches. Python's own number is 700, or 2,000 from 3.13.
_WHILE_LOADING = 500_000
_WHILE_TIMING = 3_000


@contextmanager
def collected_seldom() -> Iterator[None]:
    """For imports and records, which hold next to no garbage."""
    with _threshold(_WHILE_LOADING):
        yield


@contextmanager
def collected_briefly() -> Iterator[None]:
    """For while an agent is timed: no search looks at what was loaded before."""
    gc.freeze()
    try:
        with _threshold(_WHILE_TIMING):
            yield
    finally:
        gc.unfreeze()


def set_aside_survivors() -> None:
    """Inside `collected_briefly`, keeps the searches short as a run's records pile up."""
    gc.collect()
    gc.freeze()


@contextmanager
def _threshold(new_objects: int) -> Iterator[None]:
    usual = gc.get_threshold()
    gc.set_threshold(new_objects)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
