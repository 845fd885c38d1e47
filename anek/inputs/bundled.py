"""Finds the personas, features and testbed that ship with anek."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).parent.parent


def bundled(folder: Literal["personas", "features", "testbed"]) -> Path:
    """A wheel holds the folder inside the package, and a checkout beside it."""
    packed = _PACKAGE / "_bundled" / folder
    return packed if packed.is_dir() else _PACKAGE.parent / folder
