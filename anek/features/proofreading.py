"""Reads each line before the Gherkin parser does.

The parser takes any line that it does not know for a description, and says nothing. Here such a
line is mended when its meaning is plain, and reported when it is not. Either way the parser gets
a file that it can read to the end, so one mistake does not hide the next.
"""

import re

from gherkin.dialect import DIALECTS
from gherkin.gherkin_line import GherkinLine

from anek.errors import did_you_mean
from anek.features.keywords import TITLES, Opening, keywords_of, likeliest_language
from anek.features.source import Source
from anek.steps.matching import Matcher
from anek.steps.phrase import read_phrase

MAX_LINE_LENGTH = 100_000

_LANGUAGE = re.compile(r"#\s*language\s*:\s*([\w-]+)", re.IGNORECASE)
_LANGUAGES = {code.lower(): code for code in DIALECTS}
_WITH_REGION = re.compile(r"([a-z]{2,3})-(?:[a-z]{2}|\d{3}|latn|cyrl)")
_FENCE = re.compile(r'"""|```|["“”]{3}')
_MEDIA_TYPE = re.compile(
    r"|(\w+/)?<[\w -]+>|\w+/[\w.+-]+(; ?\w+=\S+)*|jsonl?|markdown|md|text|txt|plain(text)?|xml|html"
    r"|ya?ml|[ct]sv|sql|python|py|(java|type)script|js|ts|java|bash|sh|shell|css|toml|regex|gherkin"
)
_STRAY_TAG = re.compile(r"@(all_personas\b|(personas?|pass_rate|dataset):\S+)", re.IGNORECASE)
_BARE_TAG = re.compile(r"all_personas|(personas?|pass_rate|dataset):\S+")
# The line under the header of a Markdown table. A lone `| --- |` may be a value.
_RULE = re.compile(r"(\| ?:?-{3,}:? ?){2,}\||\|:?-{3,}:?\|")
_INVISIBLE = "\ufeff\u200b\u200e\u200f"
_HOLDS_STEPS = ("background", "scenario", "scenarioOutline")
_AS_A_NOTE = "If it is a note, start it with #."


def proofread(source: Source, matcher: Matcher) -> str:
    """The text to parse. It has the same lines as the file, in the same places."""
    return _Proofreader(source, matcher).read()


class _Proofreader:
    def __init__(self, source: Source, matcher: Matcher) -> None:
        self.source = source
        self.matcher = matcher
        self.lines = list(source.lines)
        self.keywords = keywords_of("en")
        self.number = 0
        self.section: str | None = None
        self.describing = False
        """Between a title and its first step or row, where free text is allowed."""
        self.description: list[int] = []
        self.columns: int | None = None
        self.tagged = False

    def read(self) -> str:
        while self.number < len(self.lines):
            self.number += 1
            text = self.lines[self.number - 1].strip().lstrip(_INVISIBLE).strip()
            if len(text) > MAX_LINE_LENGTH and text[0] != "#":
                self.refuse(f"the line is over the limit of {MAX_LINE_LENGTH:,} characters")
            elif not text:
                self.mend("")
            elif text[0] == "#":
                self.comment(text)
            elif text[0] == "@":
                self.tags(text)
            elif text[0] == "|" and (self.section == "examples" or not self.describing):
                self.row(text)
            elif not self.describing and self.section and _FENCE.match(text):
                self.doc_string(text)
            elif not (opening := self.keywords.opening(text)):
                self.other(text)
            elif opening.role in TITLES:
                self.title(opening)
            else:
                self.step(opening, text)
        return "\n".join(self.lines) + "\n"

    def mend(self, text: str) -> None:
        self.lines[self.number - 1] = text

    def refuse(self, message: str, hint: str | None = None) -> None:
        self.source.drop(self.number, message, hint)
        self.mend("")

    def comment(self, text: str) -> None:
        self.mend("")
        if self.section or not (named := _LANGUAGE.fullmatch(text)):
            return
        typed = named[1].lower().replace("_", "-")
        regional = _WITH_REGION.fullmatch(typed)
        code = _LANGUAGES.get(typed) or (_LANGUAGES.get(regional[1]) if regional else None)
        if self.tagged:
            self.refuse("the language line comes too late", "Move it above the tags.")
        elif code:
            self.keywords = keywords_of(code)
            self.mend(f"# language: {code}")
        else:
            self.refuse(f'Gherkin has no language "{named[1]}"', _language_hint(typed))
            self.lines, self.number = [], 0

    def tags(self, text: str) -> None:
        self.tagged = True
        typed = re.split(r"\s#", text)[0].split()
        tags: list[str] = []
        for word in typed:
            if word.startswith("@"):
                tags.append(word)
            else:
                tags[-1] += word if tags[-1][-1] in ":,@" or word[0] in ":,%" else f",{word}"
        tags = [tag.rstrip(",;") for tag in tags]
        if len(tags) < len(typed):
            hint = f"Write: {' '.join(tags)}"
            if "dataset:" in text.lower() and "," in hint:
                hint = "Rename the file, so that its name has no space."
                return self.refuse("a tag cannot hold a space", hint)
            self.source.report(self.number, "a tag cannot hold a space", hint)
        return self.mend(" ".join(tags))

    def title(self, opening: Opening) -> None:
        if stray := _STRAY_TAG.search(opening.rest):
            hint = "Put it on its own line, above this one."
            self.source.report(self.number, f"{stray[0]} is part of the name here", hint)
        self.mend(opening.line)
        if not self.section and opening.role != "feature":
            self.give_up()
        self.section, self.describing, self.description = opening.role, True, []
        self.columns = None

    def give_up(self) -> None:
        feature = self.keywords.usual("feature")
        hint = f'Start the file with a line such as "{feature}: Password reset".'
        code = likeliest_language(self.source.lines)
        if code and keywords_of(code) is not self.keywords:
            hint = f'If it is in {_language_name(code)}, put "# language: {code}" on line 1.'
        self.refuse(f'the file has no "{feature}:" line above this one', hint)
        self.lines, self.number = [], 0

    def step(self, opening: Opening, text: str) -> None:
        if not self.section:
            self.give_up()
        elif self.section not in _HOLDS_STEPS and self.describing:
            self.step_outside_scenario(opening, text)
        elif self.describing and self.is_prose(opening):
            self.describe(text)
        else:
            if self.describing:
                self.blame_title()
            self.accept_step(opening)

    def accept_step(self, opening: Opening) -> None:
        self.mend(opening.line)
        self.describing, self.columns = False, None

    def is_prose(self, opening: Opening) -> bool:
        """A sentence that was wrapped just before "and" or "when"."""
        wrapped = not opening.exact and self.number - 1 in self.description[-1:]
        return wrapped and opening.rest.islower() and not self.resembles_step(opening.rest)

    def resembles_step(self, text: str) -> bool:
        # An outline's <placeholder> may stand where a number goes.
        forms = {text, re.sub(r"<[^<>]+>", "1", text)}
        return any(self.matcher.resembles(read_phrase(form)) for form in forms)

    def step_outside_scenario(self, opening: Opening, text: str) -> None:
        is_step = self.resembles_step(opening.rest)
        opens = opening.exact and opening.role in ("given", "when") and '"' in text
        if (is_step or opens) and self.blame_title():
            self.accept_step(opening)
        elif is_step:
            scenario = self.keywords.usual("scenario")
            hint = f'Put a "{scenario}: ..." line above it. {_AS_A_NOTE}'
            self.refuse("this step is in no scenario, so it would never run", hint)
        else:
            self.describe(text)

    def blame_title(self) -> bool:
        """Steps follow, so a line of the description may have been meant to open a scenario."""
        for number in reversed(self.description):
            text = self.source.lines[number - 1].strip()
            meant = self.keywords.mistyped_title(text)
            # Under a scenario's own title, "Example of a refund" is a fair description.
            if meant and meant.role in _HOLDS_STEPS and not self.section_is_scenario():
                self.report_title(number, text, meant)
                self.lines[number - 1], self.section = meant.line, meant.role
                return True
        return False

    def section_is_scenario(self) -> bool:
        return self.section in ("scenario", "scenarioOutline")

    def report_title(self, number: int, text: str, meant: Opening) -> None:
        if text.lower().startswith(meant.keyword.lower()) and ":" not in text:
            message = f'"{meant.keyword}" needs a colon after it'
        else:
            message = "the line starts with no keyword"
        self.source.report(number, message, f"Did you mean: {meant.line}".strip())

    def other(self, text: str) -> None:
        meant = self.keywords.mistyped_step(text) if self.section in _HOLDS_STEPS else None
        step = self.step_within(text)
        if step and self.describing and (step == text or not meant) and self.is_only_a_claim(step):
            step = None
        if self.section in _HOLDS_STEPS and (step or (meant and self.is_slip(text, meant))):
            self.mistyped_step(text, step, meant)
        elif self.describing and step:
            self.step_outside_scenario(self.keywords.as_step(step), text)
        elif self.describing:
            self.describe(text)
        elif title := self.keywords.mistyped_title(text):
            self.report_title(self.number, text, title)
            self.title(title)
        elif not self.section:
            self.give_up()
        elif meant:
            self.mistyped_step(text, None, meant)
        else:
            hint = f"A step starts with {self.step_keywords()}, and is one line. {_AS_A_NOTE}"
            self.refuse("the line starts with no keyword", hint)

    def is_only_a_claim(self, step: str) -> bool:
        """A description may well say "The assistant should be polite", with no keyword."""
        judged_only = self.section in _HOLDS_STEPS
        return self.matcher.is_plain_claim(read_phrase(step), judged_only=judged_only)

    def step_within(self, text: str) -> str | None:
        """The step that is left when a mistyped keyword or a bullet is taken off the front."""
        words = list(re.finditer(r"\S+", text[:80]))[: self.keywords.most_words + 2]
        front = re.split(r'["“«]', text[: words[-1].end()])[0]
        starts = [found.start() for found in re.finditer(r"(?<![A-Za-z'’])[A-Za-z]", front)]
        rests = [text[start:] for start in starts] + self.keywords.after_unspaced_step(text)
        known = (rest for rest in rests if self.matcher.knows(read_phrase(rest)))
        near = (rest for rest in rests[:2] if self.resembles_step(rest))
        return next(known, None) or next(near, None)

    def is_slip(self, text: str, meant: Opening) -> bool:
        """ "The", "They" and "Give" are words; "Wehn" and "Given:" are not."""
        typed = text[: len(text) - len(meant.rest)].strip(" :;,.").lower()
        return sorted(typed) == sorted(meant.keyword.strip().lower()) and (
            text[len(typed) : len(typed) + 1] in " :" or self.resembles_step(meant.rest)
        )

    def mistyped_step(self, text: str, step: str | None, meant: Opening | None) -> None:
        if step == text or not meant:
            hint = f"Start it with {self.step_keywords()}. {_AS_A_NOTE}"
            meant = self.keywords.as_step(step or text)
        else:
            hint = f'Did you mean "{meant.keyword.strip()}"?'
        self.source.report(self.number, "the step starts with no keyword", hint)
        self.accept_step(meant)

    def step_keywords(self) -> str:
        *some, last = map(self.keywords.usual, ("given", "when", "then", "and"))
        return f"{', '.join(some)} or {last}"

    def describe(self, text: str) -> None:
        if _BARE_TAG.fullmatch(text):
            self.refuse("a tag starts with @", f"Write: @{text}")
        elif self.section == "examples" and "|" in text:
            self.refuse("a table row starts and ends with |", f"Write: | {text.strip('| ')} |")
        self.description.append(self.number)
        self.mend("")

    def row(self, text: str) -> None:
        if not self.section:
            return self.give_up()
        self.describing = False
        if self.columns and _RULE.fullmatch(text):
            return self.mend("")
        # Gherkin drops whatever follows the last bar.
        last = list(GherkinLine.split_table_cells(f"{text} |"))[-1][0].strip()
        if last.endswith("\\") or (last and text.endswith("\\|")):
            hint = r"End the row with a space and a bar, and write \\ for a backslash."
            return self.refuse("a backslash ends this row, and escapes its last bar", hint)
        if last and not last.startswith("# "):
            text += " |"
        columns = sum(1 for _ in GherkinLine.split_table_cells(text))
        self.columns = self.columns or columns
        if columns != self.columns:
            message = f"the first row has {self.columns} cells, and this one has {columns}"
            return self.refuse(message, r"Write \| for a bar inside a cell.")
        return self.mend(text)

    def doc_string(self, text: str) -> None:
        opened, fence = self.number, "```" if text[0] == "`" else '"""'
        if not _MEDIA_TYPE.fullmatch(text[3:].strip().lower()):
            hint = f"Put {fence} on a line of its own, above and below the text."
            self.source.report(opened, f"text on the line of {fence} would be lost", hint)
            if _FENCE.search(text, 3):
                self.source.dropped_lines.add(opened)
                return self.mend("")
        self.mend_fence(fence)
        while self.number < len(self.lines):
            self.number += 1
            line = self.lines[self.number - 1].strip()
            if line.startswith(fence) or (text[:3] != fence and _FENCE.match(line)):
                if line[3:].strip()[:1] not in ("", "#"):
                    self.source.report(self.number, f"text after {fence} would be lost")
                return self.mend_fence(fence)
        self.number = opened
        self.refuse("this doc string is never closed", f"End it with {fence} on its own line.")
        self.lines[opened:] = []
        return None

    def mend_fence(self, fence: str) -> None:
        line = self.lines[self.number - 1]
        self.mend(line[: len(line) - len(line.lstrip())] + fence)


def _language_name(code: str) -> str:
    return str(dict(DIALECTS[code])["name"])


def _language_hint(typed: str) -> str:
    for code, dialect in DIALECTS.items():
        if typed in (_language_name(code).lower(), str(dict(dialect)["native"]).lower()):
            return f'Did you mean "{code}"?'
    return did_you_mean(typed, DIALECTS)
