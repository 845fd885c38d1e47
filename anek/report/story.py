"""One trial told step by step. The terminal, JUnit and Markdown all show these lines."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from anek.analysis.results import FailureGroup, Results
from anek.analysis.troubles import first_trouble
from anek.analysis.wording import percent, title, whole_step
from anek.errors import counted
from anek.records import (
    DRAFT_TAG,
    BackendAnswer,
    FailureLabel,
    Part,
    Score,
    ToolCall,
    TrialResult,
    Turn,
    Verdict,
)
from anek.report.rerun import rerun_command
from anek.report.text import MARKS, STYLES, duration, one_line, printable
from anek.report.wordings import cause

SPEAKERS = {"user": "user", "assistant": "agent"}
_LABEL_WIDTH = 6
_PART_STYLES = {"tool_call": "", "thought": "dim", "error": "red", "unread": "yellow"}
_GOAL_ENDINGS = {
    "done": "the user was done",
    "gave_up": "the user gave up",
    "out_of_turns": "the user ran out of turns",
}


class Line(NamedTuple):
    """`lead` is a mark or a label, padded to where the text starts. `note` follows the text."""

    lead: str
    text: str
    lead_style: str = "dim"
    style: str = ""
    note: str = ""
    whole: bool = False
    """A command or a path, which wrapping would spoil for copying."""


def name(results: Results, trial: TrialResult) -> str:
    """The scenario, and what tells this trial from its others."""
    agent = f" on {trial.agent}" if len(results.agents) > 1 else ""
    repetition = f" #{trial.repetition}" if results.repeats > 1 else ""
    again = ", tried again" if trial.of else ""
    return f"{title(trial)} as {trial.persona}{agent}{repetition}{again}"


def allowance(results: Results, trial: str) -> str:
    """Why one of `results.allowed_failures` does not fail the run."""
    if hunt := results.hunt:
        if trial in hunt.dismissed:
            return "No finding: further tries put it down to chance."
        if trial in hunt.undecided:
            return "No finding: there were too few tries to tell it from noise."
        return "No finding: a hunt looks for wordings that fail where the plain words pass."
    if results.drafts and DRAFT_TAG in results.trial(trial).tags:
        return "A draft decides nothing."
    if results.shard:
        return "The merged run decides whether this failure is allowed."
    if results.reference is not None and (standing := results.standing(trial)):
        return standing.message
    if results.reference is None and any(gate.kind == "reference" for gate in results.gates):
        return "This failure is for the reference to record."
    return "The pass rate allows this failure."


def reason(trial: TrialResult) -> str:
    """Why the trial did not pass, in a sentence."""
    if trial.status == "passed":
        return ""
    if trial.fault and trial.fault.status == trial.status:
        blame = "" if trial.fault.source == "agent" else f"{trial.fault.source}: "
        return blame + trial.fault.message
    for step in trial.steps:
        if step.status == trial.status:
            return ": ".join(filter(None, (whole_step(step), step.message)))
    return "not run, after --fail-fast" if trial.status == "skipped" else trial.status


def tell(trial: TrialResult, *, most_characters: int) -> list[Line]:
    """Each text is printable, and cut at `most_characters`."""
    lines = _steps(trial)
    if trial.under_load is not None:
        heading = "First attempt, too slow beside other trials. The one above ran alone."
        lines += [Line("  ", heading, style="yellow"), *_turns(trial.under_load, "")]
    lines += map(_failure_label, trial.failures)
    if trial.scores:
        lines.append(Line("scores: ", _scores(trial.scores)))
    return [line._replace(text=_cut(line.text, most_characters)) for line in lines]


def closing(results: Results, trial: TrialResult) -> list[Line]:
    """What follows the steps of a trial that did not pass: its cause, and what to run next."""
    found, command = cause(results, trial.id), rerun_command(results, trial)
    why = [Line("cause: ", one_line(found, 1000))] if found else []
    return why + ([Line("rerun: ", command, whole=True)] if command else [])


def gist(trial: TrialResult, group: FailureGroup, *, most_characters: int) -> list[Line]:
    """Of a group's example: only the turn at fault, and any earlier one that led there."""
    lines: list[Line] = []
    if fork := group.fork:
        lines.append(_detail(f"turn {fork.turn}", "left the baseline's path", "dim"))
        lines += _turns([trial.turns[fork.turn - 1]], "")
        lines.append(_detail("usual", fork.baseline_reply, "dim", "  (to the baseline)"))
        lines.append(_detail(f"turn {group.example_turn}", "failed", "dim"))
    lines += _turns(trial.turns[: group.example_turn][-1:], "")
    trouble = first_trouble(trial)
    if isinstance(trouble, Verdict):
        lines += _findings(trouble)
    elif trouble.message != group.title:
        lines.append(_detail("why", trouble.message, STYLES[trial.status]))
    return [line._replace(text=_cut(line.text, most_characters)) for line in lines]


def as_text(lines: Sequence[Line]) -> str:
    return "\n".join(
        line.lead + line.text.replace("\n", "\n" + " " * len(line.lead)) + line.note
        for line in lines
    )


def _steps(trial: TrialResult) -> list[Line]:
    lines: list[Line] = []
    told = 0
    last_given = max((n for n, s in enumerate(trial.steps) if s.kind == "history"), default=None)
    for index, step in enumerate(trial.steps):
        style = {"failed": "bold", "error": "bold", "not_run": "dim"}.get(step.status, "")
        text = f"{step.keyword.strip()} {step.text}"
        lines.append(Line(f"{MARKS[step.status]} ", text, STYLES[step.status], style))
        if step.attachment:
            lines.append(Line("    ", step.attachment, style="dim"))
        if index == last_given:
            lines += (_detail(SPEAKERS[who], text, "dim") for who, text in trial.history)
        if step.phase == "when" and step.status != "not_run":
            # The step that a fault ended also owns the turn that was cut short.
            turns = trial.turns[told : step.turns_seen if step.status == "passed" else None]
            told += len(turns)
            lines += _turns(turns, step.text)
            if turns and (ending := trial.goal_endings.get(turns[-1].action)):
                lines.append(_detail("ended", _GOAL_ENDINGS[ending], "dim"))
        lines += _findings(step)
        if (answer := trial.backend.get(index)) and answer.body not in (None, ""):
            lines.append(_detail("body", body_text(answer), "cyan"))
    lines += _turns(trial.turns[told:], "")
    fault = trial.fault
    if fault and not any(fault.message in step.message for step in trial.steps):
        mark = f"{MARKS[fault.status]} "
        lines.append(Line(mark, f"{fault.source}: {fault.message}", STYLES[fault.status]))
    return lines


def _turns(turns: Sequence[Turn], step_text: str) -> Iterator[Line]:
    for turn in turns:
        reworded = turn.sent != turn.intent
        if (
            reworded
            and turn.how == "typed"
            and turn.voice != "simulated"
            and turn.intent not in step_text
        ):
            yield _detail("plain", turn.intent)
        if turn.how == "clicked":
            yield _detail("click", turn.sent, "magenta")
        elif turn.sent and (reworded or turn.sent not in step_text):
            yield _detail("typed", turn.sent, "magenta")
        time = duration(turn.latency_ms / 1000)
        if turn.waited_ms:
            time += f", after waiting {duration(turn.waited_ms / 1000)} as asked"
        lines = [_part(part) for message in turn.messages for part in message.parts]
        if turn.complete and not lines:
            lines = [_detail("agent", "")]
        if lines:
            note = f"  ({time})" if turn.complete else f"  (cut short at {time})"
            yield from (*lines[:-1], lines[-1]._replace(note=note))


def part_text(part: Part) -> tuple[str, str]:
    """A label for one part of a reply, and its text."""
    match part.kind:
        case "tool_call":
            return "tool", _tool_call(part)
        case "link":
            return "link", f"{part.text} {part.url}".strip()
        case "unread":
            return "unread", f"{part.where} {json.dumps(part.data, ensure_ascii=False)}".strip()
        case "handoff":
            return "handoff", part.text or "to a person"
        case _:
            return "agent" if part.kind == "text" else part.kind, part.text


def body_text(answer: BackendAnswer) -> str:
    body = answer.body
    return body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)


def _part(part: Part) -> Line:
    return _detail(*part_text(part), _PART_STYLES.get(part.kind, "cyan"))


def _tool_call(call: ToolCall) -> str:
    arguments = "" if call.arguments is None else json.dumps(call.arguments, ensure_ascii=False)
    outcome = f" failed: {one_line(call.error)}" if call.error else ""
    return f"{call.name}({one_line(arguments)}){outcome}"


def _findings(step: Verdict) -> Iterator[Line]:
    style = "dim" if step.status in ("passed", "skipped") else STYLES[step.status]
    if step.judged and step.status in ("passed", "failed"):
        sure = "" if step.confidence is None else f"  ({percent(step.confidence)} confident)"
        yield _detail("judge", step.message, style, sure)
    elif step.message and step.phase == "when" and step.status == "passed":
        yield _detail("did", step.message, style)
    elif step.message and step.status in ("failed", "error", "skipped"):
        yield _detail("why", step.message, style)
    if step.quote and step.quote_found is False:
        yield _detail("quote", f'"{step.quote}"', "yellow", "  (not in the transcript)")
    elif step.quote and step.status == "failed":
        place = f"  (turn {step.quote_turn})" if step.quote_turn else ""
        yield _detail("quote", f'"{step.quote}"', "italic", place)
    if step.hint and step.status != "passed":
        yield _detail("hint", step.hint)


def _failure_label(failure: FailureLabel) -> Line:
    text = f"{failure.label}: {failure.reason}" if failure.reason else failure.label
    note = f"  ({failure.severity}, turn {failure.turn})"
    return Line("label: ", text, style="yellow", note=note)


def _scores(scores: Sequence[Score]) -> str:
    by_metric: dict[str, list[str]] = {}
    for score in scores:
        value = score.label or "" if score.value is None else f"{round(score.value, 2):g}"
        by_metric.setdefault(score.metric, []).append(value)
    return "; ".join(f"{metric} {', '.join(values)}" for metric, values in by_metric.items())


def _detail(label: str, text: str, style: str = "", note: str = "") -> Line:
    return Line(f"    {label:<{_LABEL_WIDTH}} ", text, "dim", style, note)


def _cut(text: str, limit: int) -> str:
    # A reply of many short lines fills a screen as surely as a long one.
    kept = "\n".join(text[:limit].split("\n")[: limit // 50])
    if len(kept) == len(text):
        return printable(text.strip())
    return f"{printable(kept.strip())}… [{counted(len(text) - len(kept), 'more character')}]"
