"""Joins a page's scripts and styles into one document that can load nothing else."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from html import escape
from pathlib import Path

WEB = Path(__file__).parent.with_name("web")

_SCRIPT_IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";\n', re.MULTILINE)
_STYLE_IMPORT = re.compile(r'^@import "([^"]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)
_ICON = (
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E"
    "%3Cpath fill='%234353c9' d='M4 1h8a4 4 0 0 1 4 4v4a4 4 0 0 1-4 4H6l-4 3v-3.5"
    "A4 4 0 0 1 0 9V5a4 4 0 0 1 4-4z'/%3E%3C/svg%3E"
)


def document(
    entry: Path, title: str, body: Iterable[str], *, connects: bool = False
) -> Iterator[str]:
    """The page whose code starts at `entry`, with the stylesheet of the same name."""
    script = _EXPORT.sub("", _inlined(entry, _SCRIPT_IMPORT))
    style = _inlined(entry.with_suffix(".css"), _STYLE_IMPORT)
    policy = [
        "default-src 'none'",
        f"script-src {_digest(script)}",
        f"style-src {_digest(style)}",
        "img-src data:",
        "connect-src 'self'" if connects else "connect-src 'none'",
        "base-uri 'none'",
        "form-action 'none'",
        # With no policy allowed, innerHTML and its kin throw: data can only enter as text.
        "require-trusted-types-for 'script'",
        "trusted-types 'none'",
    ]
    yield "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{"; ".join(policy)}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            '<meta name="referrer" content="no-referrer">',
            f'<title>{escape(title)}</title>\n<link rel="icon" href="{_ICON}">',
            f"<style>{style}</style>\n</head>\n<body>",
        ]
    )
    yield from body
    yield f'<script type="module">{script}</script>\n</body>\n</html>\n'


@cache
def _inlined(entry: Path, imports: re.Pattern[str]) -> str:
    """Each file once, after those that it imports. They share one scope, so names must differ."""
    seen: set[Path] = set()

    def visit(file: Path) -> Iterator[str]:
        if file not in seen:
            seen.add(file)
            text = file.read_text(encoding="utf-8")
            for name in imports.findall(text):
                yield from visit((file.parent / name).resolve())
            yield imports.sub("", text)

    return "\n".join(visit(entry.resolve()))


def _digest(code: str) -> str:
    return f"'sha256-{b64encode(sha256(code.encode()).digest()).decode()}'"
