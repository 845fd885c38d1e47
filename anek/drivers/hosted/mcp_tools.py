"""The tools of an MCP server, over stdio or streamable HTTP. Slow to import."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TextIO, cast

import httpx2
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CONNECTION_CLOSED, CallToolResult, EmbeddedResource, TextContent

from anek.config.hosted import McpServer
from anek.drivers.hosted.tools import Tool, ToolFailed
from anek.errors import Unmeasured, shorten
from anek.llm.wire import CONNECT_SECONDS
from anek.net.proxies import Proxies
from anek.net.sdk_client import connection_options
from anek.secrets import Secrets

# Long enough for npx or uvx to fetch the server first.
START_SECONDS = 120
_MOST_PAGES = 100

# Without a handler, the SDK's tracebacks would land in the middle of anek's output.
logging.getLogger("mcp").addHandler(logging.NullHandler())


@asynccontextmanager
async def connected(
    name: str, config: McpServer, base: Path, secrets: Secrets
) -> AsyncIterator[list[Tool]]:
    """One connection for a whole run. Raises Unmeasured if the server does not come up."""
    # The SDK loads this on the first result that it checks, which would be a timed call.
    import_module("jsonschema")
    with TemporaryFile("a+", encoding="utf-8", errors="replace") as log:
        link = _Link(name, config, base, secrets, cast(TextIO, log))
        # In a task of its own, or the SDK's task groups would cancel the run when the server dies.
        holder = asyncio.create_task(link.hold())
        try:
            either: list[asyncio.Future[Any]] = [holder, link.tools]
            await asyncio.wait(either, timeout=START_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            if not link.tools.done():
                why = link.trouble or f"no answer in {START_SECONDS} s"
                raise link.fault(f"did not start: {why}", stops_run=True)
            yield link.tools.result()
        finally:
            link.released.set()
            if not link.tools.done():
                holder.cancel()
            await asyncio.wait([holder])


class _Link:
    def __init__(
        self, name: str, config: McpServer, base: Path, secrets: Secrets, log: TextIO
    ) -> None:
        self._name, self._config, self._log = name, config, log
        self._base, self._secrets = base, secrets
        self._refusal = ""
        self.tools: asyncio.Future[list[Tool]] = asyncio.get_running_loop().create_future()
        self.released = asyncio.Event()
        self.trouble = ""

    async def hold(self) -> None:
        try:
            async with AsyncExitStack() as stack:
                client = await stack.enter_async_context(Client(await self._transport(stack)))
                self.tools.set_result(await self._list(client))
                await self.released.wait()
        except Exception as error:
            self.trouble = self._refusal or _innermost(error)

    def fault(self, what: str, *, stops_run: bool) -> Unmeasured:
        self._log.seek(0)
        scrub = self._secrets.scrub
        lines = scrub(self._log.read()).strip().splitlines()
        printed = f". It last printed: {shorten(lines[-1], 300)}" if lines else ""
        message = f'the MCP server "{self._name}" {shorten(scrub(what), 300)}{printed}'
        return Unmeasured("setup", message, stops_run=stops_run)

    async def _transport(self, stack: AsyncExitStack) -> Any:
        config = self._config
        if not config.url:
            program = StdioServerParameters(
                command=config.command or "",
                args=config.args,
                env=config.env,
                cwd=self._base,
            )
            return stdio_client(program, errlog=self._log)
        http = httpx2.AsyncClient(
            headers=config.headers,
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None),
            event_hooks={"response": [self._note_status]},
            **connection_options(config.url, Proxies(self._secrets)),
        )
        await stack.enter_async_context(http)
        return streamable_http_client(config.url, http_client=http, keep_open_on_network_error=True)

    async def _note_status(self, response: httpx2.Response) -> None:
        """The SDK's errors leave the status out, and a 401 is the likeliest mistake."""
        if response.request.method == "POST":
            self._refusal = f"it answered {response.status_code}" if response.is_error else ""

    async def _list(self, client: Client) -> list[Tool]:
        tools, cursor = [], None
        for _ in range(_MOST_PAGES):
            page = await client.list_tools(cursor=cursor)
            for listed in page.tools:
                run = partial(self._call, client, listed.name)
                origin = f'the MCP server "{self._name}"'
                tools.append(
                    Tool(listed.name, listed.description or "", listed.input_schema, run, origin)
                )
            if not (cursor := page.next_cursor):
                return tools
        raise ValueError(f"its list of tools goes on past {_MOST_PAGES} pages")

    async def _call(self, client: Client, name: str, arguments: dict[str, Any]) -> Any:
        try:
            result = await client.call_tool(name, arguments)
        except Exception as error:
            if self.trouble or (isinstance(error, MCPError) and error.code == CONNECTION_CLOSED):
                # A process that died stays dead, but a server at a URL may come back.
                why = self.trouble or _innermost(error)
                raise self.fault(f"was lost: {why}", stops_run=not self._config.url) from None
            raise ToolFailed(_innermost(error)) from None
        if result.is_error:
            raise ToolFailed(_text_of(result) or "the tool failed")
        return _text_of(result) or result.structured_content or ""


def _text_of(result: CallToolResult) -> str:
    parts = []
    for block in result.content:
        if isinstance(block, TextContent):
            parts.append(block.text)
        elif isinstance(block, EmbeddedResource):
            parts.append(getattr(block.resource, "text", f"[{block.resource.uri}]"))
        else:
            parts.append(f"[{getattr(block, 'uri', block.type)}]")
    return "\n".join(parts)


def _innermost(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__
