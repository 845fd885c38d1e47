"""Answers that a model wrote earlier, found again by a digest of the exact request."""

import json
import sys
from hashlib import sha256
from pathlib import Path

from anek.llm.protocol import Completion, ModelMessage
from anek.records import Usage

RECORDED = Path(__file__).with_name("recorded")


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def digest(*texts):
    return sha256(json.dumps(texts).encode()).hexdigest()[:12]


class Recording:
    """A file of {"id", "answer"} rows. What it lacks is gathered, for a model to answer."""

    def __init__(self, name):
        path = RECORDED / name
        self._answers = {row["id"]: row["answer"] for row in rows(path)} if path.exists() else {}
        self._unanswered = {}

    def answer(self, **question):
        key = digest(*question.values())
        if key not in self._answers:
            self._unanswered[key] = {"id": key, **question}
        return self._answers.get(key)

    def require_complete(self):
        if self._unanswered:
            for question in self._unanswered.values():
                print(json.dumps(question, ensure_ascii=False))
            sys.exit(f"{len(self._unanswered)} questions, printed above, have no recorded answer")


class ReplayedModel:
    name, role = "recorded answers", "judge"

    def __init__(self, recording):
        self._recording = recording

    async def complete(self, request):
        answer = self._recording.answer(system=request.system, user=request.messages[-1].text)
        if answer is None:
            raise LookupError
        return Completion(ModelMessage("assistant", json.dumps(answer)), "end", Usage())
