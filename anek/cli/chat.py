"""`anek chat`."""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from anek.cli import options
from anek.errors import ExitCode, Problem, Refused, shorten

if TYPE_CHECKING:
    from anyio.from_thread import BlockingPortal

    from anek.commands.chat import Chat
    from anek.records import Turn
    from anek.secrets import Secrets

_COMMANDS = ":click N or LABEL, :open (hear the greeting), :new, :raw, :quit"
_MOST_SHOWN = 20_000


@click.command("chat")
@options.settings(
    "message_field",
    "response_path",
    "headers",
    "timeout",
    "config",
    agent="The agent's URL, or its name in the config.",
)
@options.value("--output", "FILE", "Where to save the chat. [default: features/chat.feature]")
@options.switch("--no-save", "Save nothing.")
def command(output: str | None, no_save: bool | None, **flags: Any) -> None:
    """Talk to the agent, see each part of its replies, and save the chat as a scenario.

    Type a line to send it, or one of :click N, :open, :new, :raw and :quit. Start a line with ::
    to send one colon. Lines can also be piped in.

    Exit codes: 0 the agent answered every line, 1 it did not, 2 wrong input.
    """
    from anyio.from_thread import start_blocking_portal

    from anek.cli.output import print_text
    from anek.commands.chat import Chat
    from anek.records import ErrorPart

    settings = options.settings_from(flags)
    chat = Chat(settings)
    path = None if no_save else _new_file(output)
    print_text(f"Talking to {chat.driver.agent.name}. Commands: {_COMMANDS}")
    try:
        # The loop runs in a thread, so that a socket stays alive while the user thinks.
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(chat.connected()):
            for line in _typed_lines(settings.secrets):
                _obey(line, chat, portal)
    finally:
        if path:
            _save(chat, path)
    has_errors = any(any(turn.parts(ErrorPart)) for turn in chat.turns)
    raise SystemExit(ExitCode.FAILED if has_errors else ExitCode.PASSED)


def _new_file(output: str | None) -> Path:
    """Refuses now what could not be saved after the chat."""
    from anek.files import check_creatable, refusing_unwritable

    names = (f"features/chat{f'-{n}' if n > 1 else ''}.feature" for n in count(1))
    path = Path(output or next(name for name in names if not Path(name).exists()))
    hint = "Name another file with --output, or pass --no-save."
    if path.exists():
        raise Refused(Problem("already exists, and was left as it is", hint, str(path)))
    with refusing_unwritable(path, hint):
        check_creatable(path.absolute())
    return path


def _typed_lines(secrets: "Secrets") -> Iterator[str]:
    from anek.cli.output import print_text

    is_typed = sys.stdin.isatty()
    with suppress(EOFError, KeyboardInterrupt):
        while (line := input("\nyou      " if is_typed else "").strip()) not in (":quit", ":q"):
            if line and not is_typed:
                print_text(f"\nyou      {secrets.scrub(line)}")
            if line:
                yield line


def _obey(line: str, chat: "Chat", portal: "BlockingPortal") -> None:
    from anek.cli.output import print_error, print_text

    word, _, rest = line.partition(" ")
    try:
        if not word[1:].isalpha() or word[0] != ":":
            _show(portal.call(chat.say, line[line.startswith("::") :]))
        elif word == ":click":
            _show(portal.call(chat.click, rest.strip().strip('"')))
        elif word == ":open":
            _show(portal.call(chat.greet))
        elif word == ":new":
            portal.call(chat.restart)
            print_text("A new conversation, as the same user.")
        elif word == ":raw":
            raw = chat.turns[-1].raw if chat.turns else None
            text = json.dumps(raw, indent=2, ensure_ascii=False, default=str)
            print_text("There is no raw reply." if raw is None else shorten(text, _MOST_SHOWN))
        else:
            raise Refused(Problem(f"there is no command {word}", f"Commands: {_COMMANDS}"))
    except Refused as refusal:
        print_error(refusal)


def _show(turn: "Turn") -> None:
    from anek.cli.output import print_text
    from anek.report.story import part_text
    from anek.report.text import duration

    choices = count(1)
    for part in (part for message in turn.messages for part in message.parts):
        label, text = part_text(part)
        if part.kind == "choice":
            text = f"{next(choices)}. {text}"
        elif part.kind == "tool_call" and part.result is not None:
            text += f"\nreturned {json.dumps(part.result, ensure_ascii=False, default=str)}"
        elif part.kind == "unread" and part.hint:
            text += f"\n{part.hint}"
        print_text(f"{label:8} {shorten(text, _MOST_SHOWN)}".replace("\n", "\n" + " " * 9))
    facts = [
        duration(turn.latency_ms / 1000) if turn.latency_ms else "",
        f"HTTP {turn.http_status}" if turn.http_status else "",
        f"session {turn.session_id}" if turn.session_id else "",
        "" if turn.sees_tools else "tool calls cannot be seen",
    ]
    if any(facts):
        print_text(f"{'':8} ({', '.join(filter(None, facts))})")


def _save(chat: "Chat", path: Path) -> None:
    from anek.cli.output import print_text
    from anek.features.from_chat import feature_of
    from anek.files import refusing_unwritable, write_atomically

    if not (text := feature_of(chat.turns)):
        print_text("\nNothing was saved, since no reply came.")
        return
    with refusing_unwritable(path, "The chat was not saved."):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, [text])
    print_text(f"\nSaved as {path.as_posix()}. Edit its checks, then run it with anek run.")
