"""Whether the rule voices keep the meaning and read as people, on 200 random wordings.

    python -m benchmarks.voice.rules DATA_FOLDER [--seed N]

The lines are real users' messages that the rules were not written from. The labels are a model's,
given to the question below with no sight of the rules.
"""

import argparse
import random
from itertools import cycle
from pathlib import Path
from statistics import median

from anek.inputs.bundled import bundled
from anek.personas import read_personas
from anek.voice.rule_voice import RuleVoice
from benchmarks.voice.facts import turns
from benchmarks.voice.recording import Recording, rows

SAMPLE = 200
QUESTION = """\
Each row has a customer's `line`, and a `wording` of it as the `persona` might type it. Say:
- "changes_meaning": should the company do or know something else after reading the wording than \
after reading the line?
- "broken": does the wording read as broken, garbled or a caricature, beyond the persona's own \
habit and beyond any fault that the line has already?"""


def measure(folder, seed):
    personas = [persona for persona in read_personas([bundled("personas")]) if persona.rules]
    voices = {persona.name: RuleVoice(persona, persona.rules) for persona in personas}
    dice = random.Random(seed)
    sources = [row["text"] for row in rows(folder / "banking77_test.jsonl")], turns(folder, "user")
    lines = [line for source in sources for line in dice.sample(sorted(set(source)), 500)]
    dice.shuffle(lines)

    recording, labelled, unused = Recording("rule_labels.jsonl"), [], iter(lines)
    for _, persona in zip(range(SAMPLE), cycle(personas)):
        voice = voices[persona.name]
        # A wording that equals its line could not be wrong, so it is not in the sample.
        line = next(line for line in unused if voice.word(line, 1) != line)
        wording, who = voice.word(line, 1), f"{persona.description} {'. '.join(persona.traits)}."
        labelled.append((line, wording, recording.answer(persona=who, line=line, wording=wording)))
    recording.require_complete()
    for label in ("changes_meaning", "broken"):
        found = [f"    {line} => {wording}" for line, wording, said in labelled if said[label]]
        print(f"{label}: {len(found)} of {SAMPLE}", *found, sep="\n")

    print(f"\n{len(lines):,} lines{'changed':>16}{'padded':>8}{'median length':>15}")
    for name, voice in voices.items():
        pairs = [(line, voice.word(line, 1)) for line in lines]
        changed = sum(line != wording for line, wording in pairs) / len(lines)
        kinds = [{edit.kind for edit in voice.edits_made(line, 1)} for line in lines]
        padded = sum(bool(made & {"opening", "closing"}) for made in kinds) / len(lines)
        length = median(len(wording) for _, wording in pairs) / median(map(len, lines))
        print(f"{name:19}{changed:8.0%}{padded:8.0%}{length:14.2f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds banking77_test.jsonl and goal_*.jsonl")
    parser.add_argument("--seed", type=int, default=2)
    given = parser.parse_args()
    measure(given.data, given.seed)
