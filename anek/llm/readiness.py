"""What keeps a model from being called, found out before anything is sent."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

from anek.config.settings import Settings
from anek.errors import Problem, Refused
from anek.inputs.urls import is_web_address
from anek.llm.providers import BUILT_IN, BY_URL, FAMILIES, TOKEN_LIMITS
from anek.llm.routes import Route

_SET_BY_ANEK = {"model", "messages", "input", "system", "tools", "stream", "n"}
_OBJECTS = ("output_config", "reasoning", "text")
_GONE_FROM_CLAUDE = {"temperature", "top_p", "top_k", "seed"}


def obstacle(settings: Settings, route: Route, role: str) -> Problem | None:
    """The first thing that stands in the way."""
    at = ("providers", route.provider_name)
    try:
        settings.require(*at)
        if route.key_setting == "anthropic_api_key":
            settings.require("anthropic_api_key")
    except Refused as refusal:
        return refusal.problems[0]
    subject = f"the {role} model {route.spec}"
    found = _lacks_address(route) or _lacks_key(route) or _lacks_package(route)
    found = found or unfit_options(route, route.options)
    if not found:
        return None
    message = f"{subject} {found[0]}"
    if route.provider_name in settings.providers:
        return settings.problem(at, message, found[1])
    return Problem(message, found[1])


def unfit_options(route: Route, options: Mapping[str, Any]) -> tuple[str, str] | None:
    """What is wrong, to follow the model's name, and a hint."""
    if own := sorted(_SET_BY_ANEK & options.keys()):
        return f'cannot take the option "{own[0]}"', "anek sets it itself. Remove it."
    is_claude = route.provider.api != "openai" and route.provider in BUILT_IN.values()
    if is_claude and (gone := sorted(_GONE_FROM_CLAUDE & options.keys())):
        hint = "Claude has no sampling options. Remove it; effort and thinking are accepted."
        return f'does not accept the option "{gone[0]}"', hint
    for name in TOKEN_LIMITS:
        if type(limit := options.get(name, 1)) is not int or limit < 1:
            return f'cannot take that "{name}"', "It should be a whole number above 0."
    for name in _OBJECTS:
        if not isinstance(options.get(name, {}), dict):
            return f'cannot take that "{name}"', f"It should be a mapping, as in {name}: {{...}}."
    return None


def unknown_price(route: Route, role: str) -> Problem:
    message = f"--max-cost cannot be kept: the price of the {role} model {route.spec} is unknown"
    how = f"Set providers.{route.provider_name}.price"
    if route.provider is BY_URL:
        how = "Name its server under providers: with a price"
    hint = f"{how} in the config, as {{input: 0.5, output: 2}} (US dollars for a million tokens)."
    return Problem(message, hint)


def _lacks_address(route: Route) -> tuple[str, str] | None:
    places = [route.provider.url_variable, f"providers.{route.provider_name}.base_url"]
    hint = f"Set {' or '.join(filter(None, places))} to a URL that starts with http:// or https://."
    if route.config.api and FAMILIES[route.config.api] != route.provider.api:
        return "has an api of its own", 'Remove "api", or give the provider another name.'
    if route.url:
        return None if is_web_address(route.url) else ("has an address that is not a URL", hint)
    return None if route.provider.api in ("bedrock", "vertex") else ("has no address", hint)


def _lacks_key(route: Route) -> tuple[str, str] | None:
    sent = [route.key or "", *route.config.headers, *route.config.headers.values()]
    if not all(text.isascii() and text.isprintable() for text in sent):
        hint = f"Copy it again into {route.key_setting}, without line breaks or curly quotes."
        return "has a key or header with a character that HTTP cannot carry", hint
    if route.key or not route.provider.needs_key:
        return None
    if {"authorization", "api-key", "x-api-key"} & set(map(str.lower, route.config.headers)):
        return None
    in_config = f"providers.{route.provider_name}.api_key"
    if route.provider.api == "anthropic":
        in_config = "anthropic_api_key"
    return "has no key", f"Set {route.key_setting}, or {in_config} in anek.config.yaml."


def _lacks_package(route: Route) -> tuple[str, str] | None:
    """The cloud packages find and sign with credentials, so a ready key needs neither."""
    module = {"bedrock": "boto3", "vertex": "google.auth"}.get(route.provider.api)
    if not module or route.key or (find_spec(module.partition(".")[0]) and find_spec(module)):
        return None
    return "needs an extra", f'Install it: pip install "anthropic[{route.provider.api}]"'
