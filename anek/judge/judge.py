"""Puts questions to the judge model, and keeps its verdicts."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from anek.errors import Unmeasured
from anek.judge.answers import read_answers
from anek.judge.prompts import SYSTEM
from anek.judge.questions import Answer, Pairs, Question
from anek.judge.quotes import QuoteFinder
from anek.judge.requests import write_document, write_request
from anek.llm.answers import NoUsableAnswer, ask
from anek.llm.cache import Cache, request_key
from anek.llm.protocol import Model
from anek.llm.sharing import SharedCalls
from anek.records import Turn, Usage
from anek.secrets import Secrets

# Each costs three calls.
_UNUSABLE_THAT_STOP_A_RUN = 20


class Judge:
    def __init__(
        self, model: Model, secrets: Secrets, cache_dir: Path | None, *, offline: bool = False
    ) -> None:
        self.name = model.name
        self._model = model
        self._secrets = secrets
        self._offline = offline
        self._cache = Cache(cache_dir)
        self._unusable_in_a_row = 0
        self._calls: SharedCalls[list[Answer]] = SharedCalls()

    async def ask(
        self,
        questions: Sequence[Question],
        turns: Sequence[Turn] = (),
        knowledge: Sequence[str] = (),
        history: Pairs = (),
    ) -> tuple[list[Answer], Usage | None]:
        """An answer to each question, from at most one call, and that call's usage.

        With no turns, the questions are about their own `given` texts. Raises Unmeasured.
        """
        # Before the key is made, so that a saved copy of the conversation finds the same verdict.
        # The turns go first, since a secret split over two messages is whole only there.
        scrub = self._secrets.scrub
        document = scrub(write_document(questions, scrub(turns), knowledge, history))
        request = write_request(document, questions)
        quotes = QuoteFinder(document)
        key = request_key(self._model.identity, request)
        if (kept := self._cache.get(key)) is not None:
            with suppress(ValueError):  # A damaged entry is only a miss.
                return read_answers(kept, questions, quotes), None
        if self._offline:
            message = "this conversation has no cached verdict, and --offline allows no judge call"
            raise Unmeasured("judge", message)
        usage = None

        def read(data: dict[str, Any]) -> tuple[dict[str, Any], list[Answer]]:
            data = scrub(data)
            return data, read_answers(data, questions, quotes)

        async def call() -> list[Answer]:
            nonlocal usage
            try:
                (data, answers), usage = await ask(self._model, request, read)
            except NoUsableAnswer as error:
                self._unusable_in_a_row += 1
                if self._unusable_in_a_row < _UNUSABLE_THAT_STOP_A_RUN:
                    raise
                message = f"{error}. Answer after answer was of no use, so the run stops"
                raise Unmeasured("judge", message, stops_run=True) from None
            self._unusable_in_a_row = 0
            self._cache.put(key, data)
            return answers

        return await self._calls.get(key, call), usage

    # A verdict's key holds replies, which are unknown before a run. These notes say whether the
    # same questions were ever answered, so that --offline can refuse a hopeless run up front.
    def note_answered(self, subject: str) -> None:
        if not self.has_answered(subject):
            self._cache.put(self._note_key(subject), True)

    def has_answered(self, subject: str) -> bool:
        return self._cache.get(self._note_key(subject)) is True

    def close(self) -> None:
        self._cache.close()

    def _note_key(self, subject: str) -> str:
        return sha256(ascii((self._model.identity, SYSTEM, subject)).encode()).hexdigest()
