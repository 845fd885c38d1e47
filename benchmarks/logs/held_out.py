"""The covered share where intents are left out of the suite, and the weights behind it.

Weights that are fitted on the other bots show what to expect of a new bot. The model-written
bots are never fitted on.
"""

from functools import partial
from pathlib import Path
from random import Random
from statistics import mean

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from anek.analysis.statistics.proportions import wilson
from anek.config.settings import Settings
from anek.logs.covering import DOUBT, WEIGHTS, evidence, weighed
from anek.logs.embeddings import Embedder
from anek.logs.likeness import Likeness
from anek.logs.requests import asks_something
from benchmarks.logs.bench import intents_in, lines_for, made_up_bot

REAL = ("HINT3", "banking77", "SGD")
FIRST = "A first suite of 2 to 8 lines"


def some_intents(builders, users, dice):
    """A suite for some or all of the intents, and a log in which they have a random share."""
    known = intents_in(builders)
    intents = dice.sample(known, round(len(known) * dice.choice([0.4, 0.7, 1, 1])))
    most, share = dice.choice([1, 2, 5, 99, 99]), dice.uniform(0.2, 0.8)
    asked = [pair for pair in users if asks_something(pair[0])]
    inside = [pair for pair in asked if pair[1] in intents]
    outside = [pair for pair in asked if pair[1] not in intents]
    size = min(len(inside) / share, len(outside) / (1 - share))
    log = dice.sample(inside, int(size * share)) + dice.sample(outside, int(size * (1 - share)))
    return lines_for(builders, intents, most, dice), log, most


def mattress_set_up(data, dice):
    return some_intents(data.builders, data.real_users, dice)


def made_up_set_up(name, data, dice):
    return some_intents(*made_up_bot(name), dice)


def travel_set_up(data, dice):
    """SGD's opening messages, by the kind of service. A few of them are the suite."""
    kinds = {"Media": "Movies"}
    rows = (
        (row["turns"][0]["text"], row["service"].split("_")[0]) for row in data.rows("goal_sgd")
    )
    pairs = [(text, kinds.get(service, service)) for text, service in rows]
    intents, most = dice.sample(intents_in(pairs), dice.choice([2, 3, 5])), dice.choice([1, 2, 5])
    suite = lines_for(pairs, intents, most, dice)
    return suite, [pair for pair in pairs if pair not in suite], most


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
    errors, held, widths, aucs = [], [], [], []
    for terms, truth, _ in cases:
        odds, count = weighed(terms, weights), len(truth)
        errors.append(100 * ((odds > 0).mean() - truth.mean()))
        low, high = (
            wilson((odds > DOUBT).sum(), count).low,
            wilson((odds > -DOUBT).sum(), count).high,
        )
        held.append(float(low <= truth.mean() <= high))
        widths.append(100 * (high - low))
        aucs.append(roc_auc_score(truth, odds))
    print(
        f"{title:52} off by {mean(map(abs, errors)):4.1f} (bias {mean(errors):+5.1f}, worst "
        f"{max(map(abs, errors)):2.0f}); interval holds {mean(held):4.0%}, "
        f"{mean(widths):.0f} wide; AUC {mean(aucs):.2f}"
    )


def measure(data):
    embedder, dice = Embedder(Settings().embedding_model, Path()), Random(2027)
    set_ups = {
        "HINT3": (mattress_set_up, 120),
        "banking77": (bank_set_up, 80),
        "SGD": (travel_set_up, 60),
    }
    for name in ("telecom", "food", "campus"):
        set_ups[f"{name} (model-written)"] = (partial(made_up_set_up, name), 30)
    set_ups[FIRST] = (first_suite_set_up, 40)
    cases = {bot: [] for bot in set_ups}
    for bot, (set_up, count) in set_ups.items():
        for _ in range(count):
            suite, log, most = set_up(data, dice)
            log = dict(dice.sample(log, len(log)))
            likeness = Likeness(embedder, list(log), list(dict(suite)))
            truth = np.isin(list(log.values()), intents_in(suite))
            cases[bot].append((evidence(likeness), truth, most))
    for bot, own in cases.items():
        report(f"{bot}, anek's weights", own, WEIGHTS)
        if bot in REAL:
            # The first suites are drawn from two of the bots, so they are left out too.
            others = [case for name in REAL if name != bot for case in cases[name]]
            report("  weights fitted on the other bots", own, weights := fit(others))
            report("    with 5 or more lines to an intent", [c for c in own if c[2] >= 5], weights)
    real = [case for name in REAL for case in cases[name]]
    print("Weights fitted on all the real bots:", fit(real).round(2))
