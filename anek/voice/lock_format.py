"""The text of anek.lock: YAML, with one short block for each wording."""

import json
import re
from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

from pydantic import BeforeValidator, Field

from anek.errors import Problem, Problems, Refused
from anek.inputs.text import refuse_merge_conflict
from anek.inputs.validation import Input, validate
from anek.inputs.yaml_file import Document, parse_yaml

LOCK_FORMAT = 2
HEADER = """\
# What each persona types for each line. Commit this file, and every run sends the same words.
# Edit `says` to choose the words yourself. Delete a block to have its line worded again.
"""

_TEXT = r'"[^"\\\n]*+(?>(?:\\["\\nrt][^"\\\n]*+)*)"'
# A block exactly as `render` writes it. These are nearly the whole file, and reading them
# without the YAML parser is many times quicker.
_UNTOUCHED = re.compile(
    rf"^- persona: ([\w.-]+@\w+)\n(?:  repetition: ([1-9]\d{{0,8}})\n)?"
    rf'(?:  after: "(\w+)"\n)?'
    rf"  line: ({_TEXT})\n  says: ({_TEXT})\n"
    r"(?:  pending: (add|replace)\n)?(?=\n*+(?:- |\Z))",
    re.MULTILINE,
)
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class LockKey(NamedTuple):
    persona: str
    """Its name, "@", and a digest of how it writes."""
    line: str
    repetition: int
    after: str = ""
    """A digest of the earlier lines, for a line that leans on them."""


class LockEntry(NamedTuple):
    says: str
    comment: str = ""
    place: int | None = None
    """Its line in the file."""


class _Block(Input):
    persona: str = Field(pattern=r"^[\w.-]+@\w+$")
    repetition: int = Field(1, ge=1)
    after: str = Field("", pattern=r"^\w*$")
    line: str
    says: str
    pending: Literal["add", "replace"] | None = None


class _Lock(Input):
    format: int
    wordings: Annotated[list[_Block], BeforeValidator(lambda blocks: blocks or [])] = []


class _Found(NamedTuple):
    place: int
    key: LockKey
    says: str
    pending: str | None


def render(entries: Mapping[LockKey, LockEntry]) -> str:
    blocks = (_block(*item) for item in sorted(entries.items()))
    return f"{HEADER}format: {LOCK_FORMAT}\nwordings:\n{''.join(blocks)}"


def render_pending(wordings: Mapping[LockKey, str], *, replacing: bool) -> str:
    """Blocks to append. Their mark says whether they yield to an earlier block or replace it."""
    mark = f"  pending: {'replace' if replacing else 'add'}\n"
    return "".join(_block(key, LockEntry(says)) + mark for key, says in wordings.items())


def ends_pending(tail: bytes) -> bool:
    return tail.endswith((b'"\n  pending: add\n', b'"\n  pending: replace\n'))


def parse(text: str, path: str) -> dict[LockKey, LockEntry]:
    if not text.strip():
        return {}
    refuse_merge_conflict(text, path, "whole blocks of both sides")
    found, rest = _take_untouched(text if text.endswith("\n") else f"{text}\n")
    document = parse_yaml(rest, path)
    _check_format(document)
    for at, block in enumerate(validate(_Lock, document).wordings):
        place = document.lines.get(("wordings", at), 1)
        key = LockKey(block.persona, block.line, block.repetition, block.after)
        found.append(_Found(place, key, block.says, block.pending))
    return _gather(sorted(found), document)


def _block(key: LockKey, entry: LockEntry) -> str:
    repetition = f"  repetition: {key.repetition}\n" if key.repetition > 1 else ""
    after = f'  after: "{key.after}"\n' if key.after else ""
    lines = f"{after}  line: {_quoted(key.line)}\n  says: {_quoted(entry.says)}\n"
    return f"\n{entry.comment}- persona: {key.persona}\n{repetition}{lines}"


def _quoted(text: str) -> str:
    """A JSON string is YAML too, once the characters that YAML forbids are escaped."""
    quoted = json.dumps(text, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)


def _take_untouched(text: str) -> tuple[list[_Found], str]:
    """Those blocks, and the text with blank lines in their place."""
    found, rest = [], []
    place, position = 1, 0
    read = json.JSONDecoder(strict=False).decode
    for block in _UNTOUCHED.finditer(text):
        persona, repetition, after, line, says, pending = block.groups()
        between, height = text[position : block.start()], block[0].count("\n")
        place += between.count("\n")
        key = LockKey(persona, read(line), int(repetition or 1), after or "")
        found.append(_Found(place, key, read(says), pending))
        rest.append(between + "\n" * height)
        place, position = place + height, block.end()
    return found, "".join(rest) + text[position:]


def _check_format(document: Document) -> None:
    stated = document.data.get("format") if isinstance(document.data, dict) else None
    if isinstance(stated, str) and stated.isdecimal() and stated not in ("1", str(LOCK_FORMAT)):
        message = f"is in format {stated}, which this anek cannot read"
        raise Refused(document.problem(("format",), message, "Upgrade anek to open it."))


def _gather(found: list[_Found], document: Document) -> dict[LockKey, LockEntry]:
    entries: dict[LockKey, LockEntry] = {}
    problems = Problems()
    # A comment stays with the block below it.
    comments = [
        (number, f"{line}\n")
        for number, line in enumerate(document.source, 1)
        if line.lstrip().startswith("#") and f"{line}\n" not in HEADER.splitlines(keepends=True)
    ][::-1]
    for place, key, says, pending in found:
        comment = ""
        while comments and (comments[-1][0] < place or place == found[-1].place):
            comment += comments.pop()[1].lstrip()
        first = entries.setdefault(key, LockEntry(says, comment, place))
        if not says.strip():
            hint = "Write what the persona types, or delete the block to have it worded again."
            problems.append(Problem('"says" is empty', hint, document.path, place))
        elif pending == "replace":
            entries[key] = first._replace(says=says, place=place)
        elif first.says != says and not pending:
            message = f"this block and the one on line {first.place} word the same line two ways"
            problems.append(Problem(message, "Delete one of the two.", document.path, place))
    problems.refuse_if_any()
    return entries
