"""When steps: what the user says or sets out to do."""

import re

from anek.errors import AgentFault
from anek.records import Action, ActionKind, Script
from anek.steps.backend import require_request
from anek.steps.context import Context
from anek.steps.data import field_values, validate_path
from anek.steps.finding import quoted
from anek.steps.registry import step
from anek.steps.remembering import remember

DEFAULT_TURNS = 5
MAX_TURNS = 100

_SAYS = (
    "$user [then] (say[s]|ask[s]|reply|replies|respond[s]|answer[s]|write[s]|type[s]|send[s]"
    "|tell[s] $agent|ask[s] $agent|follow[s] up|enter[s]) [with|the message|a message]"
)


@step(
    f"{_SAYS} {{line}}",
    phase="when",
    examples=[
        'the user says "I forgot my password"',
        'the customer asks "Where is order A-1093?"',
        'the user says:\n"""\nHello,\nmy invoice is wrong.\n"""',
    ],
)
def says(script: Script, line: str) -> None:
    """Sends one line, in the persona's own words."""
    script.actions.append(Action(kind="say", text=line))


@step(
    [
        f"{_SAYS} (exactly|verbatim) {{line:value}}",
        "$user exactly say[s] {line:value}",
        f"{_SAYS} {{line:value}} (exactly|verbatim)",
        "$user send[s] (an empty|a blank) message",
    ],
    phase="when",
    examples=['the user says exactly "/reset"'],
)
def says_exactly(script: Script, line: object = "") -> None:
    """Sends one line as it is written, whatever the persona."""
    if not isinstance(line, str):
        raise ValueError("the line needs quotes around it")
    script.actions.append(Action(kind="say_exactly", text=line))


@step(
    [
        f"{_SAYS} (one|any) of [these|the following] [lines|messages|phrases] {{lines:list}}",
        f"{_SAYS} [either] {{lines:or_list}}",
    ],
    phase="when",
    examples=['the user says one of "Cancel my plan", "I want out"'],
)
def says_one_of(script: Script, lines: list[str], variant: int) -> None:
    """Runs the scenario once for each line, like the rows of an outline."""
    says(script, lines[variant % len(lines)])


_TRIES = "$user (tries|try|attempt[s]|want[s]|set[s] out) to"
_REMEMBERS = "$user (remember[s]|note[s]|save[s]|store[s])"
_REMEMBERING: dict[str, ActionKind] = {
    "": "remember",
    "field": "remember_field",
    "backend": "remember_backend_field",
}
_WITHIN = "(within|in|in at most|in up to) {turns:int} (turn[s]|message[s])"


@step(
    [f"{_TRIES} {{goal}} [{_WITHIN}]", f"{_WITHIN} {_TRIES} {{goal}}"],
    phase="when",
    examples=[
        'the user tries to "change the email on the account" within 8 turns',
        'within 3 turns the user tries to:\n"""\nCancel the plan,\nbut keep the data.\n"""',
    ],
)
def tries_to(script: Script, goal: str, turns: int = DEFAULT_TURNS) -> None:
    """The persona talks freely until it is done or gives up, for 5 turns unless you say
    otherwise. It needs a model."""
    if not 1 <= turns <= MAX_TURNS:
        raise ValueError(f"the number of turns should be from 1 to {MAX_TURNS}")
    script.actions.append(Action(kind="pursue", text=goal, max_turns=turns))


@step(
    [
        f"{_REMEMBERS} {{pattern:regex}} [(from|in) $response] as {{name}}",
        f"{_REMEMBERS} ([the] [response] {{source=field}}|the {{source=backend}} field) {{pattern}}"
        " as {name}",
    ],
    phase="when",
    examples=[
        r'I remember "ticket (T-\d+)" from the response as "ticket"',
        'I remember the field "card.id" as "card"',
    ],
)
def remembers(script: Script, pattern: str, name: str, source: str = "") -> None:
    """Keeps the regex's first group, or its whole match, or a field of the reply or the backend.
    Later steps hold it as `{{ticket}}`. The trial fails when there is none."""
    if source:
        validate_path({"path": pattern})
    if source == "backend":
        require_request(script)
    elif not any(action.turns for action in script.actions):
        raise ValueError("there is no response to remember from yet\nPut a When step above it.")
    if not re.fullmatch(r"\w+", name):
        plain = "_".join(re.findall(r"\w+", name))
        raise ValueError(f'a name holds only letters, digits and _\nWrite "{plain or "name"}".')
    script.actions.append(Action(kind=_REMEMBERING[source], text=pattern, name=name))


def value_to_remember(action: Action, context: Context) -> str:
    """Raises AgentFault when there is none."""
    if action.kind == "remember":
        if found := remember(action.text, context.reply):
            return found
        raise AgentFault(f"nothing in the reply matches {quoted(action.text)}")
    backend = "backend" if action.kind == "remember_backend_field" else ""
    for value in field_values(context, action.text, backend):
        if type(value) in (str, int, float) and str(value).strip():
            return str(value)
    whose = "the backend's answer" if backend else "the reply"
    raise AgentFault(f"{whose} has no text or number at {quoted(action.text)}")
