"""Every type that anek saves. Nothing here does I/O."""

from anek.records.base import Fault, Record, Status, Usage, total_usage
from anek.records.finding import Change, ChangeKind, Conclusion, Finding, Tally
from anek.records.grading import FailureLabel, Grading, Label, Score, Severity, Verdict
from anek.records.hunt import EditKey, Hunt, HuntedWording, Tactic
from anek.records.identity import content_digest, differences, digest, talk_digest
from anek.records.plan import (
    BASELINE,
    DRAFT_TAG,
    TRAFFIC_TAG,
    Action,
    ActionKind,
    Agent,
    BackendRequest,
    Plan,
    Purpose,
    Scenario,
    Script,
    Step,
    Trial,
)
from anek.records.reference import AS_WRITTEN, BROKE_DOWN, KnownResult, Reference
from anek.records.reply import (
    CardPart,
    ChoicePart,
    ErrorPart,
    HandoffPart,
    LinkPart,
    Message,
    Part,
    Reply,
    ReplyContent,
    Span,
    TextPart,
    ThoughtPart,
    ToolCall,
    UnreadPart,
    plain_reply,
)
from anek.records.run import (
    FORMAT,
    Addition,
    Begun,
    Charge,
    CostLimit,
    Ending,
    EndingReason,
    Entry,
    Gates,
    Header,
    Run,
    Shard,
    Spend,
    TrialResult,
    is_partly_graded,
)
from anek.records.transcript import BackendAnswer, Transcript, Turn, VoiceKind, upgrade_turns
