"""What `anek report` does: opens saved runs, merges shards, and writes their reports again."""

import hashlib
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from anek import store
from anek.analysis.analyse import analyse
from anek.analysis.merge import merge_shards
from anek.analysis.results import Results
from anek.commands.outputs import RUN_REPORTS, check_outputs, write_reports
from anek.commands.reference import reference_for, update_reference
from anek.commands.run_header import refuse_gates_on_a_hunt
from anek.config.settings import Settings
from anek.errors import Problem, Refused, Unmeasured
from anek.files import refusing_unwritable
from anek.inputs.text import shown
from anek.records import Begun, Gates, Run


def rebuild_reports(
    settings: Settings, references: Sequence[str], outputs: Mapping[str, Path]
) -> Iterator[tuple[Results, Path]]:
    """The results and folder of each run, once its reports are written. Shards make one run."""
    check_outputs(outputs)
    folders = _find_folders(settings.results_dir, references)
    origins = {folder: _origin(folder) for folder in folders}
    if shard_ids := {id for id, is_shard, _ in origins.values() if is_shard}:
        # A folder of shards also holds what an earlier merge made of them.
        parts = [f for f, (_, is_shard, of) in origins.items() if is_shard or of != shard_ids]
        folders = [_merge(settings, parts)]
    elif len(folders) > 1 and (single := [name for name in outputs if name != "sqlite"]):
        message = f"--{single[0]} holds one run, and these {len(folders)} are not shards of one"
        raise Refused(Problem(message, "Name one run, or gather several with --sqlite."))
    for folder in folders:
        yield _rebuild(settings, folder, outputs), folder


def _origin(folder: Path) -> tuple[str, bool, set[str]]:
    header = store.load_header(folder)
    return header.id, bool(header.shard), set(header.derived_from)


def _rebuild(settings: Settings, folder: Path, outputs: Mapping[str, Path]) -> Results:
    run = store.load_run(folder)
    refuse_gates_on_a_hunt(run.header, settings.flags)
    own_gates, run.header.gates = run.header.gates, _with_flags(run.header.gates, settings)
    if settings.flags.keys() & {"reference", "update_reference"}:
        _apply_reference(settings, run)
    results, labels = analyse(run), store.load_labels(folder)
    if (
        own_gates == run.header.gates
        and "reference" not in settings.flags
        and _is_stale(folder)
        and not store.is_running(folder)
    ):
        # A run in a folder that cannot be written can still be read.
        with suppress(Unmeasured):
            write_reports(results, folder, {}, labels)
    write_reports(results, None, outputs, labels)
    return results


def _apply_reference(settings: Settings, run: Run) -> None:
    """Holds a saved run to a reference, or records it in one. Nothing is followed up."""
    if settings.update_reference and (run.header.narrowed or run.header.flags.get("trial")):
        message = f"run {run.header.id} holds only some of the trials that its flags select"
        raise Refused(Problem(message, "Record a run without --failed, --trial or pytest's -k."))
    run.header.reference = reference_for(settings, run.header.plan)
    run.header.gates.update_reference = settings.update_reference
    if settings.update_reference and settings.reference:
        run.header.gates.reference = shown(settings.reference)
        update_reference(run, settings.reference, run.endings[-1] if run.endings else None)


def _find_folders(results_dir: Path, references: Sequence[str]) -> list[Path]:
    folders: list[Path] = []
    for reference in references or ["latest"]:
        folders += store.runs_under(Path(reference)) or [store.find_run(results_dir, reference)]
    return list({folder.resolve(): folder for folder in folders}.values())


def _with_flags(gates: Gates, settings: Settings) -> Gates:
    """Only flags change a saved run's gates: the config may have moved on since."""
    typed = {name: getattr(settings.gates, name) for name in _gate_flags(settings)}
    return gates.model_copy(update=typed)


def _gate_flags(settings: Settings) -> dict[str, Any]:
    names = Gates.model_fields.keys() - {"reference", "update_reference"}
    return {name: value for name, value in settings.flags.items() if name in names}


def _is_stale(folder: Path) -> bool:
    written = {file.name: file.stat().st_mtime for file in folder.glob("[!.]*")}
    recorded = max(written.get(name, 0) for name in (store.RECORDS_FILE, store.LABELS_FILE))
    return any(written.get(name, -1) < recorded for name in RUN_REPORTS.values())


def _merge(settings: Settings, folders: Sequence[Path]) -> Path:
    shards = [store.load_run(folder) for folder in folders]
    gates = _with_flags(shards[0].header.gates, settings)
    merged = merge_shards(shards, run_id=_merged_id(shards, gates), started_at=store.now())
    merged.header.gates = gates
    merged.header.flags |= _gate_flags(settings)
    folder = settings.results_dir / merged.header.id
    if not folder.exists():
        _save(merged, folder)
    return folder


def _merged_id(shards: Sequence[Run], gates: Gates) -> str:
    """The same for the same work, so that merging twice saves one run."""
    states = sorted(
        (run.header.id, run.header.started_at, len(run.endings), repr(run.findings))
        for run in shards
    )
    return f"merged-{hashlib.sha256(repr((states, gates)).encode()).hexdigest()[:12]}"


def _save(run: Run, folder: Path) -> None:
    hint = "The merged run is saved there. Choose another folder with --results-dir."
    with refusing_unwritable(folder.parent, hint):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".merging-", dir=folder.parent) as drafts:
            with closing(store.RunWriter.create(Path(drafts), run.header)) as writer:
                by_trial = (run.transcripts.values(), run.gradings.values(), run.findings.values())
                begun = (Begun(trial=trial) for trial in sorted(run.begun))
                for records in (begun, *by_trial, run.endings):
                    for record in records:
                        writer.append(record)
            Path(drafts, run.header.id).rename(folder)
