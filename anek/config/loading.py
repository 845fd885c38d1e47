"""Builds the settings from the config file, the environment and the flags."""

import os
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from anek.config.settings import Config, Settings
from anek.errors import Problem, Refused, did_you_mean
from anek.inputs.headers import merge_headers
from anek.inputs.validation import describe, fold_name, validate
from anek.inputs.variables import expand_variables
from anek.inputs.yaml_file import Document, KeyPath, read_yaml
from anek.secrets import Secrets

CONFIG_NAMES = ("anek.config.yaml", "anek.config.yml")
# Naming a model asks for it to be called, whatever the file or a saved run says of offline.
MODEL_FLAGS = {"model", "voice_model", "judge_model"}
_PATH_KEYS = ("personas_dir", "rubrics_dir", "results_dir", "lock_file", "reference")
# A run may not need these, so an unset variable in one is refused only by Settings.require.
_ON_DEMAND = {"anthropic_api_key", "agents", "providers", "default_agent_endpoint", "headers"}


def load_settings(config: str | Path | None = None, **flags: Any) -> Settings:
    """Flags beat the file. A flag that is None was not given."""
    flags = {name: value for name, value in flags.items() if value is not None}
    file = Path(config) if config else next(filter(Path.exists, map(Path, CONFIG_NAMES)), None)
    base = file.parent if file else Path()
    secrets = Secrets()
    unset: dict[KeyPath, Problem] = {}
    document = None
    values: dict[str, Any] = {}
    if file:
        document = read_yaml(file, quotable=False)
        document.data = _expand(document.data, (), document, secrets, unset)
        needed = {at: unset[at] for at in unset if not at or at[0] not in _ON_DEMAND}
        if problems := [problem for at, problem in needed.items() if not at or at[0] not in flags]:
            raise Refused(*problems)
        if isinstance(document.data, dict):
            unneeded = {at[0] for at in needed}
            document.data = {k: v for k, v in document.data.items() if fold_name(k) not in unneeded}
        written = validate(Config, document)
        values = {name: getattr(written, name) for name in written.model_fields_set}
        values |= {key: base / path for key in _PATH_KEYS if (path := getattr(written, key))}
        _gather_secrets(document.data, secrets)
    _gather_secrets(flags, secrets)

    if "model" in flags:
        values = {k: v for k, v in values.items() if k not in ("voice_model", "judge_model")}
    if flags.keys() & MODEL_FLAGS:
        values.pop("offline", None)
    settings = _overlay(Settings.model_construct(**values), flags)
    settings._base, settings._secrets, settings._document = base, secrets, document
    settings._flags = flags | ({"config": str(config)} if config else {})
    settings._unset = {
        at: problem for at, problem in unset.items() if at[0] not in flags or at[0] == "headers"
    }
    if settings.offline_without_key and "offline" not in values | flags:
        settings.offline = not _has_a_model(settings)
    return settings


def _has_a_model(settings: Settings) -> bool:
    is_named = any(getattr(settings, name) for name in MODEL_FLAGS)
    keys = [os.environ.get(name, "") for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")]
    # An unset ${VAR} stays in the config as it was written.
    keys += [key] if (key := settings.anthropic_api_key) and "${" not in key else []
    return is_named or "anthropic" in settings.providers or any(map(str.strip, keys))


def _overlay(settings: Settings, flags: dict[str, Any]) -> Settings:
    try:
        given = Settings.model_validate(flags)
    except ValidationError as invalid:
        problems = []
        for error in invalid.errors():
            name = str(error["loc"][0])
            if error["type"] == "extra_forbidden":
                hint = did_you_mean(name, Settings.model_fields)
                problems.append(Problem(f'unknown setting "{name}"', hint))
            else:
                problems.append(Problem(f"--{name.replace('_', '-')} {describe(error)}"))
        raise Refused(*problems) from None
    changes = {name: getattr(given, name) for name in given.model_fields_set}
    headers = merge_headers(settings.headers, given.headers)
    return settings.model_copy(update=changes | {"headers": headers})


def _expand(
    value: Any, at: KeyPath, document: Document, secrets: Secrets, unset: dict[KeyPath, Problem]
) -> Any:
    if isinstance(value, dict):
        return {k: _expand(v, (*at, k), document, secrets, unset) for k, v in value.items()}
    if isinstance(value, list):
        return [_expand(v, (*at, i), document, secrets, unset) for i, v in enumerate(value)]
    if not isinstance(value, str) or "${" not in value:
        return value

    def note(problem: Problem) -> None:
        unset[*map(fold_name, at[:1]), *at[1:]] = document.problem(
            at, problem.message, problem.hint
        )

    return expand_variables(value, secrets, note)


def _gather_secrets(value: Any, secrets: Secrets, key: str = "") -> None:
    if isinstance(value, dict):
        if key == "headers":
            secrets.add_headers({k: v for k, v in value.items() if isinstance(v, str)})
            return
        for name, item in value.items():
            _gather_secrets(item, secrets, key if name == "value" else fold_name(name))
    elif isinstance(value, list | tuple):
        for item in value:
            _gather_secrets(item, secrets, key)
    elif isinstance(value, str | int):
        text = str(value)
        secrets.add_url(text if "://" in text else "")
        secrets.add_field(key, text)
