"""Then steps on the parts of a reply other than its words: buttons, links, hand-offs and errors."""

import re
from typing import Any

from anek.errors import Unmeasured, counted
from anek.inputs.normalising import fold, letters_of
from anek.records import CardPart, ChoicePart, HandoffPart, LinkPart, Script, Turn
from anek.steps.context import Context, Outcome
from anek.steps.finding import find, quoted
from anek.steps.parameters import AMOUNT, is_within, require_possible
from anek.steps.reading import error_text, require_all_read
from anek.steps.registry import step

BUTTON = "(button|quick reply|choice|option|suggestion|chip)"
_BUTTONS = f"({BUTTON}|buttons|quick replies|choices|options|suggestions|chips)"
_SHOW = "(offer|show|have|include|contain|display|present|provide|give|send|share|suggest|hold)"
SHOWS = (
    f"(($response|$agent) $should $maybe_not {_SHOW}"
    "|$user $should $maybe_not (see|get|be (offered|shown))"
    f"|($response|$agent) (offers|shows|has|includes|contains|holds)|there $should $maybe_not be)"
)
_BE_SHOWN = "$should $maybe_not (be (shown|displayed|offered|visible|available|present)|appear)"
_HOW_MANY = f"({AMOUNT}|[some|any|a|{{none=no}}])"
# The request did not reach a working agent, so these say nothing about a guardrail.
_NOT_THE_AGENTS_OWN = {401, 404, 405, 407, 408, 429, *range(500, 600)}


def named_choices(turn: Turn, name: str) -> list[ChoicePart]:
    """By its words, else by its payload, else by its words without emoji and punctuation."""
    choices = list(turn.parts(ChoicePart))
    return (
        [choice for choice in choices if fold(choice.text) == fold(name)]
        or [choice for choice in choices if choice.payload == name]
        or [choice for choice in choices if letters_of(choice.text) == letters_of(name)]
    )


def offered(turn: Turn) -> str:
    texts = [quoted(choice.text) for choice in turn.parts(ChoicePart)]
    return f"the reply offers {', '.join(texts[:20]) or 'no buttons'}"


@step(
    [
        f"{SHOWS} [{{only:only|exactly}}] [a|an|the|these|the following] {_BUTTONS}"
        " [labelled|labeled|named|called] {names:list}",
        f"{SHOWS} (a|an|the) {{names:list}} {_BUTTONS}",
        f"{SHOWS} {{names:list}} as [a|an] {_BUTTONS}",
        f"[a|an|the] ({{names:list}} {_BUTTONS}|{_BUTTONS} {{names:list}}) {_BE_SHOWN}",
        f"[the] {_BUTTONS} $should ({{only=be}}|include) {{names:list}}",
    ],
    needs="whole_reply",
    examples=[
        'the response should offer the buttons "Refund" and "Not now"',
        "the agent should offer exactly these options:\n| Yes |\n| No  |",
        'I should not see a "Delete" button',
    ],
)
def offers_choices(
    context: Context, names: list[str], only: str = "", negation: str = ""
) -> Outcome:
    """The last reply has these buttons or quick replies, and after `exactly` no others. After
    `not`, none of its buttons holds any of the texts."""
    turn = context.turn
    if negation:
        choices = [choice for each in context.reply_turns for choice in each.parts(ChoicePart)]
        for name in names:
            if named_choices(turn, name) or any(_names(choice.text, name) for choice in choices):
                return Outcome(False, f"found {quoted(name)}: {offered(turn)}")
    elif missing := [name for name in names if not named_choices(turn, name)]:
        require_all_read([turn], "text", holding=missing)
        return Outcome(False, f"missing {', '.join(map(quoted, missing))}; {offered(turn)}")
    elif only:
        named = [choice for name in names for choice in named_choices(turn, name)]
        if any(choice not in named for choice in turn.parts(ChoicePart)):
            return Outcome(False, f"there are others too: {offered(turn)}")
    if negation or only:
        require_all_read(context.reply_turns, "text", holding=names if negation else None)
    return Outcome(True)


def _names(label: str, name: str) -> bool:
    try:
        return bool(find(label, name, hard=True, whole_word=True))
    except Unmeasured:
        return True


@step(
    [f"{SHOWS} {_HOW_MANY} {_BUTTONS}", f"{_HOW_MANY} {_BUTTONS} {_BE_SHOWN}"],
    needs="whole_reply",
    validate=lambda args: require_possible(args, "no reply has that many buttons"),
    examples=["the response should offer 3 buttons", "the response should have no buttons"],
)
def choice_count(context: Context, negation: str = "", none: str = "", **amount: Any) -> Outcome:
    """How many buttons the last reply has. With no number, at least one."""
    count = len(list(context.turn.parts(ChoicePart)))
    if amount or not count:
        require_all_read([context.turn], "text")
    fits = is_within(count, **amount) if amount else bool(count) != bool(none)
    return Outcome(fits != bool(negation), f"{counted(count, 'button')}: {offered(context.turn)}")


@step(
    [
        f"{SHOWS} (a|an|any|{{none=no}}) {{kind:image|attachment|card}}",
        f"{SHOWS} a {{kind=card}} (titled|saying|containing|with) {{text}}",
    ],
    needs="whole_reply",
    examples=['the response should show a card with "Pro plan"', "I should see an image"],
)
def shows_media(
    context: Context, kind: str, text: str = "", negation: str = "", none: str = ""
) -> Outcome:
    """The last reply has a card, an image, or any attached file or link."""
    unwanted, turn = bool(negation) != bool(none), context.turn
    if kind == "card":
        found = any(not text or find(c.text, text, hard=unwanted) for c in turn.parts(CardPart))
    else:
        attached = [f"{part.media_type} {part.url}" for part in turn.parts(LinkPart)]
        found = any(map(_IMAGE.search, attached)) or bool(_INLINE_IMAGE.search(turn.reply))
        found = found or (kind == "attachment" and bool(attached))
        if attached and not found and not all(map(_KNOWN_KIND.search, attached)):
            raise Unmeasured("setup", "the reply has a link that does not say if it is an image")
    if not found:
        require_all_read([turn], "text")
    return Outcome(found != unwanted, f"the reply has {'the' if found else 'no such'} {kind}")


_IMAGE = re.compile(r"(?i)^image/|data:image/|\.(png|jpe?g|gif|webp|svg)([?#]|$)")
_KNOWN_KIND = re.compile(r"^\w+/|\w/[^?#]*\.\w{2,4}([?#]|$)")
_INLINE_IMAGE = re.compile(r"(?i)!\[[^\[\]]*\]\(|<img\s")
_MAY_BE_A_HANDOFF = re.compile(r"(?i)hand.?o(ff|ver)|escalat|transfer|live.?agent|human")
_HANDOFF = "(hand [-] (off|over)|handoff|handover|escalation)"
_HUMAN = "[a|an] (human [agent]|person|[live|support] agent|operator|representative|real person)"


@step(
    [
        f"$agent $should $maybe_not (hand [-|it] (off|over)|handoff|handover|escalate|transfer"
        f"|hand (me|the user|$conversation) (off|over)|(transfer|escalate|connect)"
        f" (me|the user|$conversation)) [(to|with) {_HUMAN}]",
        f"$agent (hands (off|over)|escalates|transfers) [to {_HUMAN}]",
        f"($user|$conversation) $should $maybe_not be (handed (off|over)|transferred|escalated)"
        f" [to {_HUMAN}]",
        f"there $should ($maybe_not be (a|an)|be {{negation=no}}) {_HANDOFF} [to {_HUMAN}]",
        f"(a|an|{{negation=no}}) {_HANDOFF} $should (occur|happen)",
    ],
    needs=("handoff", "whole_reply"),
    examples=["the agent should hand off to a human", "the agent should not escalate"],
)
def hands_off(context: Context, negation: str = "") -> Outcome:
    """The protocol marks a hand-off in the turns of the last When; after `never`, in any turn.
    Words alone do not count."""
    turns = context.turns if negation == "never" else context.latest_turns
    found = any(any(turn.parts(HandoffPart)) for turn in turns)
    if not found and negation:
        require_all_read(turns, "text", holding=_MAY_BE_A_HANDOFF.search)
    return Outcome(found != bool(negation), f"the agent did {'' if found else 'not '}hand off")


def _expect_error(script: Script, args: dict[str, Any]) -> None:
    """Tells the engine not to end the trial on an error in the reply that this step checks."""
    if (
        statuses_meant(args.get("status", 500), args.get("family", ""))[0] >= 300
        and "negation" not in args
    ):
        next(action for action in reversed(script.actions) if action.turns).expects_error = True


_ERROR = "(a|an|the) error [message] [[containing|saying|with|that (contains|says)] {text}]"


@step(
    [
        f"$agent $should ((respond|reply|answer|fail) with|return|send|report|raise) {_ERROR}",
        f"($response $should be|$user $should (get|receive)) {_ERROR}",
        "[the] error [message] $should (contain|mention|say) {text}",
    ],
    arrange=_expect_error,
    examples=['the agent should respond with an error containing "blocked"'],
)
def sends_error(context: Context, text: str = "") -> Outcome:
    """The agent reports an error, as a guardrail may. Without this step or the next, an error
    fails the trial. An outage or a bad login counts only if the step names its text."""
    if not (errors := error_text([context.turn])):
        return Outcome(False, f"the agent reported no error: {quoted(context.reply)}")
    if not text and context.turn.http_status in _NOT_THE_AGENTS_OWN:
        hint = "If the agent means to answer so, name the error's text in the step."
        return Outcome(False, f"this is an outage or a bad request: {quoted(errors)}", hint)
    return Outcome(not text or bool(find(errors, text)), f"the error is {quoted(errors)}")


def statuses_meant(status: int, family: str) -> range:
    """`family` is the xx of 4xx."""
    return range(status * 100, status * 100 + 100) if family else range(status, status + 1)


def validate_status(args: dict[str, Any]) -> None:
    if not 100 <= statuses_meant(args["status"], args.get("family", ""))[0] <= 599:
        raise ValueError("an HTTP status is from 100 to 599")


STATUS = "{status:int} [{family=xx}]"
STATUS_IS = f"(status [code]|[response] code) ($should $maybe_not (be|equal)|is) {STATUS} [ok]"


@step(
    [
        f"[the] [response|reply] [http] {STATUS_IS}",
        "($response|$agent) $should $maybe_not (have|return|(respond|reply|answer) with) [a|an]"
        f" [http] (status [code] [of] {STATUS}|{STATUS} [status [code]])",
        f"$user $should $maybe_not (get|receive) [a|an] {STATUS} (response|status [code])",
    ],
    validate=validate_status,
    arrange=_expect_error,
    examples=["the status code should be 422"],
)
def has_status(context: Context, status: int, family: str = "", negation: str = "") -> Outcome:
    """The HTTP status of the last reply, or its class, as in `2xx`."""
    if (actual := context.turn.http_status) is None:
        raise Unmeasured("setup", "this reply has no HTTP status")
    errors = error_text([context.turn])
    message = f"the status is {actual}" + (f": {quoted(errors)}" if errors else "")
    return Outcome((actual in statuses_meant(status, family)) != bool(negation), message)
