"""How many faithful and unfaithful wordings get past the guards and the meaning check.

    python -m benchmarks.voice.meaning DATA_FOLDER [--model PROVIDER/MODEL]

With no model, it replays answers that a model wrote to these exact requests without the labels.
"""

import argparse
import asyncio
import random
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from anek.config.loading import load_settings
from anek.llm.models import Models
from anek.voice.guards import wording_fault
from anek.voice.meaning import MeaningCheck, Rewording
from benchmarks.voice.recording import RECORDED, Recording, ReplayedModel, rows


async def objections(check, pairs):
    """Why each pair is stopped, or None. As in a run, a line's wordings share one call."""
    found = {pair: wording_fault(pair.line, pair.wording) for pair in pairs}
    by_line = defaultdict(list)
    for pair in random.Random(1).sample(list(found), len(found)):
        if not found[pair]:
            by_line[pair.line].append(pair)
    for batch in by_line.values():
        with suppress(LookupError):
            differences = await check.differences(batch)
            found |= {p: why and f"check: {why}" for p, why in zip(batch, differences, strict=True)}
    return found


async def measure(sets, spec):
    recording, models = Recording("verdicts.jsonl"), Models(load_settings())
    check = MeaningCheck(models.model("judge", spec) if spec else ReplayedModel(recording))
    report = []
    for title, path in sets.items():
        labels = {
            Rewording(row["line"], row["wording"], tuple(row.get("earlier", ()))): row["faithful"]
            for row in rows(path)
        }
        stopped = await objections(check, labels)
        for faithful, name in ((True, "faithful"), (False, "unfaithful")):
            pairs = [pair for pair in labels if labels[pair] == faithful]
            sent = sum(not stopped[pair] for pair in pairs)
            guarded = sum(bool(wording_fault(pair.line, pair.wording)) for pair in pairs)
            report.append(f"{title}: {sent} of {len(pairs)} {name} sent; guards stop {guarded}")
            wrong = [pair for pair in pairs if faithful == bool(stopped[pair])]
            report += [f"    {p.line} => {p.wording} ({stopped[p] or 'sent'})" for p in wrong]
    await models.aclose()
    recording.require_complete()
    print(*report, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds wordings.jsonl")
    parser.add_argument("--model", help="ask this model, in place of the recorded answers")
    given = parser.parse_args()
    sets = {"shared": given.data / "wordings.jsonl", "new": RECORDED / "wordings.jsonl"}
    asyncio.run(measure(sets, given.model))
