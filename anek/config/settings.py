"""Every setting of a run."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PrivateAttr

from anek.config.agents import AgentConfig
from anek.config.backends import BackendConfig
from anek.config.providers import ProviderConfig
from anek.errors import Problem, Refused
from anek.inputs.text import shown
from anek.inputs.validation import Input, Seconds, TextList, fold_name
from anek.inputs.yaml_file import Document, KeyPath
from anek.records import Gates
from anek.secrets import Secrets


def read_share(value: Any) -> float:
    """80, "80%" and 0.8 are the same share. A bare 1 could be either end, so it is refused."""
    typed = re.fullmatch(r"(\d*[.,]?\d+)\s*(%?)", str(value).strip())
    number = float(typed[1].replace(",", ".")) if typed else -1
    if not typed or number > 100:
        raise ValueError("should be a percentage from 0 to 100, such as 80")
    if typed[1] == "1" and not typed[2]:
        raise ValueError('could mean 1% or 100%: write "1%" or "100%"')
    return number / 100 if typed[2] or number > 1 else number


def _split_commas(value: Any) -> Any:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        return value
    return [name.strip() for item in items for name in item.split(",") if name.strip()]


Share = Annotated[float, BeforeValidator(read_share)]
Names = Annotated[list[str], BeforeValidator(_split_commas)]


class Thresholds(Input, extra="allow"):
    """A minimum mean for each metric named, and the failure labels that fail a run."""

    __pydantic_extra__: dict[str, float] = Field(init=False)
    fail_on: Names = Field([], description="Failure labels, or severities, that fail the run.")


class Prompts(Input):
    user: str | None = Field(None, description="Replaces the simulated user's instructions.")


class Config(Input):
    """anek.config.yaml. Paths in it are relative to the file."""

    default_agent_endpoint: str | None = Field(
        None, description="The URL or name of the agent to test when --agent is not given."
    )
    agents: dict[str, AgentConfig] = Field({}, description="Named agents, for --agent NAME.")
    backends: dict[str, BackendConfig] = Field({}, description="Systems that steps may ask.")
    message_field: str = Field("message", description="Where a plain URL takes the user's line.")
    response_path: str = Field("reply", description="Where a plain URL puts its reply.")
    headers: dict[str, str] = Field({}, description="Headers for an agent given as a plain URL.")
    timeout: Seconds = Field(60, description="Seconds that one whole reply may take.")
    concurrency: int | None = Field(
        None,
        ge=1,
        le=1000,
        description="Conversations at the agent at once. Else up to 10, as it keeps pace.",
    )

    anthropic_api_key: str | None = Field(None, description="In place of ANTHROPIC_API_KEY.")
    model: str | None = Field(None, description="provider/model for both voice and judge.")
    voice_model: str | None = Field(None, description="provider/model that words the lines.")
    judge_model: str | None = Field(None, description="provider/model that judges.")
    providers: dict[str, ProviderConfig] = Field({}, description="Model servers and their keys.")
    max_cost: float | None = Field(None, gt=0, description="Stop at this many US dollars.")
    offline: bool = Field(
        False, description="Make no voice or judge call, unless a flag names a model."
    )
    offline_without_key: bool = Field(
        False, description="Be offline until a model is named or Claude has a key."
    )
    prompts: Prompts = Field(default_factory=Prompts, description="Replacement prompts.")
    embedding_model: str = Field(
        "Xenova/all-MiniLM-L6-v2", description="The local model that compares logged messages."
    )

    personas_dir: Path | None = Field(None, description="The folder of personas.")
    rubrics_dir: Path | None = Field(None, description="The folder of rubrics.")
    results_dir: Path = Field(Path("anek-results"), description="Where runs are saved.")
    lock_file: Path = Field(Path("anek.lock"), description="Where wordings are kept.")
    plugins: TextList = Field([], description="Python files with custom steps and metrics.")

    repeat: int = Field(1, ge=1, description="Repetitions of each trial.")
    metrics: Names = Field([], description="Metrics and rubrics to score on every trial.")
    thresholds: Thresholds = Field(default_factory=Thresholds, description="Gates on metrics.")
    min_pass_rate: Share | None = Field(
        None, description="The share of a scenario's repetitions and rows that must pass."
    )
    min_overall_rate: Share | None = Field(
        None, description="The share of all trials that must pass."
    )
    reference: Path | None = Field(
        None, description="The file of known results to be no worse than."
    )
    confirm: bool = Field(False, description="Repeat failures until they are told from noise.")
    max_persona_gap: Share | None = Field(
        None, description="How far a persona may fall below the baseline."
    )
    min_win_rate: Share | None = Field(
        None, description="The win rate that each later agent needs against the first."
    )
    fail_on_regression: bool = Field(
        False, description="Fail when a later agent does worse than the first."
    )


class Settings(Config):
    """The config with the flags laid over it, and the flags that only one run can have."""

    paths: TextList = []
    agent: TextList = []
    tags: str | None = None
    name: TextList = []
    personas: Names = []
    trial: Names = []
    shard: str | None = None
    fresh: bool = False
    frozen: bool = False
    skip_judged: bool = False
    explain: bool = False
    fail_fast: bool = False
    update_reference: bool = False
    save: bool = True

    _base: Path = PrivateAttr(default_factory=Path)
    _flags: dict[str, Any] = PrivateAttr(default_factory=dict)
    _secrets: Secrets = PrivateAttr(default_factory=Secrets)
    _document: Document | None = PrivateAttr(None)
    _unset: dict[KeyPath, Problem] = PrivateAttr(default_factory=dict)

    @property
    def base(self) -> Path:
        """The folder that paths in the config are relative to."""
        return self._base

    @property
    def flags(self) -> dict[str, Any]:
        """What was given on top of the file."""
        return self._flags

    @property
    def secrets(self) -> Secrets:
        # Read for every line and record, and `self._secrets` takes twenty times as long.
        secrets: Secrets = (self.__pydantic_private__ or {})["_secrets"]
        return secrets

    @property
    def cache_dir(self) -> Path:
        return self.results_dir / ".cache"

    @property
    def gates(self) -> Gates:
        minimums = self.thresholds.model_extra or {}
        return Gates(
            min_pass_rate=self.min_pass_rate,
            min_overall_rate=self.min_overall_rate,
            reference=shown(self.reference) if self.reference else None,
            update_reference=self.update_reference,
            max_persona_gap=self.max_persona_gap,
            min_win_rate=self.min_win_rate,
            fail_on_regression=self.fail_on_regression,
            thresholds={fold_name(name): least for name, least in minimums.items()},
            fail_on=[fold_name(label) for label in self.thresholds.fail_on],
        )

    @property
    def unset_variables(self) -> list[Problem]:
        return list(self._unset.values())

    def drop_comparing_gates(self) -> None:
        """For a rerun of some trials, which leaves out what they would be compared with."""
        self.max_persona_gap = self.min_win_rate = self.min_overall_rate = None
        self.fail_on_regression = False

    def require(self, *at: str) -> None:
        """Refuses an unset ${VAR} under this key path. Call it before using what is there."""
        if unset := [problem for path, problem in self._unset.items() if path[: len(at)] == at]:
            raise Refused(*unset)

    def problem(self, at: KeyPath, message: str, hint: str | None = None) -> Problem:
        """A problem with a setting, placed in the config when it came from there."""
        if self._document and at[0] not in self._flags and at[:1] in self._document.lines:
            return self._document.problem(at, message, hint)
        return Problem(message, hint)
