"""Finds and explains the persona failures of a real classifier bot.

    python -m benchmarks.banking77 DATA_FOLDER

The folder holds PolyAI's BANKING77 (CC BY 4.0): either its own train.csv and test.csv, or
banking77_train.jsonl and banking77_test.jsonl with `text` and `intent` in each row. Needs the
`benchmarks` extra.
"""

import argparse
import csv
import json
import subprocess
import sys
from collections import Counter
from contextlib import chdir
from functools import cache
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from fastapi import FastAPI
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from tests.support.asgi import serving

FEATURE = """\
Feature: Routing of banking questions

  @all_personas @dataset:messages.jsonl
  Scenario Outline: A message reaches the right team
    When the user says "<text>"
    Then the response should be exactly "<intent>"
"""


def read_rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def read_split(folder, name):
    if not (published := folder / f"{name}.csv").exists():
        return read_rows(folder / f"banking77_{name}.jsonl")
    with published.open(encoding="utf-8", newline="") as file:
        return [{"text": r["text"], "intent": r["category"]} for r in csv.DictReader(file)]


def train(rows):
    model = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        LogisticRegression(C=20, max_iter=300),
    )
    model.fit([row["text"] for row in rows], [row["intent"] for row in rows])
    # Without this order, each prediction first copies the whole matrix.
    model[-1].coef_ = model[-1].coef_.copy(order="F")
    return cache(lambda text: str(model.predict([text])[0]))


def bot_app(classify):
    app = FastAPI()

    @app.post("/chat")
    async def chat(request: dict):
        return {"reply": classify(request["message"])}

    return app


def anek(*words):
    return subprocess.run([sys.executable, "-m", "anek", *words], stdout=subprocess.PIPE).stdout


def compare_gaps(results, rows, classify):
    """Prints anek's gaps beside those from calling the classifier itself on the same words."""
    right = Counter()
    for trial in results["trials"]:
        intent = rows[trial["row"] - 1]["intent"]
        right[trial["persona"]] += classify(trial["turns"][0]["sent"]) == intent
    plain = sum(classify(row["text"]) == row["intent"] for row in rows)
    agree = right["neutral_baseline"] == plain
    print(f"{'persona':18}{'passed':>8}{'direct gap':>12}{'anek gap':>10}  interval")
    for row in results["persona_rows"]:
        persona, gap = row["persona"], row["gap"]
        line = f"{persona:18}{right[persona] / len(rows):8.1%}"
        if gap:
            direct = (right[persona] - plain) / len(rows)
            agree &= abs(direct - gap["difference"]) < 1e-9
            low, high = gap["interval"]["low"], gap["interval"]["high"]
            line += f"{direct:+12.2%}{gap['difference']:+10.2%}  {low:+.1%} to {high:+.1%}"
        print(line)
    return agree


def count_persona_failures(results):
    failed = [trial for trial in results["trials"] if trial["status"] == "failed"]
    hard_rows = {trial["row"] for trial in failed if trial["persona"] == "neutral_baseline"}
    return sum(trial["row"] not in hard_rows for trial in failed)


def verify_causes(explanation, results, rows, classify):
    intents = {trial["id"]: rows[trial["row"] - 1]["intent"] for trial in results["trials"]}
    findings = explanation["findings"]
    real = sum(
        finding["conclusion"] == "cause"
        and classify(finding["plain_lines"][0]) == intents[finding["trial"]]
        and classify(finding["failing_lines"][0]) != intents[finding["trial"]]
        for finding in findings
    )
    edits = median(len(finding["changes"]) for finding in findings)
    calls = [finding["agent_calls"] for finding in findings]
    print(f"\nexplain: {real} of {len(findings)} changes reproduce their failure on the bot itself")
    print(f"median {edits:g} edits and {median(calls):g} agent calls (most: {max(calls)})")
    return real == len(findings) and edits <= 2 and median(calls) <= 20


def describe_groups(explanation):
    groups, findings = explanation["groups"], explanation["findings"]
    top = sum(group["count"] for group in groups[:5])
    print(f"\n{explanation['summary']} They form {len(groups)} groups.")
    print(f"The top five hold {top} ({top / len(findings):.0%}):")
    for group in groups[:5]:
        print(f"{group['count']:4}  {group['title']}  {group['detail']}")
    replies = Counter(finding["reply"] for finding in findings)
    most = sum(count for _, count in replies.most_common(5))
    print(f"They got {len(replies)} different wrong replies, and the five most common hold {most}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--json", type=Path, help="Save what `anek explain --json` prints.")
    args = parser.parse_args()
    data = args.data
    classify = train(read_split(data, "train"))
    rows = read_split(data, "test")
    with TemporaryDirectory() as folder, chdir(folder), serving(bot_app(classify)) as url:
        Path("routing.feature").write_text(FEATURE, encoding="utf-8")
        Path("messages.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        anek("run", "routing.feature", "--agent", url, "--offline", "--json", "results.json")
        results = json.loads(Path("results.json").read_bytes())
        # Those that the baseline passed come first, so this limit takes all of them and no more.
        printed = anek("explain", "--limit", str(count_persona_failures(results)), "--json")
    if args.json:
        args.json.write_bytes(printed)
    explanation = json.loads(printed)
    print(f"{results['summary']['total']:,} trials in {results['seconds']:.0f} s\n")
    agree = compare_gaps(results, rows, classify)
    real = verify_causes(explanation, results, rows, classify)
    describe_groups(explanation)
    sys.exit(0 if real and agree else 1)


if __name__ == "__main__":
    main()
