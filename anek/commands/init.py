"""`anek init`: a config, the personas and a first feature. It never overwrites."""

import asyncio
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent

from anek.commands import starter_files as files
from anek.config.loading import CONFIG_NAMES
from anek.config.settings import Settings
from anek.errors import Problem, Refused
from anek.files import refusing_unwritable
from anek.inputs.bundled import bundled
from anek.inputs.text import shown

EXAMPLE_AGENT = Path("example_agent.py")
FIRST_FEATURE = Path("features/first.feature")


@dataclass
class Started:
    """What there is to tell the user."""

    found: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    next_steps: list[str] = field(default_factory=list)


def start_project(url: str | None, settings: Settings) -> Started:
    """Sets up the current folder. With a URL, that agent is probed first."""
    started = Started()
    entry = _probe(url, settings, started) if url else files.EXAMPLE_ENTRY
    entry = f"  {'bot' if url else 'example'}:\n{indent(entry, '    ')}"
    wanted: dict[Path, str] = {}
    if config := next(filter(os.path.lexists, CONFIG_NAMES), None):
        started.kept.append(config)
        if url:
            started.next_steps.insert(0, f"Add this under agents: in {config}\n\n{entry}")
    else:
        wanted[Path(CONFIG_NAMES[0])] = files.config(entry)
        if not url:
            wanted[EXAMPLE_AGENT] = files.EXAMPLE_AGENT
    if any(Path("personas").glob("*.y*ml")):
        started.kept.append("personas/")
    else:
        for persona in sorted(bundled("personas").glob("*.yaml")):
            wanted[Path("personas", persona.name)] = persona.read_text(encoding="utf-8")
    if any(FIRST_FEATURE.parent.rglob("*.feature")):
        started.kept.append("features/")
    else:
        wanted[FIRST_FEATURE] = files.ANY_BOT_FEATURE if url or config else files.EXAMPLE_FEATURE
    _write(wanted, started)

    if not _is_ignored("anek-results"):
        started.next_steps.append(
            "Add anek-results/ to .gitignore. Commit anek.lock when it appears."
        )
    started.next_steps.append(f"Run: anek run{' --agent bot' if url and config else ''}")
    return started


def what_will_be_sent(url: str, settings: Settings) -> list[str]:
    from anek.drivers.addresses import public_url
    from anek.drivers.probing.proof import WHAT_IS_SENT

    if "://" not in url:
        meant = public_url(f"http://{url}", settings.secrets)
        hint = f'Did you mean "{meant}"?'
        if ".py:" in url:
            hint = "Python code needs no probing: run `anek init`, and set target in its config."
        raise Refused(Problem("--agent should be a URL", hint))
    settings.secrets.add_url(url)
    return [f"To {public_url(url, settings.secrets)}, and to no other host:", *WHAT_IS_SENT]


def _probe(url: str, settings: Settings, started: Started) -> str:
    from anek.drivers.probing.entry_text import EntryText
    from anek.drivers.probing.probe import probe

    proof = asyncio.run(probe(url, settings))
    text = EntryText(settings)
    entry = text.write(proof.candidate)
    started.found = settings.secrets.scrub(proof.found)
    started.unknown = settings.secrets.scrub(proof.unknown)
    for name, meaning in text.to_export.items():
        started.next_steps.append(f"No secret was written. Set {meaning}: export {name}=...")
    return entry


def _write(wanted: Mapping[Path, str], started: Started) -> None:
    for path, text in wanted.items():
        if os.path.lexists(path):
            started.kept.append(shown(path))
            continue
        hint = "Mend that and run anek init again: it keeps what is there."
        with refusing_unwritable(path, hint):
            path.parent.mkdir(exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
        started.written.append(shown(path))


def _is_ignored(name: str) -> bool:
    ignore = Path(".gitignore")
    return ignore.is_file() and name.encode() in ignore.read_bytes()
