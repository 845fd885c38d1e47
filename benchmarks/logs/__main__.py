"""Measures `anek coverage`, `anek draft` and the forecast.

    python -m benchmarks.logs DATA_FOLDER [--only PART...]

The folder holds hint3_builders.csv and hint3_real_users.csv (Haptik's HINT3, SOFMattress, ODbL),
banking77_train.jsonl and banking77_test.jsonl (PolyAI, CC BY 4.0), facts_sgd.jsonl and
goal_sgd.jsonl (Google's SGD, CC BY-SA 4.0), and facts_tau.jsonl and goal_tau.jsonl (Sierra's
tau-bench, MIT). Needs the `logs` extra.
"""

import argparse
from pathlib import Path

from benchmarks.logs import coverage, forecast, held_out, privacy, requests, scale
from benchmarks.logs.bench import Corpora

PARTS = {
    "coverage": coverage.covered_share,
    "topics": coverage.purity,
    "requests": requests.measure,
    "held_out": held_out.measure,
    "forecast": forecast.measure,
    "privacy": privacy.measure,
    "scale": scale.measure,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
arguments = parser.parse_args()
data = Corpora(arguments.folder.resolve())
for name in arguments.only:
    print(f"\n## {name}", flush=True)
    PARTS[name](data)
