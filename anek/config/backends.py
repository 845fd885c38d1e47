"""A system behind the agent, which a scenario may ask whether a thing really happened."""

from pydantic import Field, field_validator

from anek.inputs.headers import check_headers
from anek.inputs.urls import is_web_address
from anek.inputs.validation import Input, Seconds


class BackendConfig(Input):
    url: str = Field(description="The address that a step's path is added to.")
    headers: dict[str, str] = Field({}, description="Sent with each request to this backend.")
    timeout: Seconds = Field(30, description="Seconds that one answer may take.")

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: str) -> str:
        # A variable that is not set is reported when a scenario uses this backend.
        if "${" not in url and not is_web_address(url):
            raise ValueError("should look like http://host:port/path")
        return url

    @field_validator("headers")
    @classmethod
    def _check_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        check_headers(headers)
        return headers
