"""The forecast from half of a log, against a classifier bot's real pass rate."""

from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import mean

from scipy.stats import spearmanr

import anek as api
from benchmarks.banking77 import train
from benchmarks.logs.bench import (
    OUT_OF_SCOPE,
    anek,
    empty_project,
    intents_in,
    lines_for,
    write_log,
    write_suite,
)


def by_drafts(agent, suite, repeat):
    anek("draft", "log.jsonl", "--offline")
    return api.run("anek-drafts", agent=agent, offline=True, save=False)


def by_real_users(agent, suite, repeat):
    anek("draft", "log.jsonl", "--offline", "--trust-labels")
    Path("personas").mkdir()
    Path("anek-drafts/real_users.yaml").rename("personas/real_users.yaml")
    write_suite(suite, "@persona:real_users")
    return api.run(agent=agent, offline=True, save=False, repeat=repeat)


def over_splits(title, taught, real, suite, repeat, splits):
    classify = train([{"text": text, "intent": intent} for text, intent in taught])

    async def agent(line):
        return api.Reply("Done.", raw={"intent": classify(line)})

    def passes(pairs):
        return [float(classify(text) == intent) for text, intent in pairs if intent != OUT_OF_SCOPE]

    by_intent = defaultdict(list)
    for pair in real:
        by_intent[pair[1]] += passes([pair])
    truth = mean(passes(real))
    print(
        f"{title}: the bot passes {truth:.1%} of real messages, {mean(passes(suite)):.1%} of lines"
    )
    for way in (by_drafts, by_real_users):
        rows = []
        for seed in range(splits):
            shuffled, half = Random(seed).sample(real, len(real)), len(real) // 2
            with empty_project():
                write_log(shuffled[:half], labelled=True)
                [found] = way(agent, suite, repeat).forecast
            rates = [(topic.pass_rate, mean(by_intent[topic.name])) for topic in found.topics]
            low, high = found.interval.low, found.interval.high
            error = found.pass_rate - mean(passes(shuffled[half:]))
            rank = spearmanr(*zip(*rates, strict=True)).statistic
            rows.append((error, low <= truth <= high, high - low, rank, found.untested_share))
        errors, held, widths, ranks, untested = zip(*rows, strict=True)
        print(
            f"  {way.__name__:14} off by {100 * mean(map(abs, errors)):.1f} (bias "
            f"{100 * mean(errors):+.1f}); interval holds {sum(held)} of {splits}, at most "
            f"{100 * max(widths):.0f} wide; Spearman {mean(ranks):.2f} (least {min(ranks):.2f}); "
            f"untested {mean(untested):.0%}",
            flush=True,
        )


def measure(data):
    over_splits("HINT3", data.builders, data.real_users, data.builders, 1, 20)
    suite = lines_for(data.bank_train, intents_in(data.bank_train), 4, Random(0))
    over_splits("banking77", data.bank_train, data.bank_test, suite, 5, 10)
