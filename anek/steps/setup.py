"""Given steps: the agent's health, a scenario's own requests, and what each side knows."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from anek.inputs.headers import HEADER_NAME, merge_headers
from anek.inputs.text import MEGABYTE, read_text, shown
from anek.inputs.urls import is_web_address
from anek.records import Script
from anek.secrets import Secrets, is_template, names_a_secret
from anek.steps.registry import Table, step
from anek.steps.variables import expand

MAX_KNOWLEDGE_BYTES = MEGABYTE

_HEADER_VALUE = re.compile(r"[\t\x20-\x7e]*")
_FRAMING_HEADERS = {"content-length", "transfer-encoding"}
_IS = "(is|is set to|set to|equals|=)"
_USER_NAMES = ("user", "customer", "human", "me")
_AGENT_NAMES = ("agent", "assistant", "bot", "ai")
_SPEAKER = re.compile(rf"(?im)^ *({'|'.join(_USER_NAMES + _AGENT_NAMES)}) *:")
_EARLIER = "((has|have) [already|previously]|already|previously|earlier)"
_KNOWLEDGE = "[the] [following] knowledge [base]"


@step(
    "$agent is (available|running|up|reachable|healthy) at {url}",
    phase="given",
    needs="health",
    examples=['the agent is available at "/health"'],
)
def available(script: Script, url: str, secrets: Secrets) -> None:
    """The URL answers 2xx. It is asked once per run, and a path is relative to the agent."""
    secrets.add_url(url)
    is_path = re.fullmatch(r"(?!//)[^:?]*(\?.*)?", url)
    if not (is_web_address(url) or is_path) or re.search(r"\s", url):
        hint = 'Write a whole URL, such as "http://localhost:8080/health", or a path: "/health".'
        raise ValueError(f"this is not a URL or a path\n{hint}")


@step(
    [
        f"[the] [request] header {{name}} {_IS} {{value}}",
        f"[the] {{name}} header {_IS} {{value}}",
        "$user (set[s]|send[s]) [the] header {name} (to|as|with) {value}",
    ],
    phase="given",
    needs="headers",
    examples=[
        'the header "X-Tenant" is "acme"',
        'the header "Authorization" is "Bearer ${ADMIN_TOKEN}"',
    ],
)
def header(script: Script, name: str, value: str, secrets: Secrets) -> None:
    """Adds a header to this scenario's requests. `${VAR}` reads the environment."""
    secrets.add_headers({name: value})
    value = expand(value, secrets).strip()
    secrets.add_headers({name: value})
    _require_no_turn_yet(script, "header")
    name = name.strip().removesuffix(":")
    if not HEADER_NAME.fullmatch(name):
        raise ValueError("this is not a legal header name\nUse letters, digits and hyphens.")
    if name.lower() in _FRAMING_HEADERS:
        raise ValueError(f"{name} is set by the connection, not by a scenario")
    if not _HEADER_VALUE.fullmatch(value):
        raise ValueError("this is not a legal header value\nUse one line of plain ASCII text.")
    script.headers = merge_headers(script.headers, {name: value})


@step(
    [
        f"[the] [request] [body] field {{path}} {_IS} {{value:value}}",
        "$user (set[s]|send[s]) [the] [request] [body] field {path} (to|as|with) {value:value}",
    ],
    phase="given",
    needs="fields",
    examples=['the body field "user.plan" is "premium"', 'the body field "debug" is true'],
)
def body_field(script: Script, path: str, value: Any, secrets: Secrets) -> None:
    """Adds a field to this scenario's request bodies. Without quotes, a number, `true`, `false`
    or `null` keeps its JSON type. `${VAR}` reads the environment."""
    if isinstance(value, str):
        value = expand(value, secrets)
    secrets.add_field(path, str(value))
    if is_template(str(value)) and names_a_secret(path, str(value)):
        secrets.add(str(value))  # A step's field is no template, even with {{ in it.
    _require_no_turn_yet(script, "field")
    if not all(path.split(".")):
        raise ValueError('this is not the path of a field\nWrite it as in "user.plan".')
    script.fields[path] = value


def _require_no_turn_yet(script: Script, what: str) -> None:
    if any(action.turns for action in script.actions):
        raise ValueError(f"a {what} holds for the whole scenario\nSet it before the first When.")


@step(
    "$user know[s] [that|the following] [{fact}]",
    phase="given",
    examples=[
        'the user knows "my order number is A-1093"',
        "the user knows:\n| order number | A-1093          |\n| email        | ana@example.com |",
    ],
)
def user_knows(
    script: Script,
    secrets: Secrets,
    fact: str | None = None,
    doc_string: str | None = None,
    table: Table | None = None,
) -> None:
    """What a user with a goal may reveal when asked. The agent does not see it. A password or
    PIN in it reaches the agent when the user says it, and is hidden everywhere else."""
    for each in _facts(fact, doc_string, table):
        secrets.add_fact(each)
        script.user_knows.append(each)


@step(
    f"{_KNOWLEDGE} [is|that] [{{fact}}]",
    phase="given",
    examples=['the knowledge:\n"""\nRefunds take 5 working days.\nShipping is not refunded.\n"""'],
)
def knowledge(
    script: Script,
    fact: str | None = None,
    doc_string: str | None = None,
    table: Table | None = None,
) -> None:
    """The truth that the judge checks replies against. The agent does not see it."""
    if fact and re.fullmatch(r"\S+\.(md|txt|json|ya?ml|csv|html?|rst|pdf)", fact):
        raise ValueError(f'this looks like a file\nWrite: the knowledge in the file "{fact}"')
    script.knowledge += _facts(fact, doc_string, table)


@step(
    [f"{_KNOWLEDGE} [is] (in|from) [the] [file] {{path}}", f"{_KNOWLEDGE} file [is] {{path}}"],
    phase="given",
    examples=['the knowledge in the file "refund_policy.md"'],
)
def knowledge_file(script: Script, path: str, folder: Path) -> None:
    """The same, from a text file. The path is relative to the feature."""
    file = folder / path.replace("\\", "/")
    if not file.is_file():
        raise ValueError(f"{shown(file)} is not a file\nThe path is relative to the feature file.")
    if not (text := _read_knowledge(file.absolute(), file.stat().st_mtime_ns)):
        raise ValueError(f"{shown(file)} is empty")
    script.knowledge.append(text)


@lru_cache(maxsize=64)
def _read_knowledge(file: Path, modified: int) -> str:
    """Every row of an outline shares one copy, until the file is `modified`."""
    return read_text(file, limit=MAX_KNOWLEDGE_BYTES).strip()


@step(
    "[a (conversation|chat) with] [the|a|an|this] [following|previous|earlier|prior]"
    " (conversation|chat|dialogue|history|messages) [history|so far]"
    " [is|was|has (taken place|happened)]",
    phase="given",
    needs="history",
    examples=[
        "the conversation so far:\n| user  | I lost my card.    |\n| agent | Shall I freeze it? |"
    ],
)
def history(script: Script, doc_string: str | None = None, table: Table | None = None) -> None:
    """Messages that the agent takes as said already, where its protocol allows. A doc string of
    `User: ...` and `Agent: ...` lines works too. No check reads them, and no voice rewords them."""
    _require_no_turn_yet(script, "history")
    rows = table or _speaker_rows(doc_string or "")
    if rows[1:] and [cell.lower() for cell in rows[0]] in [["user", name] for name in _AGENT_NAMES]:
        rows = [[who, text] for row in rows[1:] for who, text in zip(rows[0], row, strict=True)]
    elif rows and rows[0][0].lower() in ("role", "speaker", "who", "from", "sender"):
        rows = rows[1:]
    hint = "Write one message on each row, as in: | user | I lost my card. |"
    if not rows or len(rows[0]) != 2:
        raise ValueError(f"the step needs a table of speakers and their messages\n{hint}")
    for speaker, text in (row for row in rows if row[1].strip()):
        if (who := speaker.lower().strip(" :")) not in _USER_NAMES + _AGENT_NAMES:
            raise ValueError(f'"{speaker}" is neither the user nor the agent\n{hint}')
        script.history += (("user" if who in _USER_NAMES else "assistant", text.strip()),)


@step(
    [
        f"$user {_EARLIER} (said|asked|written|wrote) {{line}}",
        f"$agent {_EARLIER} (said|asked|replied|answered|responded) [with] {{reply}}",
    ],
    phase="given",
    needs="history",
    examples=['the user has already said "I lost my card."'],
)
def earlier_message(script: Script, line: str = "", reply: str = "") -> None:
    """The same, for one message of the user or the agent."""
    history(script, table=[["user", line] if line else ["agent", reply]])


def _speaker_rows(text: str) -> Table:
    before, *pieces = _SPEAKER.split(text)
    if before.strip():
        raise ValueError('the first line names no speaker\nStart it with "User:" or "Agent:".')
    return list(map(list, zip(pieces[::2], pieces[1::2], strict=True)))


def _facts(fact: str | None, doc_string: str | None, table: Table | None) -> list[str]:
    rows = table or []
    # A wide table has a header, and each row needs it to make sense.
    if len(rows) > 1 and len(rows[0]) > 2:
        lines = [", ".join(map(": ".join, zip(rows[0], row, strict=True))) for row in rows[1:]]
    else:
        lines = [": ".join(filter(None, row)) for row in rows]
    if facts := [text for text in (fact, doc_string, *lines) if text and text.strip()]:
        return facts
    raise ValueError("the step holds no facts\nPut them in a doc string or a table under it.")
