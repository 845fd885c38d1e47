"""Turns `provider/model` into all that a call needs: an address, a key, options and a price."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from anek.config.providers import ModelConfig, Price, ProviderConfig
from anek.config.settings import Settings
from anek.errors import Refused, did_you_mean
from anek.inputs.urls import is_web_address
from anek.inputs.validation import fold_name
from anek.llm.providers import BUILT_IN, BY_URL, FAMILIES, OTHER_NAMES, Provider, variable

_AT_URL = re.compile(r"([^@\s]+?)\s*@\s*([a-z]+://\S+)", re.IGNORECASE)
_FORMS = (
    "Write provider/model, as in anthropic/claude-sonnet-5-6,\n"
    "or model@URL for any OpenAI-compatible server, as in llama3@http://localhost:8000/v1."
)


@dataclass(frozen=True)
class Route:
    provider_name: str
    """As the config spells it; for a server named by URL, that URL."""
    provider: Provider
    config: ProviderConfig = field(repr=False)
    model_id: str
    url: str | None = field(repr=False)
    key: str | None = field(repr=False)
    setting: str
    """What chose this model, for messages."""
    key_setting: str

    @property
    def spec(self) -> str:
        if self.provider is BY_URL:
            return f"{self.model_id}@{self.provider_name}"
        return f"{self.provider_name}/{self.model_id}"

    @property
    def name(self) -> str:
        """With its options, since they change the answers that are cached under this name."""
        options = ", ".join(f"{key}={json.dumps(v)}" for key, v in sorted(self.options.items()))
        return f"{self.spec} ({options})" if options else self.spec

    @property
    def options(self) -> dict[str, Any]:
        return self.config.options | self._own.options

    @property
    def price(self) -> Price | None:
        return self._own.price or self.config.price

    @cached_property
    def _own(self) -> ModelConfig:
        return self.config.models.get(self.model_id) or ModelConfig.model_construct()


def find_route(settings: Settings, spec: str, at: tuple[str, ...]) -> Route:
    """`at` is the key path of the setting that holds the spec."""
    spec = spec.strip()
    setting = f"--{at[0].replace('_', '-')}" if at[0] in settings.flags else ".".join(at)

    def refusal(message: str, hint: str) -> Refused:
        return Refused(settings.problem(at, settings.secrets.scrub(f"{setting} {message}"), hint))

    if by_url := _AT_URL.fullmatch(spec):
        model_id, url = by_url.groups()
        settings.secrets.add_url(url)
        if not is_web_address(url):
            raise refusal(f'holds "{url}", which is not an http or https URL', _FORMS)
        name, provider, config = public(url), BY_URL, ProviderConfig(base_url=url)
    else:
        typed, _, model_id = f"anthropic/{spec}".partition("/")
        if not spec.lower().startswith("claude-"):
            typed, _, model_id = spec.partition("/")
        if not typed or not model_id.strip() or model_id.startswith("/"):
            raise refusal(f'is "{spec}", which does not name a provider and a model', _FORMS)
        names = {fold_name(name): name for name in (*BUILT_IN, *settings.providers)}
        name = names.get(fold_name(typed)) or names.get(OTHER_NAMES.get(fold_name(typed), ""), "")
        if not name:
            hint = (
                f"{did_you_mean(typed, names.values())}\nOr add it under providers: in the config."
            )
            raise refusal(f'names the unknown provider "{typed}"', hint)
        config = settings.providers.get(name) or ProviderConfig()
        provider = BUILT_IN.get(fold_name(name)) or Provider(FAMILIES[config.api or "openai"])
    key, key_setting = _key(settings, name, provider, config)
    base = _base_url(fold_name(name), config.base_url or variable(provider.url_variable), provider)
    if (
        provider.api == "openai"
        and base
        and is_web_address(base)
        and urlsplit(base).path.endswith("/responses")
    ):
        base = re.sub(r"/responses(?=\?|$)", "", base, count=1)
        config = config.model_copy(update={"api": "responses"})
    return Route(name, provider, config, model_id.strip(), base, key, setting, key_setting)


def public(url: str) -> str:
    """The URL without the parts that can hold credentials."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"


def _key(
    settings: Settings, name: str, provider: Provider, config: ProviderConfig
) -> tuple[str | None, str]:
    """The key, and the setting that it came from or else should be put in."""
    in_config = f"providers.{name}.api_key"
    sources = [(config.api_key, in_config)]
    if provider is BUILT_IN["anthropic"]:
        sources.append((settings.anthropic_api_key, "anthropic_api_key"))
    sources += [(variable(source), source) for source in provider.key_variables]
    for key, source in sources:
        if key and key.strip():
            return key.strip(), source
    return None, next(iter(provider.key_variables), in_config)


def _base_url(name: str, given: str | None, provider: Provider) -> str | None:
    """Takes a bare host, a base or the full path, as people paste all three."""
    url = (given or provider.url or "").strip()
    if name == "ollama" and "://" not in url:
        url = f"http://{url}" if re.search(r":\d+", url) else f"http://{url}:11434"
    if not is_web_address(url):
        return url or None
    parts = urlsplit(url)
    path = parts.path.rstrip("/")
    if provider.api == "anthropic":
        path = path.removesuffix("/messages").removesuffix("/v1")
    elif provider.api == "openai" and path.endswith("/chat/completions"):
        path = path.removesuffix("/chat/completions")
    elif name == "azure" and path in ("", "/openai"):
        path = "/openai/v1"
    elif provider.api == "openai":
        path = path or "/v1"
    return parts._replace(path=path, fragment="").geturl()
