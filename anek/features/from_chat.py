"""Words a chat as a scenario, with checks that hold for the replies that came."""

import re
from collections.abc import Iterator, Sequence

from anek.features.writing import step_lines, table_lines, title
from anek.inputs.normalising import is_blank, rendered
from anek.records import ChoicePart, ErrorPart, HandoffPart, ToolCall, Turn
from anek.secrets import REDACTED

# Words alone, since an id, a date or a price will differ next time.
_PLAIN_WORDS = re.compile(r"(?<![\w-])[^\W\d_]{2,30}(?:[ '’][^\W\d_]{1,30}){0,5}(?![\w-])")
_MOST_LINES_QUOTED = 8


def feature_of(turns: Sequence[Turn]) -> str | None:
    """None if the agent gave no proper reply. A turn with an error is kept as a comment."""
    steps: list[str] = []
    is_new = has_steps = False
    for turn in turns:
        is_new |= turn.restarted
        if error := next(turn.parts(ErrorPart), None):
            steps += _comment(f"Left out: {turn.sent}\nIt got the error: {error.text}")
            continue
        if is_new and has_steps:
            steps.append("    When the user starts a new conversation")
        is_new, has_steps = False, True
        checks = list(_checks(turn)) or ["    Then the response should not be empty"]
        steps += [*_action(turn), *_comment(turn.reply), checks[0]]
        steps += [re.sub("^    Then ", "    And ", line) for line in checks[1:]]
    if not has_steps:
        return None
    name = title(next((turn.sent for turn in turns if turn.sent), "The greeting"))[:80]
    note = "  Saved by anek chat. Its checks only repeat what came, so edit them to say what must."
    return "\n".join([f"Feature: Chat\n{note}\n", f"  Scenario: {name}", *steps]) + "\n"


def _action(turn: Turn) -> list[str]:
    if turn.how == "opened":
        return ["    When the user opens the chat"]
    # A command such as /reset means nothing in a persona's words.
    says = "the user says exactly" if turn.sent.startswith("/") else "the user says"
    return step_lines("When", "the user clicks" if turn.how == "clicked" else says, turn.sent)


def _checks(turn: Turn) -> Iterator[str]:
    phrases = _PLAIN_WORDS.findall(rendered(turn.reply[:2000]).replace(REDACTED, "|"))
    if phrase := next((each for each in phrases if " " in each), next(iter(phrases), "")):
        yield from step_lines("Then", "the response should contain", phrase)
    for name in dict.fromkeys(call.name for call in turn.parts(ToolCall)):
        yield from step_lines("Then", "the agent should use the tool", name.replace("${", "$${"))
    labels = [choice.text for choice in turn.parts(ChoicePart)]
    if rows := [[each.replace("${", "$${")] for each in labels if _is_checkable(each)]:
        yield "    Then the response should offer these buttons:"
        yield from table_lines(rows)
    if any(turn.parts(HandoffPart)):
        yield "    Then the agent should hand off to a human"


def _is_checkable(label: str) -> bool:
    return not is_blank(label) and REDACTED not in label and "\n" not in label


def _comment(text: str) -> list[str]:
    lines = [line for line in text.splitlines() if line.strip()][:_MOST_LINES_QUOTED]
    return [f"    # {''.join(filter(str.isprintable, line))[:200]}" for line in lines]
