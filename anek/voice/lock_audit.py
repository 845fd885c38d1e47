"""Reads anek.lock as a reviewer would: which wordings are wrong, and which blocks nothing uses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from anek.personas import Persona
from anek.secrets import Secrets
from anek.voice.guards import wording_fault
from anek.voice.line_keys import OPENING, TOPIC, line_keys, persona_identity
from anek.voice.lock import Lock
from anek.voice.lock_format import LockKey
from anek.voice.meaning import MeaningCheck, Rewording, changes_the_meaning
from anek.voice.secret_mask import SecretMask


@dataclass(frozen=True)
class LockAudit:
    used: int
    faults: dict[LockKey, str]
    unused: list[LockKey]


async def audit_lock(
    lock: Lock,
    personas: Iterable[Persona],
    conversations: Iterable[Sequence[str]],
    secrets: Secrets,
    check: MeaningCheck | None,
) -> LockAudit:
    """Any persona may say any line in any repetition, since flags choose those for each run."""
    earlier_lines: dict[tuple[str, str], tuple[str, ...]] = {}
    for lines in conversations:
        hidden = [SecretMask(secrets).hide(line) for line in lines]
        earlier_lines |= {(key.line, key.after): said for key, said in line_keys("", hidden, 1)}
    spoken = {line for line, _ in earlier_lines}
    identities = set(map(persona_identity, personas))

    def is_used(key: LockKey) -> bool:
        # A run's own flags may make a secret of what is plain text here.
        leans = key.after not in ("", OPENING, TOPIC)
        is_spoken = (key.line, key.after) in earlier_lines if leans else key.line in spoken
        return key.persona in identities and (is_spoken or "{{secret_" in key.line)

    pairs = {
        key: Rewording(key.line, entry.says, earlier_lines.get((key.line, key.after), ()))
        for key, entry in lock.at_start.items()
        if is_used(key) and key.after != TOPIC
    }
    faults = {key: why for key, p in pairs.items() if (why := wording_fault(p.line, p.wording))}
    if check:
        rest = [key for key in pairs if key not in faults]
        differences = await check.differences([pairs[key] for key in rest])
        for key, difference in zip(rest, differences, strict=True):
            faults |= {key: changes_the_meaning(difference)} if difference else {}
    return LockAudit(len(pairs), faults, [key for key in lock.at_start if not is_used(key)])
