import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ASKED = {
    "password": [
        "forgot my password",
        "cant remember my password",
        "how do i reset my password",
        "need a new password pls",
        "password reset not working",
        "locked out, lost password",
    ],
    "invoice": [
        "where is my invoice",
        "need the invoice pdf",
        "can u send my invoice",
        "how do I download invoices",
    ],
    "app_crash": ["the app keeps crashing", "app crashes on startup"],
}


@pytest.fixture
def sample_log():
    return ROOT / "testbed/sample_log.csv"


@pytest.fixture
def keyword_bot():
    return ["--agent", f"{ROOT / 'testbed/keyword_bot.py'}:KeywordBot", "--offline"]


@pytest.fixture
def write_log(project):
    def write(rows, name="log.jsonl"):
        project.write(name, "".join(json.dumps(row) + "\n" for row in rows).encode())
        return name

    return write


@pytest.fixture
def labelled_log(write_log):
    """Half of it is about passwords, a third about invoices and a sixth about crashes."""
    return write_log(
        {"text": t, "intent": intent} for intent, texts in ASKED.items() for t in texts
    )
