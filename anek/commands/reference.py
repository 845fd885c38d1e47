"""Brings the reference file into a run, and a run into the file."""

from pathlib import Path

from anek.analysis.drafts import accepted
from anek.analysis.regression.recording import objection, updated
from anek.analysis.trials import read_facts
from anek.config.settings import Settings
from anek.errors import Problem, Refused, Unmeasured
from anek.files import check_creatable, refusing_unwritable
from anek.inputs.text import shown
from anek.records import Ending, KnownResult, Plan, Reference, Run, content_digest, digest
from anek.store import read_reference, write_reference

_PART_OF_THE_TRIES = {
    "shard": "Merge first: anek report SHARDS --reference FILE --update-reference",
    "trial": "Select whole scenarios, by path, --name or --tags.",
    "fail_fast": "Leave it out.",
}


def reference_for(settings: Settings, plan: Plan) -> Reference | None:
    """What the run is held to. None if there is no reference, or the run is to update it."""
    path = settings.reference
    if settings.update_reference:
        _refuse_a_poor_update(settings, plan)
    if not path or settings.update_reference:
        return None
    if not path.exists():
        hint = f"Write it: anek run --repeat 5 --reference {shown(path)} --update-reference"
        raise Refused(Problem("does not exist", hint, shown(path)))
    known = read_reference(path)
    contents = {content_digest(settings.secrets.scrub(scenario)) for scenario in plan.scenarios}
    own = [each for each in known if each.key.partition("-")[0] in contents]
    return Reference(digest=digest(known), results=own)


def update_reference(run: Run, path: Path, ending: Ending | None = None) -> None:
    """Leaves the file alone if the run is no fit record. The run's gate then says why."""
    trials = accepted(read_facts(run))
    try:
        if trials and not objection(trials, ending):
            write_reference(path, updated(_known_so_far(path), trials, run))
    except OSError as error:
        raise Unmeasured("anek", f"{shown(path)} cannot be written: {error.strerror}") from None


def _refuse_a_poor_update(settings: Settings, plan: Plan) -> None:
    if not settings.reference:
        raise Refused(Problem("--update-reference needs a file", "Add --reference reference.json."))
    if len(plan.agents) > 1:
        raise Refused(Problem("a reference records one agent", "Give one --agent."))
    for name, hint in _PART_OF_THE_TRIES.items():
        if getattr(settings, name):
            flag = f"--{name.replace('_', '-')}"
            raise Refused(Problem(f"{flag} would record only part of a scenario's tries", hint))
    _known_so_far(settings.reference)
    with refusing_unwritable(settings.reference, "Give --reference another file."):
        check_creatable(settings.reference.absolute())


def _known_so_far(path: Path) -> list[KnownResult]:
    return read_reference(path) if path.exists() and path.stat().st_size else []
