"""Every type that anek saves. Nothing here does I/O."""

from anek.records.base import Fault, Record, Status, Usage, total_usage
from anek.records.grading import FailureLabel, Grading, Label, Score, Severity, Verdict
from anek.records.plan import BASELINE, Action, Agent, Plan, Scenario, Script, Step, Trial
from anek.records.run import FORMAT, Ending, Gates, Header, Run, Shard, Spend, TrialResult
from anek.records.transcript import Span, ToolCall, Transcript, Turn, VoiceKind

__all__ = [
    "BASELINE",
    "FORMAT",
    "Action",
    "Agent",
    "Ending",
    "FailureLabel",
    "Fault",
    "Gates",
    "Grading",
    "Header",
    "Label",
    "Plan",
    "Record",
    "Run",
    "Scenario",
    "Score",
    "Script",
    "Severity",
    "Shard",
    "Span",
    "Spend",
    "Status",
    "Step",
    "ToolCall",
    "Transcript",
    "Trial",
    "TrialResult",
    "Turn",
    "Usage",
    "Verdict",
    "VoiceKind",
    "total_usage",
]
