"""When steps: what the user says or sets out to do."""

import re

from anek.records import Action, Script
from anek.steps.registry import step

DEFAULT_TURNS = 5
MAX_TURNS = 100

_SAYS = (
    "$user [then] (say[s]|ask[s]|reply|replies|respond[s]|answer[s]|write[s]|type[s]|send[s]"
    "|tell[s] $agent|ask[s] $agent|follow[s] up) [with|the message]"
)


@step(
    f"{_SAYS} {{line}}",
    phase="when",
    examples=[
        'the user says "I forgot my password"',
        'I say "I forgot my password"',
        'the customer asks "Where is order A-1093?"',
        'the user replies "ana@example.com"',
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
    ],
    phase="when",
    examples=['the user says exactly "/reset"'],
)
def says_exactly(script: Script, line: object) -> None:
    """Sends one line as it is written, whatever the persona."""
    if not isinstance(line, str):
        raise ValueError("the line needs quotes around it")
    script.actions.append(Action(kind="say_exactly", text=line))


_TRIES = "$user (tries|try|attempt[s]|want[s]|set[s] out) to"
_WITHIN = "(within|in|in at most|in up to) {turns:int} (turn[s]|message[s])"


@step(
    [f"{_TRIES} {{goal}} [{_WITHIN}]", f"{_WITHIN} {_TRIES} {{goal}}"],
    phase="when",
    examples=[
        'the user tries to "get a refund for order A-1093"',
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
    "$user (remember[s]|note[s]|save[s]) {pattern:regex} [(from|in) $response] as {name}",
    phase="when",
    examples=[r'I remember "ticket (T-\d+)" from the response as "ticket"'],
)
def remembers(script: Script, pattern: str, name: str) -> None:
    """Keeps the regex's first group, or its whole match. Later steps hold it as `{{ticket}}`.
    The trial fails when the reply has no match."""
    if not script.actions:
        raise ValueError("there is no response to remember from yet\nPut a When step above it.")
    if not re.fullmatch(r"\w+", name):
        plain = "_".join(re.findall(r"\w+", name))
        raise ValueError(f'a name holds only letters, digits and _\nWrite "{plain or "name"}".')
    script.actions.append(Action(kind="remember", text=pattern, name=name))
