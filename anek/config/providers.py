"""The entries under `providers:`."""

from anek.inputs.validation import Input


class ProviderConfig(Input):
    base_url: str | None = None
    api_key: str | None = None
