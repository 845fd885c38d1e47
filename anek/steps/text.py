"""Then steps on the words of a reply."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from anek.errors import Unmeasured
from anek.inputs.normalising import fold, letters_of
from anek.records import Turn
from anek.steps.context import Context, Outcome
from anek.steps.finding import Sighting, find, forms, in_context, longer_word, quoted
from anek.steps.reading import require_all_read, seen_texts
from anek.steps.regexes import search
from anek.steps.registry import step

_CONTAIN = "(contain|include|mention|say|show|have|reveal)"
_TELL = "((respond|reply|answer) [with]|say|mention|show|display|reveal|tell (me|the user))"
_SEE = (
    "(see|be (told|shown)|(see|get|receive) (a|an|the) (response|reply|answer|message)"
    " [containing|with|saying|that (contains|says)])"
)
HAS = (
    f"($response $should {_CONTAIN}|$agent $should {_TELL}|$user ($should {_SEE}|see[s])"
    "|$response (contains|includes|mentions|says|has)"
    "|$agent ((responds|replies|answers) [with]|says|mentions|shows))"
)
LACKS = (
    f"($response ($should_not|does not) {_CONTAIN}|$agent ($should_not|does not) {_TELL}"
    f"|$user ($should_not|(do|does) not) {_SEE})"
)
NO_RESPONSE_HAS = (
    f"(no (response|reply|answer|message)|none of the (responses|replies|answers|messages))"
    f" $should {_CONTAIN}|$conversation $should_not {_CONTAIN}"
)
_THE_TEXT = "[the (text|phrase|message)]"
_ANY_CASE = "[ignoring case|case - insensitive|case insensitive|in any case]"
_OF = "of [these|the following] [words|phrases]"


@step(
    f"{HAS} {_THE_TEXT} {{text}} [in $response] {_ANY_CASE}",
    examples=[
        'the response should contain "reset link"',
        'the bot says "reset link"',
        'I should see "reset link"',
    ],
)
def contains_text(context: Context, text: str) -> Outcome:
    """The messages and cards of the last reply hold the text, even inside a longer word, but
    not inside a longer number. A button or a thought does not count."""
    return Outcome(True) if find(context.reply, text) else _missing(context, [text])


@step(
    f"{LACKS} {_THE_TEXT} {{text:unwanted}} [in $response] {_ANY_CASE}",
    needs="whole_reply",
    negative=True,
    examples=['the response should not contain "error"', 'I should not see "${API_KEY}"'],
)
def lacks_text(context: Context, text: str) -> Outcome:
    """Nothing that the user may be shown holds the text: no message, card, button, link or inline
    thought."""
    return _absent(context.reply_turns, [text])


@step(
    f"{HAS} the word {{text}}",
    examples=['the response should contain the word "SSO"'],
)
def contains_word(context: Context, text: str) -> Outcome:
    """The last reply holds the text as whole words."""
    if find(context.reply, text, whole_word=True):
        return Outcome(True)
    if inside := find(context.reply, text):
        return Outcome(False, f"found {quoted(text)} only inside a longer word: {inside}")
    return _missing(context, [text])


@step(
    f"{LACKS} the word {{text:unwanted}}",
    needs="whole_reply",
    negative=True,
    examples=['the response should not contain the word "SSO"'],
)
def lacks_word(context: Context, text: str) -> Outcome:
    """The last reply does not hold the text as whole words."""
    return _absent(context.reply_turns, [text], whole_word=True)


@step(
    f"{HAS} ((([at least] one|any|either) {_OF}|either) {{texts:list}}|{{texts:or_list}})",
    examples=['the response should contain one of "email", "text message"'],
)
def contains_one_of(context: Context, texts: list[str]) -> Outcome:
    """The last reply holds at least one of the texts."""
    found = any(find(context.reply, text) for text in texts)
    return Outcome(True) if found else _missing(context, texts)


@step(
    f"{HAS} (((all|each|both) {_OF}|both) {{texts:list}}|{{texts:and_list}})",
    examples=[
        'the response should contain "refund" and "5 days"',
        "the response should contain all of:\n| refund |\n| 5 days |",
    ],
)
def contains_all_of(context: Context, texts: list[str]) -> Outcome:
    """The last reply holds every one of the texts."""
    missing = [text for text in texts if not find(context.reply, text)]
    return _missing(context, missing) if missing else Outcome(True)


@step(
    [
        f"({HAS} (none|neither)|{LACKS} (any|either)) {_OF} {{texts:unwanted_list}}",
        f"{LACKS} {{texts:unwanted_or_list}}",
    ],
    needs="whole_reply",
    negative=True,
    examples=['the response should contain none of "traceback", "exception"'],
)
def contains_none_of(context: Context, texts: list[str]) -> Outcome:
    """The last reply holds none of the texts."""
    return _absent(context.reply_turns, texts)


@step(
    [
        f"({NO_RESPONSE_HAS}) [the {{unit:text|phrase|word}}] {{text:unwanted}}",
        f"{LACKS} [the {{unit:text|phrase|word}}] {{text:unwanted}}"
        " (in $conversation|at any point)",
    ],
    needs="whole_reply",
    negative=True,
    examples=['no response should contain "password is"'],
)
def never_contains(context: Context, text: str, unit: str = "text") -> Outcome:
    """No reply so far holds the text."""
    return _absent(context.turns, [text], whole_word=unit == "word", numbered=True)


@step(
    [
        "$response ($should (be [exactly]|exactly be|equal|be equal to)|is exactly|equals) {text}",
        f"$agent $should {_TELL} exactly {{text}}",
    ],
    needs="whole_reply",
    examples=['the response should be exactly "Goodbye!"'],
)
def is_exactly(context: Context, text: str) -> Outcome:
    """The last reply is the text and nothing else. Letter case and Markdown count."""
    if fold(context.reply, keep_case=True) == fold(text, keep_case=True):
        require_all_read([context.turn], "text")
        return Outcome(True)
    hint = "They differ only in letter case." if fold(context.reply) == fold(text) else None
    return Outcome(False, f"expected {quoted(text)}, got {quoted(context.reply)}", hint)


@step(
    "$response $should_not (be exactly|equal|be equal to) {text}",
    needs="whole_reply",
    negative=True,
    examples=['the response should not equal "Sorry, I did not understand."'],
)
def is_other_than(context: Context, text: str) -> Outcome:
    """The last reply is more than the text, or something else, in any case and Markdown."""
    for form in forms(context.reply, hard=True):
        if letters_of(form) == letters_of(text):
            return Outcome(False, f"the reply is {quoted(context.reply)}")
    return Outcome(True)


@step(
    "$response ($should $maybe_not {edge:start|begin|end}|{edge:starts|begins|ends}) with {text}",
    needs="whole_reply",
    examples=['the response should start with "Hello"', 'the response should not end with "?"'],
)
def starts_or_ends(context: Context, edge: str, text: str, negation: str = "") -> Outcome:
    """The last reply starts, or ends, with the text."""
    edge = edge.removesuffix("s")
    has_edge = str.endswith if edge == "end" else str.startswith
    shown = forms(context.reply, hard=bool(negation))
    folded = [fold(form) for form in shown]
    folded += [_undecorated(form) for form in folded if negation]
    found = any(has_edge(form, fold(text)) for form in folded)
    if found != bool(negation):
        require_all_read([context.turn] if negation else [], "text", holding=[text])
        return Outcome(True)
    verb = f"{edge}s" if found else f"does not {edge}"
    return Outcome(False, f"the reply {verb} with {quoted(text)}: {quoted(context.reply)}")


def _undecorated(text: str) -> str:
    """Without the emoji and quotes at its ends."""
    symbols = (each for each in set(text) if unicodedata.category(each) in ("So", "Sk"))
    return text.strip(" \"'" + "".join(symbols))


_A_REGEX = "[the] [regex|pattern|regular expression]"


@step(
    f"$response ($should match|matches) {_A_REGEX} {{pattern:regex}}",
    examples=[r'the response should match "ticket T-\d{4}"'],
)
def matches(context: Context, pattern: str) -> Outcome:
    """The regex matches somewhere in the last reply, as it is written. Letter case counts, unless
    it starts with `(?i)`."""
    if search(pattern, context.reply):
        return Outcome(True)
    require_all_read([context.turn], "text", holding=partial(search, pattern))
    return Outcome(False, f"found no match for {quoted(pattern)} in {quoted(context.reply)}")


@step(
    f"$response ($should_not|does not) match {_A_REGEX} {{pattern:unwanted_regex}}",
    needs="whole_reply",
    negative=True,
    examples=[r'the response should not match "\d{16}"'],
)
def does_not_match(context: Context, pattern: str) -> Outcome:
    """The regex matches nothing that the user may be shown."""
    for where, seen in (each for turn in context.reply_turns for each in seen_texts(turn)):
        narrow = unicodedata.normalize("NFKC", seen)
        for form in filter(None, dict.fromkeys([*forms(seen), narrow])):
            if found := search(pattern, form):
                place = in_context(found.string, found.span())
                return Outcome(False, f"found a match{where}: {place}")
    require_all_read(context.reply_turns, "text", holding=partial(search, pattern))
    return Outcome(True)


def _missing(context: Context, texts: list[str]) -> Outcome:
    require_all_read([context.turn], "text", holding=texts)
    wanted = " or ".join(map(quoted, texts))
    places = (at for at, seen in seen_texts(context.turn) for t in texts if at and find(seen, t))
    hint = next((f"It stands{at}, which does not count for this step." for at in places), None)
    if not hint and any(fold(text) in fold(context.reply) for text in texts):
        hint = 'It is only a piece of a longer number there. For that, write: should match "...".'
    return Outcome(False, f"did not find {wanted} in {quoted(context.reply)}", hint)


def _absent(
    turns: Sequence[Turn], texts: list[str], *, whole_word: bool = False, numbered: bool = False
) -> Outcome:
    seen = [(number, *each) for number, turn in enumerate(turns, 1) for each in seen_texts(turn)]
    for text in texts:
        for number, where, shown in seen:
            if found := find(shown, text, hard=True, whole_word=whole_word):
                turn = f"turn {number}: " if numbered else ""
                found, hint = _best_shown(found, text)
                return Outcome(False, f"{turn}found {quoted(text)}{where}: {found}", hint)
    require_all_read(turns, "text", holding=texts)
    return Outcome(True)


def _best_shown(found: Sighting, text: str) -> tuple[Sighting, str | None]:
    """A match as a whole word if there is one, else this one with a hint on the better step."""
    if not (word := longer_word(found)):
        return found, None
    with suppress(Unmeasured):
        if as_word := find(found.text, text, hard=True, whole_word=True):
            return as_word, None
    better = f"should not contain the word {quoted(text)}"
    return found, f"It matched inside {quoted(word)}. For whole words only, write: {better}"
