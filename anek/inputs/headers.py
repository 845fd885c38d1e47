"""HTTP headers as people give them: in the config, in flags and in steps."""

import re
from collections.abc import Mapping

HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")


def check_headers(headers: Mapping[str, str]) -> None:
    """Raises ValueError, which never quotes a value."""
    for name, value in headers.items():
        if not HEADER_NAME.fullmatch(name):
            raise ValueError("a header's name should be one word, such as X-Api-Key")
        if _CONTROL.search(value):
            raise ValueError(f'the header "{name}" holds a line break or a control character')


def merge_headers(*layers: Mapping[str, str]) -> dict[str, str]:
    """A later layer wins, in any letter case."""
    by_name = {name.lower(): (name, value) for layer in layers for name, value in layer.items()}
    # A value copied from a web page may hold no-break spaces.
    return {name: value.replace("\u00a0", " ").strip() for name, value in by_name.values()}
