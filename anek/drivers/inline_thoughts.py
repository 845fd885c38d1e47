"""Tells a model's <think> blocks from the text around them."""

import re

from anek.records import Part, TextPart, ThoughtPart

_NAME = (
    r"(?:\w{1,10}:|(?:inner|internal|hidden|private|chain.of).)?"
    r"(?:think|thinking|thoughts?|reasoning|scratchpad|monologue)(?:.process)?"
)
# Each pair opens and closes a thought. Some models have marks of their own, which a server may
# leave in the text.
_MARKS = (
    (rf"<{_NAME}(?: [^<>]{{0,100}})?>", rf"</{_NAME} ?>"),
    ("&lt;think&gt;", "&lt;/think&gt;"),
    (r"\[THINK\]", r"\[/THINK\]"),
    ("◁think▷", "◁/think▷"),
    (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    (
        r"<\|channel\|>analysis<\|message\|>",
        r"<\|end\|><\|start\|>assistant<\|channel\|>final<\|message\|>",
    ),
    (r"<\|channel>thought", r"<channel\|>"),
)
_OPENS, _CLOSES = map("|".join, zip(*_MARKS, strict=True))
_THINK_TAG = re.compile(f"{_OPENS}|({_CLOSES})", re.IGNORECASE)
_ANSWER = r"<(?:answer|response|reply|result|message|output|final|p>|div)"
# These hold a thought only at the start of a text, with an answer after them. Alone, they may be
# the answer. Each has three groups: its opening, the thought and its close.
_PREAMBLES = (
    r"(<(?:analysis|reflection|planning)>)(.*?)"
    r"(</(?:analysis|reflection|planning)>)"
    rf"(?=\s*(?:[^<\s]|{_ANSWER}|<(?:analysis|reflection|planning|think)))",
    rf"(<plan>)(.*?)(</plan>)(?=\s*{_ANSWER})",
    r"(<!--)(.*?)(-->)",
    # Harmony with its marks stripped, ReAct, and ADK's planner.
    r"(analysis)(.*?)(assistantfinal)",
    r"(Thought:)(.*?)(\nFinal Answer:)",
    r"(/\*(?:PLANNING|REASONING)\*/)(.*?)(/\*FINAL_ANSWER\*/)",
)
_PREAMBLE = re.compile(rf"\s*+(?:{'|'.join(_PREAMBLES)})\s*", re.DOTALL)
# Open WebUI's form. Its closing tag alone ends no thought.
_FOLDED = re.compile(r'<details type="reasoning"[^<>]{0,100}>(.*?)(?:</details>|\Z)', re.DOTALL)


class InlineThoughts:
    """Takes <think> blocks out of a reply's texts. A block may stay open across a tool call."""

    def __init__(self) -> None:
        self._is_open = False
        self._has_seen_a_tag = False

    def split(self, text: str) -> list[Part]:
        text = _FOLDED.sub(r"<thought>\1</thought>", text)
        said: list[str] = []
        thoughts: list[str] = []
        at, marks = 0, ""
        while preamble := _PREAMBLE.match(text, at):
            opening, thought, close = (group for group in preamble.groups() if group is not None)
            thoughts.append(thought)
            marks += opening + close
            at = preamble.end()
        tags = list(_THINK_TAG.finditer(text, at)) if any(start in text for start in "<[◁&") else []
        tags = [tag for tag in tags if not text.startswith(f"`{tag[0]}`", max(tag.start() - 1, 0))]
        last_close = max((tag.start() for tag in tags if tag[1]), default=-1)
        for tag in tags:
            before, closes = text[at : tag.start()], bool(tag[1])
            # Some chat templates write the opening tag themselves, so only the closing one comes.
            if closes and (self._is_open or not self._has_seen_a_tag):
                thoughts.append(before)
            elif closes or self._is_open or (tag.start() > last_close and before.strip()):
                self._has_seen_a_tag = True
                continue  # The text only mentions the tag.
            else:
                said.append(before)
            self._is_open, self._has_seen_a_tag, at = not closes, True, tag.end()
            marks += tag[0]
        (thoughts if self._is_open else said).append(text[at:])
        shown = "".join(said).strip() if thoughts else text
        thought = "\n".join(filter(None, map(str.strip, thoughts)))
        return [
            *([ThoughtPart(text=thought, inline=True, marks=marks)] if thought or marks else []),
            *([TextPart(text=shown)] if shown.strip() else []),
        ]
