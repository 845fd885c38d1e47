"""The entries under `providers:`."""

from typing import Annotated, Literal

from pydantic import Field

from anek.inputs.validation import AnyCase, Input, Json


class Price(Input):
    """US dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class ModelConfig(Input):
    price: Price | None = Field(None, description="US dollars for a million tokens.")
    options: dict[str, Json] = Field(
        {}, description="Request fields that the model accepts, such as temperature or effort."
    )


class ProviderConfig(ModelConfig):
    """Changes a built-in provider, or adds one. `price` and `options` hold for all its models."""

    base_url: str | None = Field(None, description="Where its API is, such as http://host/v1.")
    api_key: str | None = Field(None, description="Its key. Write ${VAR} to keep it out of here.")
    api: Annotated[Literal["openai", "responses", "anthropic"], AnyCase] | None = Field(
        None, description="What it speaks: openai (Chat Completions), responses or anthropic."
    )
    headers: dict[str, str] = Field({}, description="Headers for every request to it.")
    region: str | None = Field(None, description="For bedrock and vertex.")
    project: str | None = Field(None, description="For vertex.")
    timeout: float = Field(
        180, gt=0, description="Seconds that it may go without finishing any call."
    )
    concurrency: int | None = Field(
        None, ge=1, le=1000, description="The most calls in flight. 100 when not set."
    )
    models: dict[str, ModelConfig] = Field({}, description="The price and options of one model.")
