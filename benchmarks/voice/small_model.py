"""What a small model makes of the rewording prompt, and what the guards let through.

    python -m benchmarks.voice.small_model DATA_FOLDER MODEL [--judge-model MODEL]

It prints the first attempt at each of 20 lines. A wording is usable if it differs from its line
and passes the guards and the meaning check. With no judge, recorded answers stand in for one.
"""

import argparse
import asyncio
import random
from collections import Counter
from pathlib import Path

from anek.config.loading import load_settings
from anek.errors import Unmeasured
from anek.inputs.bundled import bundled
from anek.llm.models import Models
from anek.personas import read_personas
from anek.voice.guards import wording_fault
from anek.voice.meaning import MeaningCheck, Rewording
from anek.voice.rewording import LineToWord, copying_fault, reword
from benchmarks.voice.recording import Recording, ReplayedModel, rows


async def measure(folder, spec, judge):
    personas = [p for p in read_personas([bundled("personas")]) if p.rules and p.in_all_personas]
    lines = random.Random(2).sample([r["text"] for r in rows(folder / "banking77_test.jsonl")], 20)
    models, outcomes, drafts = Models(load_settings()), Counter(), []
    for line, persona in zip(lines, (p for p in personas for _ in range(5)), strict=True):
        try:
            [wording] = await reword(models.model("voice", spec), persona, [LineToWord(line)], 1)
        except Unmeasured as error:
            wording, fault = "", str(error)
        else:
            fault = wording_fault(line, wording) or copying_fault(persona, line, wording)
        print(f"{persona.name}: {line} => {wording} {f'({fault})' if fault else ''}", flush=True)
        if fault or wording.split() == line.split():
            outcomes["stopped by a guard" if fault else "equal to the line"] += 1
        else:
            drafts.append(Rewording(line, wording))
    recording = Recording("verdicts.jsonl")
    check = MeaningCheck(models.model("judge", judge) if judge else ReplayedModel(recording))
    try:
        differences = await check.differences(drafts)
    finally:
        await models.aclose()
        recording.require_complete()
    outcomes.update("stopped by the check" if found else "usable" for found in differences)
    print(*(f"{count} {outcome}" for outcome, count in outcomes.items()), sep=", ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds banking77_test.jsonl")
    parser.add_argument("model", help="such as smol@http://127.0.0.1:8099/v1, at temperature 0")
    parser.add_argument("--judge-model")
    given = parser.parse_args()
    asyncio.run(measure(given.data, given.model, given.judge_model))
