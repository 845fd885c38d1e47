"""How well requests are told from the other messages in the middle of a chat.

later_messages.txt gives a model-labelled kind to messages of SGD and tau, by file, line and turn.
The rules were written from the chats in the first half of each file, and these are from the second.
"""

from collections import Counter, defaultdict
from random import Random

from anek.logs.reading import LoggedChat, LoggedTurn, read_log
from anek.logs.requests import asks_something, requests_in
from benchmarks.logs.bench import MODEL_WRITTEN


def labelled_messages(data):
    kinds = defaultdict(dict)
    for row in (MODEL_WRITTEN / "later_messages.txt").read_text().splitlines():
        place, kind = row.split()
        name, line, turn = place.split(":")
        kinds[name][int(line), int(turn)] = kind
    for name, own in kinds.items():
        rows, chats = data.rows(name), read_log([data.folder / f"{name}.jsonl"]).chats
        taken = Counter()
        for (line, turn), kind in own.items():
            requests = [each.text for each in requests_in(chats[line - 1])[1:]]
            taken[kind] += rows[line - 1]["turns"][turn]["text"] in requests
        counts = Counter(own.values())
        said = ", ".join(f"{taken[kind]} of {counts[kind]} {kind}" for kind in sorted(counts))
        print(f"{name}: taken for a request: {said}")


def second_requests(data):
    """Real opening messages, each put after another of the same bot's, should all be kept."""
    dice = Random(0)
    for name, pairs in (("HINT3", data.real_users), ("banking77", data.bank_test)):
        texts, kept = [text for text, _ in pairs if asks_something(text)], 0
        for text in texts:
            reply = "That is done. Can I help with anything else?"
            first = LoggedTurn("", 1, dice.choice(texts), replies=[reply])
            chat = LoggedChat([first, LoggedTurn("", 2, text, after=reply)], 1, {})
            kept += len(requests_in(chat)) - 1
        print(f"{name}: {kept / len(texts):.0%} of real requests are kept as a chat's second")


def measure(data):
    second_requests(data)
    labelled_messages(data)
