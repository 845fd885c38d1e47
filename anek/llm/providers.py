"""The providers that anek knows by name, and where each finds its address and key."""

import os
from dataclasses import dataclass
from typing import Literal

Api = Literal["openai", "anthropic", "bedrock", "vertex"]

# The names that the APIs give to the limit on an answer's length.
TOKEN_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
DEFAULT_MODELS = {
    "voice": "anthropic/claude-haiku-5-5",
    "judge": "anthropic/claude-sonnet-5-6",
    "agent": "anthropic/claude-sonnet-5-6",
}


@dataclass(frozen=True)
class Provider:
    api: Api
    url: str | None = None
    url_variable: str | None = None
    key_variables: tuple[str, ...] = ()
    needs_key: bool = False
    price_list: str | None = None
    """Its id in genai-prices."""
    enforces_schema: bool = False
    """It holds the model to a schema or says that it cannot, so the prompt need not repeat it."""
    token_field: str = "max_tokens"
    has_responses: bool = False
    """It serves the Responses API, without which its current models take no tools."""


BUILT_IN = {
    "anthropic": Provider(
        "anthropic",
        url="https://api.anthropic.com",
        url_variable="ANTHROPIC_BASE_URL",
        key_variables=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        needs_key=True,
        price_list="anthropic",
        enforces_schema=True,
    ),
    "bedrock": Provider(
        "bedrock",
        url_variable="ANTHROPIC_BEDROCK_BASE_URL",
        key_variables=("AWS_BEARER_TOKEN_BEDROCK",),
        price_list="aws",
        enforces_schema=True,
    ),
    "vertex": Provider(
        "vertex",
        url_variable="ANTHROPIC_VERTEX_BASE_URL",
        price_list="google",
        enforces_schema=True,
    ),
    "openai": Provider(
        "openai",
        url="https://api.openai.com/v1",
        url_variable="OPENAI_BASE_URL",
        key_variables=("OPENAI_API_KEY",),
        needs_key=True,
        price_list="openai",
        enforces_schema=True,
        token_field="max_completion_tokens",
        has_responses=True,
    ),
    "azure": Provider(
        "openai",
        url_variable="AZURE_OPENAI_ENDPOINT",
        key_variables=("AZURE_OPENAI_API_KEY",),
        needs_key=True,
        price_list="azure",
        enforces_schema=True,
        token_field="max_completion_tokens",
        has_responses=True,
    ),
    "google": Provider(
        "openai",
        url="https://generativelanguage.googleapis.com/v1beta/openai",
        key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        needs_key=True,
        price_list="google",
    ),
    "groq": Provider(
        "openai",
        url="https://api.groq.com/openai/v1",
        key_variables=("GROQ_API_KEY",),
        needs_key=True,
        price_list="groq",
        token_field="max_completion_tokens",
    ),
    "ollama": Provider("openai", url="http://127.0.0.1:11434", url_variable="OLLAMA_HOST"),
}
# The wire that serves each `api` of the config.
FAMILIES: dict[str, Api] = {"openai": "openai", "responses": "openai", "anthropic": "anthropic"}
OTHER_NAMES = {"claude": "anthropic", "gemini": "google", "aws": "bedrock", "vertex_ai": "vertex"}
# A server named in the flag alone has a variable of its own, and so gets no other provider's key.
BY_URL = Provider("openai", key_variables=("ANEK_MODEL_API_KEY",))


def variable(name: str | None) -> str | None:
    """An environment variable. One that is blank is not set."""
    return os.environ.get(name, "").strip() or None if name else None
