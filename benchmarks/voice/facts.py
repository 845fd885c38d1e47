"""Measures the rule voices, the fact guard and the role guard on public data.

    python -m benchmarks.voice.facts DATA_FOLDER [--show]

Exits 1 if a rule voice loses a labelled span.
"""

import argparse
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from time import process_time
from typing import Any

from anek.inputs.bundled import bundled
from anek.personas import read_personas
from anek.voice.facts import fact_fault, invented_facts
from anek.voice.guards import wording_fault
from anek.voice.roles import role_fault
from anek.voice.rule_voice import RuleVoice

REPETITIONS = 6
Voices = dict[str, RuleVoice]


def rows(folder: Path, pattern: str) -> Iterator[dict[str, Any]]:
    files = sorted(folder.glob(pattern))
    if not files:
        sys.exit(f"{folder} holds no {pattern}")
    for file in files:
        with file.open(encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def turns(folder: Path, role: str) -> list[str]:
    said = (turn for row in rows(folder, "goal_*.jsonl") for turn in row["turns"])
    # tau-bench ends a conversation with a marker, which is no customer's line.
    texts = (turn["text"] for turn in said if turn["role"] == role)
    return [text for text in texts if text.strip() and "###STOP###" not in text]


def kind_of(fact: dict[str, Any]) -> str:
    """The data's many slot names, in the guard's terms."""
    words = set(fact["type"].split("_"))
    for kind, names in {
        "ids": {"id"},
        "emails": {"email"},
        "amounts and counts": {"amount", "number", "length", "size", "passengers", "travelers"},
        "dates": {"date"},
        "times": {"time"},
    }.items():
        if words & names:
            return kind
    return "names and other words"


def changed_digits(text: str, fact: dict[str, Any]) -> list[str]:
    return [
        f"{text[:at]}{(int(text[at]) + 1) % 10}{text[at + 1 :]}"
        for at in range(fact["start"], fact["end"])
        if text[at].isdigit()
    ]


def booked_values(folder: Path) -> Iterator[dict[str, Any]]:
    """Users' turns that spell a value of their dialogue's booking, in the shape of facts_*."""
    for row in rows(folder, "goal_sgd.jsonl"):
        for text in (turn["text"] for turn in row["turns"] if turn["role"] == "user"):
            facts = [
                {"type": slot, "value": value, "start": found.start(), "end": found.end()}
                for slot, value in row["call"]["parameters"].items()
                if (found := re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text))
            ]
            if facts:
                yield {"text": text, "facts": facts}


def measure_spans(
    title: str, labelled: Iterator[dict[str, Any]], voices: Voices, notes: list[str]
) -> bool:
    spans, kept, changes, caught = (Counter[str]() for _ in range(4))
    for row in labelled:
        text = row["text"]
        wordings = [
            voice.word(text, repetition)
            for voice in voices.values()
            for repetition in range(1, REPETITIONS + 1)
        ]
        for fact in row["facts"]:
            lost_in = [wording for wording in wordings if fact["value"].rstrip(",") not in wording]
            changed = changed_digits(text, fact)
            missed = [wording for wording in changed if not fact_fault(text, wording)]
            for kind in (kind_of(fact), "all"):
                spans[kind] += 1
                kept[kind] += not lost_in
                changes[kind] += len(changed)
                caught[kind] += len(changed) - len(missed)
            if lost_in:
                notes.append(f"lost {fact['value']!r}: {lost_in[0]}")
            notes += [f"missed a change of {fact['value']!r}: {wording}" for wording in missed]
    print(f"{title:36}{'spans':>9}{'kept by rules':>15}{'changed digits caught':>23}")
    for kind in sorted(spans, key=lambda kind: (kind == "all", kind)):
        print(f"{kind:36}{spans[kind]:9}{kept[kind]:15}{caught[kind]:15} of {changes[kind]:4}")
    return kept["all"] == spans["all"]


def measure_roles(folder: Path, messages: list[str], notes: list[str]) -> None:
    print("\nthe role guard stops")
    for name, lines in {
        "banking77 messages": messages,
        "users' turns": turns(folder, "user"),
        "agents' turns": turns(folder, "agent"),
    }.items():
        stopped = [(line, fault) for line in lines if (fault := role_fault(line))]
        print(f"  {len(stopped):,} of {len(lines):,} {name}")
        if name != "agents' turns":
            notes += [f"false alarm {line!r}: {fault}" for line, fault in stopped]


def measure_inventions(folder: Path, notes: list[str]) -> None:
    """tau-bench's users are a model with a goal, as anek's simulated user is."""
    total = stopped = 0
    for row in rows(folder, "goal_tau.jsonl"):
        sources = [row["goal"]]
        for turn in (turn for turn in row["turns"] if turn["role"] != "tool"):
            if turn["role"] == "user":
                total += 1
                if invented := invented_facts(sources, turn["text"]):
                    stopped += 1
                    notes.append(f"invented in {row['id']}: {invented}")
            sources.append(turn["text"])
    print(f"\nthe fact guard stops {stopped:,} of {total:,} turns of tau-bench's simulated users")


def measure_voices(messages: list[str], voices: Voices, notes: list[str]) -> None:
    print(f"\n{len(messages):,} banking77 messages")
    for name, voice in voices.items():
        started = process_time()
        wordings = [voice.word(line, 1) for line in messages]
        each = (process_time() - started) / len(messages)
        pairs = list(zip(messages, wordings, strict=True))
        changed = sum(line.strip().lower() not in wording.lower() for line, wording in pairs)
        stopped = [
            f"false alarm {line!r} -> {wording!r}: {fault}"
            for line, wording in pairs
            if (fault := wording_fault(line, wording))
        ]
        notes += stopped
        print(
            f"  {name:16}{changed / len(pairs):.0%} changed past padding and case, "
            f"{len(stopped):,} stopped by a guard, "
            f"{each * 1000:.2f} ms a line"
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds facts_*, goal_* and banking77_*.jsonl")
    parser.add_argument("--show", action="store_true", help="list every miss and false alarm")
    arguments = parser.parse_args()
    personas = read_personas([bundled("personas")])
    voices = {each.name: RuleVoice(each, each.rules) for each in personas if each.rules}
    messages = [row["text"] for row in rows(arguments.data, "banking77_*.jsonl")]
    notes: list[str] = []
    all_kept = measure_spans("facts_*", rows(arguments.data, "facts_*.jsonl"), voices, notes)
    print()
    measure_spans("values booked in goal_sgd", booked_values(arguments.data), voices, notes)
    measure_roles(arguments.data, messages, notes)
    measure_inventions(arguments.data, notes)
    measure_voices(messages, voices, notes)
    if arguments.show:
        print("", *notes, sep="\n")
    return 0 if all_kept else 1


if __name__ == "__main__":
    sys.exit(main())
