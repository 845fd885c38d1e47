"""What `anek personas audit` does: checks the wordings in anek.lock, and prunes unused ones."""

import asyncio
from dataclasses import dataclass

from anek.engine.converse import spoken_lines
from anek.engine.project import Project
from anek.errors import Problem, Refused
from anek.voice.lock import Lock
from anek.voice.lock_audit import LockAudit, audit_lock
from anek.voice.lock_format import LockEntry, LockKey
from anek.voice.meaning import MeaningCheck, checking_model


@dataclass(frozen=True)
class AuditedBlock:
    place: str
    persona: str
    line: str
    says: str
    fault: str | None


@dataclass(frozen=True)
class AuditedLock:
    used: int
    checked_by: str | None
    """The model that checked the meaning. None under --offline."""
    wrong: list[AuditedBlock]
    unused: list[AuditedBlock]
    pruned: bool


def audit_wordings(project: Project, *, prune: bool) -> AuditedLock:
    settings, models = project.settings, project.models
    lock = Lock(settings.lock_file)
    if not lock.at_start:
        hint = "A run with a model writes it. The rule voices need none."
        raise Refused(Problem("holds no wording to audit", hint, lock.name))
    if settings.offline and not settings.flags.get("offline"):
        hint = "Name a model with --model, or pass --offline to run only the guards that need none."
        raise Refused(Problem("the meaning check needs a model, and this project is offline", hint))
    # The lock serves every feature of the project, wherever it is kept.
    scenarios = project.scenarios(paths=settings.paths or [str(settings.base)])
    model = None if settings.offline else checking_model(models)
    if model and (missing := models.unavailable(model)):
        hint = f"{missing.hint or ''}\nOr pass --offline, to run only the guards that need none."
        raise Refused(Problem(f"the meaning check needs a model: {missing.message}", hint.strip()))

    async def audit() -> LockAudit:
        conversations, check = map(spoken_lines, scenarios), MeaningCheck(model) if model else None
        try:
            personas = project.personas.values()
            return await audit_lock(lock, personas, conversations, settings.secrets, check)
        finally:
            await models.aclose()

    found = asyncio.run(audit())
    entries = lock.at_start
    unused = [_block(lock.name, key, entries[key]) for key in found.unused]
    if prune and unused:
        lock.delete(set(found.unused))
        entries = Lock(settings.lock_file).at_start
    wrong = [_block(lock.name, key, entries[key], why) for key, why in sorted(found.faults.items())]
    return AuditedLock(found.used, model.name if model else None, wrong, unused, prune)


def _block(file: str, key: LockKey, entry: LockEntry, fault: str | None = None) -> AuditedBlock:
    persona = key.persona.rpartition("@")[0]
    return AuditedBlock(f"{file}:{entry.place}", persona, key.line, entry.says, fault)
