"""Reads the tags that mean something to anek, and catches the ones that were meant to."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from anek.config.settings import read_share
from anek.datasets import SUFFIXES
from anek.errors import did_you_mean
from anek.features.parsing import Tag
from anek.features.source import Source
from anek.inputs.validation import fold_name
from anek.records import DRAFT_TAG, TRAFFIC_TAG

ONCE = "@once"
_WITH_VALUE = {
    "persona": "@persona:NAME",
    "personas": "@personas:A,B",
    "passrate": "@pass_rate:80",
    "dataset": "@dataset:FILE",
}
_PARTS = re.compile(r"@([^:=(]*)([:=(]?)(.*)")


@dataclass
class Tagged:
    names: list[str] = field(default_factory=list)
    personas: list[str] = field(default_factory=list)
    pass_rate: float | None = None
    traffic: float | None = None
    traffic_line: int | None = None


def dataset_tags(tags: Sequence[Tag]) -> list[Tag]:
    """Each with the file's path as its name."""
    found = [(tag.name.partition(":"), tag.line) for tag in tags]
    return [
        Tag(path, line) for (key, _, path), line in found if _squeeze(key) == "dataset" and path
    ]


class TagReader:
    def __init__(self, source: Source, persona_names: Mapping[str, bool] | None) -> None:
        self.source = source
        self.persona_names = persona_names
        self._read: dict[Tag, Tagged] = {}

    def read(self, tags: Sequence[Tag]) -> Tagged:
        """Personas add up. Of several pass rates, the one nearest the scenario holds."""
        names = (
            tag.name.lower() if tag.name.lower() in (ONCE, DRAFT_TAG) else tag.name for tag in tags
        )
        total = Tagged(list(dict.fromkeys(names)))
        rates: dict[int, float] = {}
        for tag in tags:
            if tag not in self._read:
                self._read[tag] = self._read_one(tag)
            total.personas += [n for n in self._read[tag].personas if n not in total.personas]
            if (rate := self._read[tag].pass_rate) is not None:
                if rates.setdefault(tag.line, rate) != rate:
                    self.source.report(tag.line, "two pass rates disagree", "Keep one of the two.")
                total.pass_rate = rate
            if (traffic := self._read[tag].traffic) is not None:
                total.traffic, total.traffic_line = traffic, tag.line
        return total

    def _read_one(self, tag: Tag) -> Tagged:
        parts = _PARTS.fullmatch(tag.name)
        key, separator, value = parts.groups() if parts else ("", "", "")
        key = _squeeze(key)
        if key == "anek" and separator:
            return self._aneks_own(tag)
        if key == "allpersonas" and not separator:
            return Tagged(
                personas=[n for n, in_all in (self.persona_names or {}).items() if in_all]
            )
        if key in _WITH_VALUE and separator == ":" and value.strip(","):
            if key == "passrate":
                return Tagged(pass_rate=self._pass_rate(tag, value))
            return Tagged(personas=[] if key == "dataset" else self._personas(tag, value))
        if meant := self._meant(key, separator, value.rstrip(")")):
            self.source.report(
                tag.line, f"{tag.name} would have no effect", f"Did you mean {meant}?"
            )
        return Tagged()

    def _aneks_own(self, tag: Tag) -> Tagged:
        name, _, share = tag.name.lower().rpartition(":")
        try:
            if name == TRAFFIC_TAG:
                return Tagged(traffic=read_share(share))
            if tag.name.lower() != DRAFT_TAG:
                hint = f"Did you mean {DRAFT_TAG} or {TRAFFIC_TAG}:12%?"
                self.source.report(tag.line, f"{tag.name} would have no effect", hint)
        except ValueError as error:
            self.source.report(tag.line, f"{TRAFFIC_TAG} {error}")
        return Tagged()

    def _pass_rate(self, tag: Tag, value: str) -> float | None:
        try:
            if rate := read_share(value):
                return rate
            self.source.report(tag.line, "with a pass rate of 0 the scenario could never fail")
        except ValueError as error:
            self.source.report(tag.line, f"@pass_rate {error}")
        return None

    def _personas(self, tag: Tag, value: str) -> list[str]:
        if self.persona_names is None:
            return []
        known = {fold_name(name): name for name in self.persona_names}
        typed = [name for name in value.split(",") if name]
        for name in typed:
            if fold_name(name) not in known:
                everyone = name.lower() in ("all", "*")
                hint = "Write @all_personas." if everyone else did_you_mean(name, known.values())
                self.source.report(tag.line, f'there is no persona "{name}"', hint)
        return [known[fold_name(name)] for name in typed if fold_name(name) in known]

    def _meant(self, key: str, separator: str, value: str) -> str | None:
        if _near(key, "allpersonas") or key in ("personasall", "everypersona"):
            return "@all_personas"
        if (key == "once" and separator) or key in ("runonce", "onlyonce", "sendonce", "onceonly"):
            return ONCE
        for name in self.persona_names or ():
            # A persona called "admin" is no reason to forbid the tag @admin.
            if key == "persona" + _squeeze(name) or ("_" in name and key == _squeeze(name)):
                return f"@persona:{name}"
        if rate := re.fullmatch(r"(?:min)?passrate(\d[\d.%]*)?", key):
            return f"@pass_rate:{rate[1] or value or 80}"
        if value.lower().endswith(SUFFIXES) and key.startswith(("data", "csv", "examples")):
            return f"@dataset:{value}"
        for word, form in _WITH_VALUE.items():
            if _near(key, word) if separator else key == word != "dataset":
                return f"{form.partition(':')[0]}:{value}" if value else form
        return None


def _squeeze(name: str) -> str:
    return re.sub(r"[@_-]", "", name.lower())


def _near(typed: str, word: str) -> bool:
    return sorted(typed) == sorted(word) or SequenceMatcher(None, typed, word).ratio() >= 0.85
