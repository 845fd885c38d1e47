"""When steps for what a user does other than type: click, open the chat, wait, start again."""

from anek.errors import AgentFault
from anek.records import Action, ChoicePart, Script, Turn
from anek.steps.finding import quoted
from anek.steps.reading import require_all_read
from anek.steps.registry import step
from anek.steps.replies import BUTTON, named_choices, offered

MAX_WAIT_SECONDS = 3600

_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_CLICKS = "$user [then] (click[s]|tap[s]|press|presses|select[s]|choose[s]|pick[s]|hit[s]) [on]"
_CHAT = "(chat [window|widget]|conversation|session|widget|chatbot|bot)"


@step(
    [
        f"{_CLICKS} ([the] [{BUTTON} [labelled|labeled|named|called]] {{label}}"
        f"|[the] {{label}} {BUTTON}) [from the (options|choices|buttons|menu|list)]",
        f"{_CLICKS} (the {{ordinal:{'|'.join(_ORDINALS)}|last}} {BUTTON}|{BUTTON} {{number:int}}"
        f"|the {{number:int}} (st|nd|rd|th) {BUTTON})",
    ],
    phase="when",
    examples=['the user clicks "Refund"', "I select the first option"],
)
def chooses(script: Script, label: str = "", ordinal: str = "", number: int = 0) -> None:
    """Sends the payload of a button or quick reply. The trial fails if the last reply did not
    offer it."""
    if not script.has_reply:
        raise ValueError("no reply has offered a choice yet\nPut a When step above it.")
    if not (label or ordinal) and number < 1:
        raise ValueError("choices are counted from 1")
    if ordinal:
        number = -1 if ordinal == "last" else _ORDINALS.index(ordinal) + 1
    script.actions.append(Action(kind="choose", text=label, number=float(number)))


def chosen(turn: Turn, label: str, place: int) -> ChoicePart:
    """The choice that a click means, with -1 for the last. Raises AgentFault if there is none."""
    start = place - 1 if place > 0 else place
    choices = named_choices(turn, label) if label else list(turn.parts(ChoicePart))[start:]
    if not choices:
        require_all_read([turn], "text", holding=[label] if label else None)
        wanted = quoted(label) if label else f"button {place}" if place > 0 else "button"
        raise AgentFault(f"there is no {wanted} to click: {offered(turn)}")
    return choices[0]


@step(
    [
        f"$user (open[s]|launch|launches|join[s]|start[s]|begin[s]) (the|a) {_CHAT}"
        " [with $agent] [and (hear[s]|get[s]|see[s]) the greeting]",
        f"(the|a) {_CHAT} (opens|starts|begins|is (open|opened|started))",
    ],
    phase="when",
    needs="greeting",
    examples=["the user opens the chat"],
)
def opens_chat(script: Script) -> None:
    """Says nothing, and takes the agent's greeting as the reply."""
    if script.has_reply:
        hint = "Put `the user starts a new conversation` above it."
        raise ValueError(f"this conversation is already open\n{hint}")
    script.actions.append(Action(kind="greet", text=""))


@step(
    [
        "($user|we) [then] (wait[s]|pause[s]|sleep[s]|(stay[s]|is|am) (idle|silent)|say[s] nothing"
        "|(do|does) not (respond|reply|answer)) [for] {time_ms:duration}",
        "after {time_ms:duration}",
        "$user wait[s] for ($agent to (respond|reply|answer)|(a|the) (response|reply|answer))",
        "{time_ms:duration} (pass|passes|(go|goes) by|later)",
    ],
    phase="when",
    examples=["the user waits 5 seconds"],
)
def waits(script: Script, time_ms: float = 0) -> None:
    """Lets up to an hour pass, while other trials run. A reply is always waited for."""
    if time_ms > MAX_WAIT_SECONDS * 1000:
        raise ValueError("this is past the limit of one hour")
    script.actions.append(Action(kind="wait", text="", number=time_ms / 1000))


@step(
    [
        f"($user|the same (user|customer)) [then]"
        " (start[s]|open[s]|begin[s]|(come[s] back|return[s]) [later] in)"
        f" (a (new|fresh|second)|another) {_CHAT} [as the same (user|customer)]",
        f"$user ((restart[s]|reset[s]) the {_CHAT}|start[s] over)",
        f"the {_CHAT} is (reset|restarted)",
        f"a (new|fresh) {_CHAT} [starts|begins|is started]"
        " [(as|for|with) the same (user|customer)]",
    ],
    phase="when",
    needs="restart",
    examples=["the user starts a new conversation"],
)
def starts_again(script: Script) -> None:
    """A new session with no history, as the same user: the login, cookies and user id stay."""
    script.actions.append(Action(kind="restart", text=""))
