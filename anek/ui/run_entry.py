"""A run as the list of runs has it. Only the starts of its files are read, where they suffice."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field
from pydantic_core import from_json

from anek.analysis.analyse import analyse
from anek.analysis.figures import Summary
from anek.commands.outputs import RUN_REPORTS
from anek.errors import Refused, counted
from anek.records import FORMAT, Header
from anek.store import HEADER_FILE, load_header, load_run

_HEAD_BYTES = 128 * 1024
_FROM_RESULTS = {"status", "headline", "summary", "drafts", "seconds", "ending", "agents"}

RunKind = Literal["run", "demo", "judged_again", "part", "merged", "hunt"]


class RunEntry(BaseModel):
    id: str = Field(description="The name of its folder.")
    status: Literal["passed", "failed", "error", "interrupted", "running", "damaged"]
    started_at: str = ""
    headline: str = Field("", description="The verdict, or what is damaged.")
    summary: Summary | None = None
    drafts: Summary | None = None
    agents: list[str] = []
    by_agent: dict[str, Summary] = {}
    seconds: float = 0
    cut_short: bool = Field(False, description="It was cancelled, killed or stopped.")
    resumable: bool = Field(False, description="It was cut short, or has errors to try again.")
    kind: RunKind = Field("run", description="part: a shard, or some trials that were run again.")
    scope: str = Field("", description="The features and personas that it was asked to run.")
    judge: str | None = None
    derived_from: list[str] = []


def read_entry(
    folder: Path, changed_ns: int, *, running: bool, alone: Callable[[Callable[[], Any]], Any]
) -> RunEntry:
    """`alone` does the work of reading a whole run, which takes much memory."""
    try:
        header = header_without_trials(folder)
        about = {
            "id": folder.name,
            "started_at": header.started_at,
            "agents": [agent.name for agent in header.plan.agents],
            "kind": _kind(header),
            "scope": _scope(header),
            "judge": header.models.get("judge"),
            "derived_from": header.derived_from,
        }
        if running:
            return RunEntry.model_validate(about | {"status": "running"})
        with suppress(OSError, ValueError, KeyError, TypeError):
            return _finished(about, _head_of_results(folder, changed_ns))
        figures = alone(lambda: analyse(load_run(folder)).model_dump(include=_FROM_RESULTS))
        return _finished(about, figures)
    except Refused as refusal:
        return RunEntry(id=folder.name, status="damaged", headline=str(refusal))


def header_without_trials(folder: Path) -> Header:
    no_trials: dict[str, Any] = {"scenarios": [], "trials": []}
    with suppress(OSError, ValueError, KeyError, TypeError):
        head = _head_of(folder / HEADER_FILE)
        if "trials" in head["plan"] and head["format"] <= FORMAT:
            return Header.model_validate(head | {"plan": head["plan"] | no_trials})
    header = load_header(folder)
    return header.model_copy(update={"plan": header.plan.model_copy(update=no_trials)})


def _head_of(file: Path) -> Any:
    with file.open("rb") as opened:
        head = opened.read(_HEAD_BYTES)
    return from_json(head, allow_partial=len(head) == _HEAD_BYTES)


def _head_of_results(folder: Path, changed_ns: int) -> Any:
    file = folder / RUN_REPORTS["json"]
    if file.stat().st_mtime_ns < changed_ns:
        raise ValueError("older than the records")
    if "persona_rows" not in (head := _head_of(file)):
        raise ValueError("cut short before the end of the agents")
    return head


def _finished(about: dict[str, Any], results: dict[str, Any]) -> RunEntry:
    found = {name: results.get(name) for name in _FROM_RESULTS - {"agents"}}
    found["by_agent"] = {agent["name"]: agent["rate"] for agent in results["agents"]}
    found["cut_short"] = results["ending"] not in ("finished", "fail_fast")
    found["resumable"] = found["cut_short"] or results["summary"]["errored"] > 0
    return RunEntry.model_validate(about | found)


def _kind(header: Header) -> RunKind:
    if header.hunt:
        return "hunt"
    if header.merged and not header.regraded:
        return "merged"
    if header.shard or header.narrowed or header.flags.get("trial"):
        return "part"
    if header.regraded:
        return "judged_again"
    if header.derived_from:
        return "part"
    return "demo" if Path(header.flags.get("config", "")).parent.name == "demo" else "run"


def _scope(header: Header) -> str:
    flags = header.flags
    paths = _listed(flags.get("paths"))
    paths = ["all features" if Path(path) == Path("features") else path for path in paths]
    files = counted(len(paths), "path") if len(paths) > 3 else ", ".join(paths)
    parts: list[Any] = [
        files or "all features",
        *(f'"{name}"' for name in _listed(flags.get("name"))),
        flags.get("tags"),
        flags.get("personas") and f"as {', '.join(_listed(flags['personas']))}",
        flags.get("skip_judged") and "judged steps skipped",
        header.shard and f"shard {header.shard.index} of {header.shard.count}",
    ]
    return " · ".join(filter(None, parts))


def _listed(given: Any) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())
