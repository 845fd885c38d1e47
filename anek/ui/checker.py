"""The server's end of the process that checks unsaved features. It starts at the first question."""

import json
import subprocess
import threading
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ValidationError

from anek.errors import Problem, Refused
from anek.ui.child import python_module
from anek.ui.vocabulary import KnownSteps

_MOST_SECONDS = 120


class _Answer(BaseModel):
    problems: list[Problem]
    vocabulary: KnownSteps | None = None
    """Sent when the project has been loaded anew."""


class Checker:
    def __init__(self, flags: dict[str, Any]) -> None:
        self._command = [*python_module("anek.ui.checker_process"), json.dumps(flags, default=str)]
        self._process: subprocess.Popen[bytes] | None = None
        self._asking = threading.Lock()
        self._vocabulary: KnownSteps | None = None

    def problems(self, path: str, text: str, *, quick: bool = False) -> list[Problem]:
        """Those of the text, if it stood at that path, and any that keep it from being checked.

        A quick check takes only the first rows of a dataset.
        """
        return self._ask({"path": path, "text": text, "quick": quick}).problems

    def vocabulary(self, *, reload: bool = False) -> KnownSteps:
        """Without `reload` it is as of the latest check, and so never waits for a slow one."""
        problems = self._ask({}).problems if reload or not self._vocabulary else []
        if problems or not self._vocabulary:
            raise Refused(*problems)
        return self._vocabulary

    def end(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError):
                process.communicate()

    def _ask(self, request: dict[str, Any]) -> _Answer:
        with self._asking:
            process = self._process = self._process or subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            assert process.stdin
            assert process.stdout
            patience = threading.Timer(_MOST_SECONDS, process.kill)
            patience.daemon = True
            patience.start()
            try:
                process.stdin.write(json.dumps(request).encode() + b"\n")
                process.stdin.flush()
                answer = _Answer.model_validate_json(process.stdout.readline())
            except (OSError, ValidationError):
                self.end()
                hint = "A plugin may have crashed or hung. `anek check` in a terminal shows more."
                raise Refused(Problem("the check did not finish", hint)) from None
            finally:
                patience.cancel()
            self._vocabulary = answer.vocabulary or self._vocabulary
            return answer
