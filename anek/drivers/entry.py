"""One agent of a run, and the mistakes in how it was given."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from anek.config.settings import Settings
from anek.drivers.paths import ReplyPath
from anek.drivers.templates import placeholders
from anek.errors import Problems, did_you_mean
from anek.inputs.headers import check_headers


@dataclass
class AgentEntry:
    name: str
    settings: Settings
    key: str | None = None
    """Its key under `agents:`. None for a plain URL or an object."""
    problems: Problems = field(default_factory=Problems)

    def choose(self, setting: str, own: Any) -> Any:
        """A flag beats the agent's own value, which beats the top of the config."""
        given = own is None or setting in self.settings.flags
        return getattr(self.settings, setting) if given else own

    def complain(self, at: Sequence[str | int], message: str, hint: str | None = None) -> None:
        is_own = self.key is not None and at[0] not in self.settings.flags
        place = ("agents", self.key or "", *at) if is_own else tuple(at)
        self.problems.append(self.settings.problem(place, f"agent {self.name}: {message}", hint))

    @contextmanager
    def checking(self, *at: str | int, subject: str = "") -> Iterator[None]:
        """Turns a ValueError into a problem on the line of that key."""
        try:
            yield
        except ValueError as error:
            self.complain(at, f"{subject} {error}".strip())

    def path(self, text: str | None, *at: str | int) -> ReplyPath | None:
        if text is not None:
            with self.checking(*at, subject=f'{at[-1]} "{text}" is neither a.b.c nor JSONPath:'):
                return ReplyPath(text)
        return None

    def check_template(self, template: Any, known: set[str], *at: str | int) -> None:
        for name in sorted(placeholders(template) - known):
            hint = did_you_mean(name, known)
            if name == "token":
                hint = "Fetch it first: add a setup request with token_path."
            self.complain(at, f"{at[-1]} cannot hold {{{{{name}}}}}", hint)

    def check_headers(self, headers: Mapping[str, str], known: set[str], *at: str | int) -> None:
        self.check_template(dict(headers), known, *at)
        with self.checking(*at):
            check_headers(headers)
