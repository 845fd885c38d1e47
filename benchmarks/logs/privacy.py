"""Whether planted personal data reaches any output, and how many real names are caught."""

import json
import re
from collections import defaultdict
from pathlib import Path
from random import Random

from faker import Faker

from anek.logs.privacy.scrubber import LogScrubber
from benchmarks.logs.bench import MODEL_WRITTEN, anek, empty_project

LOCALES = ("en_US", "en_GB", "en_IN", "de_DE", "fr_FR", "pt_BR", "ja_JP")
FRAMES = ("{text} {value}", "{value} {text}", "{text} ({value})", "{text}, it is {value}.")
MARK = re.compile(r"\[\[(\w+):(.*?)\]\]")
NAME_SLOTS = ("receiver", "recipient_account_name", "recipient_name", "dentist_name")


def planted_values(fake):
    ids = (
        "ACC-######",
        "??#######",
        "cus_??#?##??#",
        "##########",
        "#??#??#?",
        "###-#######-#######",
    )
    yield "email", fake.free_email()
    yield "phone", fake.phone_number()
    number = fake.credit_card_number()
    yield "card", fake.random_element(("", " ", "-")).join(re.findall(".{1,4}", number))
    yield "id", fake.bothify(fake.random_element(ids))
    yield "id", fake.random_element((fake.uuid4(), fake.iban()))


def leaks(data):
    dice, planted, rows = Random(0), [], []
    for locale in LOCALES:
        fake = Faker(locale)
        fake.seed_instance(0)
        planted += [pair for _ in range(30) for pair in planted_values(fake)]
    for _, value in planted:
        text, intent = dice.choice(data.real_users)
        message = dice.choice(FRAMES).format(text=text, value=value)
        rows.append(
            {"message": message, "reply": f"I have noted {value} for you.", "intent": intent}
        )
    with empty_project():
        Path("log.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        shown = anek("coverage", "log.jsonl", "-v", "--html", "page.html")
        found = json.loads(anek("coverage", "log.jsonl", "--json"))
        shown += "\n".join(message["text"] for message in found["messages"])
        shown += anek("draft", "log.jsonl", "--offline", "--rows", "1000")
        files = [Path("page.html"), *Path("anek-drafts").iterdir()]
        shown += "\n".join(file.read_text(encoding="utf-8") for file in files)
    # A value has leaked even if only its spaces, dashes or case were changed.
    squeezed = re.sub(r"[ .()+-]", "", shown).lower()
    leaked = [pair for pair in planted if re.sub(r"[ .()+-]", "", pair[1]).lower() in squeezed]
    print(f"{len(leaked)} of {len(planted)} planted values reach an output", *leaked[:10])


def names_in_sgd(row):
    slots = (fact["value"] for fact in row["facts"] if fact["type"] in NAME_SLOTS)
    return [name for name in slots if name.lower() != "mom"]


def names_in_tau(row):
    """The set marks no names. These are the ones after "name is", and in ids and emails."""
    stated = re.findall(r"name is ([A-Z]\w+ [A-Z]\w+)", row["text"])
    return stated + re.findall(r"\b([a-z]+[._][a-z]+)_?\d{4}", row["text"])


def is_left(kind, value, text):
    """A name is left if any word of it is. Another value, if most of its pieces are."""
    if kind.startswith("name"):
        words = [w for w in re.split(r"[\s,.-]+", value) if len(w) > 2 or not w.isascii()]
        return any(re.search(rf"(?<![a-z]){re.escape(w)}(?![a-z])", text) for w in words or [value])
    pieces = re.findall(r"[^\W_]{3,}", value.removesuffix(".com")) or [value]
    return sum(piece in text for piece in pieces) > len(pieces) / 2


def as_people_type_it():
    """The file's writer saw no code, and the code's writer has not read the file."""
    marked = (MODEL_WRITTEN / "personal.txt").read_text("utf-8").splitlines()
    texts = [MARK.sub(r"\2", line) for line in marked]
    scrubber, right = LogScrubber(texts), defaultdict(list)
    for line, text in zip(marked, map(scrubber.scrub, texts), strict=True):
        for kind, value in MARK.findall(line):
            script = " in another script" * (kind == "name" and not re.search("[A-Za-z]", value))
            right[f"{kind}{script} caught"].append(not is_left(kind, value, text))
        what = "the rest of a message" if MARK.search(line) else "a look-alike with no value"
        right[f"{what} kept"].append(
            all(w in text for w in re.findall(r"\w+", MARK.sub(" ", line)))
        )
    for what, own in sorted(right.items()):
        print(f"Model-written, {what}: {sum(own)} of {len(own)}")


def measure(data):
    leaks(data)
    as_people_type_it()
    for name, names_in in (("facts_sgd", names_in_sgd), ("facts_tau", names_in_tau)):
        rows = data.rows(name)
        scrubber = LogScrubber([row["text"] for row in rows])
        caught = [
            not any(word in scrubber.scrub(row["text"]) for word in re.findall(r"[^\W_]{3,}", each))
            for row in rows
            for each in names_in(row)
        ]
        print(f"{name}: {sum(caught)} of {len(caught)} names are caught")
    texts = [text for text, _ in data.bank_test]
    scrubber = LogScrubber(texts)
    changed = sum(scrubber.scrub(text) != text for text in texts)
    print(
        f"banking77, which holds no personal data: {changed} of {len(texts)} messages are changed"
    )
