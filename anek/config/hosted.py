"""An agent of `type: model`, which anek hosts itself."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from anek.inputs.validation import AnyCase, Input, Json, TextList


class McpServer(Input):
    """A server that anek starts (`command`) or reaches over streamable HTTP (`url`)."""

    command: str | None = Field(None, description="The program that serves over stdio.")
    args: TextList = Field([], description="Its arguments.")
    env: dict[str, str] = Field({}, description="Its environment, beyond PATH, HOME and the like.")
    url: str | None = Field(None, description="The address of a streamable HTTP server.")
    headers: dict[str, str] = Field({}, description="Headers for that address.")

    @model_validator(mode="after")
    def _has_one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError('needs either "command" or "url"')
        if self.url and not self.url.lower().startswith(("http://", "https://")):
            raise ValueError('needs a "url" that starts with http:// or https://')
        if (self.args or self.env) if self.url else self.headers:
            raise ValueError('takes "args" and "env" with "command", and "headers" with "url"')
        return self


class ModelAgent(Input):
    """A model with a system prompt and tools."""

    type: Annotated[Literal["model"], AnyCase]
    model: str | None = Field(None, description="provider/model. Else `model`, else Claude.")
    system: str | None = Field(None, description="The system prompt.")
    system_file: Path | None = Field(None, description="A file that holds the system prompt.")
    max_tokens: int = Field(4096, ge=1, description="The most that one model call may write.")
    options: dict[str, Json] = Field(
        {}, description="Request fields that the model accepts, such as temperature or effort."
    )
    tools: TextList = Field(
        [], description="file.py for each @anek.tool in it, or file.py:name for one."
    )
    mcp_servers: dict[str, McpServer] = Field({}, description="MCP servers, by a name of yours.")
    max_tool_rounds: int = Field(
        10, ge=1, le=1000, description="How often one reply may go back to its tools."
    )
    require_tool_use: bool = Field(False, description="A trial with no tool call is an error.")
    require_tool_success: bool = Field(
        False, description="A trial in which every tool call failed is an error."
    )
    timeout: float | None = Field(
        None, gt=0, description="Seconds that one whole reply may take. Else `timeout`."
    )

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.system and self.system_file:
            raise ValueError('takes "system" or "system_file", not both')
        required = self.require_tool_use or self.require_tool_success
        if required and not (self.tools or self.mcp_servers):
            raise ValueError('requires tool calls, but has no "tools" or "mcp_servers"')
        return self
