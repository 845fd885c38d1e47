"""Each flag that sets a setting, declared once for the CLI, Python, pytest and saved runs.

Its type and default stand with the setting, in config/settings.py. `anek --help` loads this file,
so it imports nothing slow.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal


@dataclass(frozen=True)
class Flag:
    name: str
    """That of its setting, and of the option of `anek.run`."""
    metavar: str | None
    """None for a switch."""
    help: str
    group: str = ""
    """A command can take a whole group of flags."""
    typed: str = ""
    """How it is typed, where that is not --name."""
    many: bool = False
    lasts: Literal["sitting", "resumed", "run", "fixed"] = "run"
    """resumed: --resume reuses it. run: so does any command that goes on from a saved run.
    fixed: and --resume cannot change it."""
    rerun: bool = False
    """The command that reruns one trial repeats it."""
    in_pytest: str = ""
    """What to do in its place, if the pytest plugin does not take it."""

    @property
    def spelling(self) -> str:
        return self.typed or f"--{self.name.replace('_', '-')}"


def _group(group: str, *flags: Flag, **shared: Any) -> dict[str, Flag]:
    return {flag.name: replace(flag, group=group, **shared) for flag in flags}


_MODEL = "PROVIDER/MODEL"
FLAGS = {
    **_group(
        "selection",
        Flag("paths", "PATHS", "", many=True, in_pytest="Give paths to pytest itself."),
        Flag(
            "tags",
            "EXPR",
            'Only scenarios that match, as in "@smoke and not @slow".',
            in_pytest="Use -m: each tag is a marker.",
        ),
        Flag(
            "name", "TEXT", "Only scenarios whose name holds this.", many=True, in_pytest="Use -k."
        ),
        Flag("personas", "A,B", "Narrow tagged scenarios; apply to untagged ones.", many=True),
        lasts="fixed",
    ),
    **_group(
        "plan",
        Flag("trial", "ID", "Only this trial.", many=True, in_pytest="Use -k with the trial's id."),
        Flag(
            "repeat", "N", "Run each trial N times, each in its own words. [default: 1]", rerun=True
        ),
        Flag(
            "shard",
            "I/N",
            "Run part I of N. `anek report` merges the parts.",
            in_pytest="Use `anek run --shard`, since `anek report` merges only whole plans.",
        ),
        lasts="fixed",
    ),
    **_group(
        "connection",
        Flag("agent", "URL|NAME", "The agent to test. Repeat it to compare agents.", many=True),
        Flag(
            "message_field",
            "FIELD",
            "Where the request holds the line. [default: message]",
            rerun=True,
        ),
        Flag(
            "response_path",
            "PATH",
            "Where the reply is: a.b or JSONPath. [default: reply]",
            rerun=True,
        ),
        Flag(
            "headers",
            '"NAME: VALUE"',
            "A header for every request to the agent.",
            typed="--header",
            many=True,
            rerun=True,
        ),
        Flag("timeout", "SECONDS", "How long one whole reply may take. [default: 60]", rerun=True),
        Flag(
            "concurrency",
            "N",
            "Conversations at the agent at once. [default: up to 10, as it keeps pace]",
        ),
    ),
    **_group(
        "models",
        Flag("model", _MODEL, "The model for both voice and judge.", lasts="fixed", rerun=True),
        Flag("voice_model", _MODEL, "The model that words the lines.", lasts="fixed", rerun=True),
        Flag("judge_model", _MODEL, "The model that judges.", lasts="fixed", rerun=True),
        Flag("max_cost", "USD", "Stop when model calls have cost this much.", lasts="resumed"),
        Flag(
            "offline",
            None,
            "Make no model call: use anek.lock, else rule voices.",
            typed="--offline/--online",
            rerun=True,
        ),
    ),
    **_group(
        "wording",
        Flag("fresh", None, "Reword every line, and update anek.lock.", lasts="sitting"),
        Flag("frozen", None, "Refuse to add to anek.lock."),
    ),
    **_group(
        "scoring",
        Flag("metrics", "A,B", 'Score these on every trial; "all" for the built-in.', many=True),
        Flag("skip_judged", None, "Skip the steps that need a judge."),
        lasts="fixed",
        rerun=True,
    ),
    **_group(
        "gates",
        Flag("min_pass_rate", "PERCENT", "Of each scenario's repetitions and rows. [default: 100]"),
        Flag("min_overall_rate", "PERCENT", "Of all the trials together."),
        Flag("max_persona_gap", "POINTS", "How far a persona may fall below the baseline."),
        Flag("min_win_rate", "PERCENT", "What each later agent needs against the first."),
        Flag("fail_on_regression", None, "Fail when a later agent does worse than the first."),
        lasts="fixed",
    ),
    **_group(
        "regression",
        Flag(
            "reference", "FILE", "Pass if nothing is worse than these known results.", lasts="fixed"
        ),
        Flag("update_reference", None, "Record this run in the reference.", lasts="resumed"),
        Flag("confirm", None, "Repeat failures until they are told from noise."),
        Flag(
            "explain",
            None,
            "Then find the words that cause each failure, as `anek explain` does.",
            in_pytest="Run `anek explain` afterwards.",
        ),
    ),
    **_group(
        "project",
        Flag("config", "FILE", "In place of ./anek.config.yaml."),
        Flag("personas_dir", "DIR", "The folder of personas. [default: personas]"),
        Flag("rubrics_dir", "DIR", "The folder of rubrics. [default: rubrics]"),
        rerun=True,
    ),
    **_group(
        "sitting",
        Flag(
            "fail_fast",
            None,
            "Start no more conversations after the first failure.",
            in_pytest="Use -x.",
        ),
        Flag("results_dir", "DIR", "Where runs are saved. [default: anek-results]"),
        Flag("save", None, "Save no run.", typed="--no-save"),
        lasts="sitting",
    ),
}


def rerun_words(given: Mapping[str, Any]) -> list[str]:
    """The command-line words that repeat a run's set-up, less its agents and selection."""
    words = []
    for flag in (flag for flag in FLAGS.values() if flag.rerun and flag.name in given):
        value, (on, _, off) = given[flag.name], flag.spelling.partition("/")
        if isinstance(value, bool):
            words += [on] if value else [off] if off else []
        elif isinstance(value, dict):
            words += [word for name, text in value.items() for word in (on, f"{name}: {text}")]
        elif value:
            words += [on, ",".join(value) if isinstance(value, list) else str(value)]
    return words
