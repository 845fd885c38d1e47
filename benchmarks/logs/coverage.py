"""The covered share on a live bot's log, and the purity of topics."""

from collections import Counter, defaultdict
from statistics import mean

from sklearn.metrics import roc_auc_score

from benchmarks.logs.bench import OUT_OF_SCOPE, coverage_of


def covered_share(data):
    found = coverage_of(data.builders, data.real_users)
    truth = [intent != OUT_OF_SCOPE for _, intent in data.real_users]
    scores = {message["line"] - 1: message["score"] for message in found["messages"]}
    low, high = found["interval"].values()
    print(f"HINT3: {found['covered_share']:.1%} covered ({low:.0%} to {high:.0%})")
    for name, rows in (("messages", range(len(truth))), ("requests", scores)):
        own = [truth[row] for row in rows]
        auc = roc_auc_score(own, [scores.get(row, 0) for row in rows])
        print(f"  of {len(own)} {name}, the truth is {mean(own):.1%}; AUC {auc:.3f}")


def purity(data):
    found = coverage_of([], data.bank_test)
    topics = defaultdict(Counter)
    for message in found["messages"]:
        topics[message["topic"]][data.bank_test[message["line"] - 1][1]] += 1
    pure = sum(max(intents.values()) for intents in topics.values())
    print(
        f"banking77: {len(found['messages'])} of {len(data.bank_test)} messages in "
        f"{len(topics)} topics; purity {pure / len(data.bank_test):.3f}"
    )
