"""The covered share where intents are left out of the suite, and the weights behind it.

Weights that are fitted on one bot and tried on the other show what to expect of a new bot.
"""

from pathlib import Path
from random import Random
from statistics import mean

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from anek.analysis.statistics.proportions import wilson
from anek.config.settings import Settings
from anek.logs.covering import DOUBT, WEIGHTS, evidence
from anek.logs.embeddings import Embedder
from anek.logs.likeness import Likeness
from anek.logs.requests import asks_something
from benchmarks.logs.bench import intents_in, lines_for

SET_UPS = 40


def mattress_set_up(data, dice):
    intents = dice.sample(intents_in(data.builders), dice.choice([8, 15, 21, 21]))
    most, share = dice.choice([1, 2, 5, 99, 99]), dice.uniform(0.2, 0.8)
    asked = [pair for pair in data.real_users if asks_something(pair[0])]
    inside = [pair for pair in asked if pair[1] in intents]
    outside = [pair for pair in asked if pair[1] not in intents]
    size = min(len(inside) / share, len(outside) / (1 - share))
    log = dice.sample(inside, int(size * share)) + dice.sample(outside, int(size * (1 - share)))
    return lines_for(data.builders, intents, most, dice), log, most


def bank_set_up(data, dice):
    logged = dice.sample(intents_in(data.bank_test), dice.choice([20, 40, 77]))
    intents, most = (
        logged[: int(len(logged) * dice.uniform(0.25, 0.85))],
        dice.choice([1, 2, 5, 12, 12]),
    )
    log = dice.sample([p for p in data.bank_test if p[1] in logged], dice.choice([300, 800]))
    few = lines_for(data.bank_train, intents_in(data.bank_train), 12, Random(0))
    return lines_for(few, intents, most, dice), log, most


def first_suite_set_up(data, dice):
    """A newcomer's few scenarios."""
    logged = dice.sample(intents_in(data.bank_test), 12)
    bank = data.bank_train, dice.sample([pair for pair in data.bank_test if pair[1] in logged], 200)
    lines, log = dice.choice([bank, (data.builders, data.real_users)])
    intents = dice.sample(sorted({*intents_in(lines)} & {*intents_in(log)}), dice.choice([2, 4]))
    return lines_for(lines, intents, dice.choice([1, 2]), dice), log, 1


def fit(cases):
    terms, truth = (np.concatenate([case[part][:100] for case in cases]) for part in (0, 1))
    model = LogisticRegression(C=1000, fit_intercept=False, solver="newton-cholesky")
    return model.fit(terms, truth).coef_[0]


def report(title, cases, weights):
    errors, held, aucs = [], [], []
    for terms, truth, _ in cases:
        odds, count = terms @ weights, len(truth)
        errors.append(100 * ((odds > 0).mean() - truth.mean()))
        low, high = (
            wilson((odds > DOUBT).sum(), count).low,
            wilson((odds > -DOUBT).sum(), count).high,
        )
        held.append(float(low <= truth.mean() <= high))
        aucs.append(roc_auc_score(truth, odds))
    print(
        f"{title:52} off by {mean(map(abs, errors)):4.1f} (bias {mean(errors):+5.1f}, worst "
        f"{max(map(abs, errors)):2.0f}); interval holds {mean(held):4.0%}; AUC {mean(aucs):.2f}"
    )


def measure(data):
    embedder, dice = Embedder(Settings().embedding_model, Path()), Random(16)
    cases = {"HINT3": [], "banking77": [], "first": []}
    for bot, set_up in zip(cases, (mattress_set_up, bank_set_up, first_suite_set_up), strict=True):
        for _ in range(SET_UPS // 2 if bot == "first" else SET_UPS):
            suite, log, most = set_up(data, dice)
            log = dict(dice.sample(log, len(log)))
            likeness = Likeness(embedder, list(log), list(dict(suite)))
            truth = np.isin(list(log.values()), intents_in(suite))
            cases[bot].append((evidence(likeness), truth, most))
    for bot, other in (("HINT3", "banking77"), ("banking77", "HINT3")):
        report(f"{bot}, weights fitted on {other} alone", cases[bot], fit(cases[other]))
        report(f"{bot}, anek's weights", cases[bot], WEIGHTS)
        report("  with 1 or 2 lines to an intent", [c for c in cases[bot] if c[2] < 3], WEIGHTS)
        report("  with 5 or more", [c for c in cases[bot] if c[2] >= 3], WEIGHTS)
    report("A first suite of 2 to 8 lines, anek's weights", cases["first"], WEIGHTS)
    print("Weights fitted on all:", fit([case for own in cases.values() for case in own]).round(2))
