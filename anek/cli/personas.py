"""`anek personas`"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from anek.cli import options


@click.group("personas")
def command() -> None:
    """List personas, check their files, hear them say a line, or audit anek.lock."""


@command.command("list")
@options.settings("personas_dir", "config")
@options.as_json
def list_personas(as_json: bool, **flags: Any) -> None:
    """Show the personas that a run here would use."""
    from anek.cli.output import print_json
    from anek.personas import load_personas
    from anek.records import BASELINE

    settings = options.settings_from(flags)
    personas = load_personas(settings).values()
    if as_json:
        described = [each.model_dump(mode="json") | {"path": each.path} for each in personas]
        print_json(settings.secrets.scrub(described))
        return
    rows = [
        [
            each.name,
            "yes" if each.in_all_personas else "by name",
            each.english_proficiency or "",
            "as written" if each.name == BASELINE else "rules" if each.rules else "anek.lock only",
            each.description + (f" ({', '.join(each.behaviour)})" if each.behaviour else ""),
        ]
        for each in personas
    ]
    _print_table(
        ("Persona", "In all", "English", "With no model", "Who"), settings.secrets.scrub(rows)
    )


@command.command()
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@options.settings("personas_dir", "config")
def validate(files: tuple[Path, ...], **flags: Any) -> None:
    """Check persona files or folders: by default, those in use."""
    from anek.cli.output import print_text
    from anek.personas import persona_paths, read_personas
    from anek.report.text import MARKS
    from anek.voice.rule_voice import check_rules

    paths = files or persona_paths(options.settings_from(flags))
    for persona in read_personas(paths, check_rules):
        line = f"{MARKS['passed']} {persona.path}: {persona.name} is valid"
        print_text(line)


@command.command()
@click.argument("line")
@options.settings(
    personas="Only these personas.",
    repeat="Show the wordings of N repetitions.",
    fresh="Pass over the wordings in anek.lock.",
    model="The model that words the line.",
    voice_model="The same as --model.",
    judge_model="The model that checks the meaning.",
)
@options.settings("offline", "personas_dir", "config")
@options.as_json
def preview(line: str, as_json: bool, **flags: Any) -> None:
    """Show a line in every voice, side by side. It works with no key, and saves nothing."""
    import asyncio
    from dataclasses import asdict

    from anek.cli.output import console, print_json
    from anek.engine.plan import chosen_personas
    from anek.errors import ExitCode
    from anek.personas import all_personas, load_personas
    from anek.report.text import VOICES, printable
    from anek.voice.preview import preview

    settings = options.settings_from(flags)
    personas = load_personas(settings)
    names = chosen_personas(settings, personas) or all_personas(personas)
    chosen = [personas[name] for name in names]
    heard = asyncio.run(preview(settings, chosen, line))
    if as_json:
        print_json(asdict(heard))
    else:
        voices = VOICES | {"model": f"reworded by {heard.model}"}
        rows = [
            [
                each.persona,
                voices.get(each.voice or "", "not worded"),
                each.text or each.error or "",
            ]
            for each in heard.samples
        ]
        _print_table(("Persona", "Voice", "Types"), rows)
        if heard.no_model:
            console().print(printable(f"\nNo model was used: {heard.no_model}."), style="dim")
    if any(each.error for each in heard.samples):
        click.get_current_context().exit(ExitCode.ERROR)


@command.command()
@click.option("--prune", is_flag=True, help="Delete the blocks that no scenario uses.")
@options.settings(
    model="The model that checks the meaning.",
    judge_model="The same as --model.",
    offline="Run only the guards that need no model.",
)
@options.settings("paths", "max_cost", "personas_dir", "config")
@options.as_json
def audit(prune: bool, as_json: bool, **flags: Any) -> None:
    """Check each wording in anek.lock against its line. Exits 1 if one is wrong.

    PATHS hold every feature that uses the lock: by default, all under the project's folder.
    """
    from dataclasses import asdict

    from anek.cli.output import print_json, print_text
    from anek.commands.personas_audit import audit_wordings
    from anek.engine.project import Project
    from anek.errors import ExitCode, counted
    from anek.voice.prompts import quoted

    settings = options.settings_from(flags)
    found = audit_wordings(Project(settings), prune=prune)
    if as_json:
        print_json(settings.secrets.scrub(asdict(found)))
    else:
        lines = [
            f"{each.place}: {each.persona} {each.fault or ('is deleted' if prune else 'is unused')}"
            f"\n  line: {quoted(each.line)}\n  says: {quoted(each.says)}\n"
            for each in (*found.unused, *found.wrong)
        ]
        checked = f"checked by {found.checked_by}" if found.checked_by else "not checked"
        lines.append(
            f"{len(found.wrong)} of {counted(found.used, 'wording')} wrong. "
            f"The meaning was {checked}."
        )
        if found.wrong:
            lines.append("Edit `says`, or delete the block to have its line worded again.")
        if found.unused:
            fate = " deleted." if prune else ": --prune deletes them."
            lines.append(f"{counted(len(found.unused), 'unused block')}{fate}")
        print_text(settings.secrets.scrub("\n".join(lines)))
    if found.wrong:
        click.get_current_context().exit(ExitCode.FAILED)


def _print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.table import Table
    from rich.text import Text

    from anek.cli.output import console
    from anek.report.text import printable

    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading in headings:
        table.add_column(heading, overflow="fold", no_wrap=heading == "Persona")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console().print(table)
