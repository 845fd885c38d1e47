"""Claude through the anthropic SDK: direct, on Bedrock or on Vertex. Slow to import."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from typing import Any

import aiohttp
import anthropic
import httpx2

from anek.inputs.urls import is_loopback
from anek.llm.claude_format import read_answer, write_messages, write_tools
from anek.llm.failures import CallFailed, Trouble
from anek.llm.protocol import ModelMessage, Request
from anek.llm.providers import BUILT_IN, variable
from anek.llm.routes import Route, public
from anek.llm.wire import (
    CONNECT_SECONDS,
    Dialect,
    Exchange,
    ModelAnswer,
    system_prompt,
)

Client = anthropic.AsyncAnthropic | anthropic.AsyncAnthropicBedrock | anthropic.AsyncAnthropicVertex
_NEVER_CONNECTED = (
    aiohttp.ClientConnectorError,
    aiohttp.ClientHttpProxyError,
    aiohttp.ConnectionTimeoutError,
)
_GOOGLE_SCOPE = "https://www.googleapis.com/auth/cloud-platform"


class ClaudeWire:
    def __init__(self, route: Route) -> None:
        self._route = route
        http = anthropic.DefaultAioHttpClient(
            follow_redirects=False, trust_env=not is_loopback(route.url)
        )
        new_client = _client_maker(route)
        self._client = new_client(http_client=http)
        self._messages = self._client.messages.with_raw_response
        import_module("anyio._backends._asyncio")
        # On a thread, since this one may have a loop running.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, self._rehearse(new_client)).result()

    async def send(self, request: Request, dialect: Dialect) -> Exchange:
        try:
            response = (await self._messages.create(**self._write(request, dialect))).http_response
        except anthropic.APIStatusError as error:
            response = error.response
        except anthropic.APIConnectionError as error:
            cause = error.__cause__
            why = str(cause) or type(cause).__name__
            if cause and isinstance(cause.__cause__, _NEVER_CONNECTED):
                message = f"cannot be reached at {public(str(self._client.base_url))}: {why}"
                raise CallFailed(Trouble.UNREACHABLE, message) from None
            raise CallFailed(Trouble.PASSING, f"dropped the connection: {why}") from None
        except Exception as error:
            # boto3 and google-auth raise their own errors when a credential cannot be renewed.
            message = f"could not be called: {type(error).__name__}: {error}"
            raise CallFailed(Trouble.PASSING, message) from None
        return Exchange(response.status_code, response.headers, response.content)

    def read(self, body: dict[str, Any]) -> ModelAnswer:
        return read_answer(body)

    async def aclose(self) -> None:
        await self._client.close()

    async def _rehearse(self, new_client: Callable[..., Client]) -> None:
        """A call that goes nowhere, so that the SDK loads its code and credentials now."""
        nowhere = httpx2.MockTransport(lambda _: httpx2.Response(200, json={}))
        async with new_client(http_client=httpx2.AsyncClient(transport=nowhere)) as client:
            fields = self._write(Request("", [ModelMessage("user", ".")], 1), Dialect("schema", ""))
            await client.messages.with_raw_response.create(**fields)

    def _write(self, request: Request, dialect: Dialect) -> dict[str, Any]:
        extra = dict(request.options)
        output = dict(extra.pop("output_config", {}))
        if "effort" in extra:
            output["effort"] = extra.pop("effort")
        if request.schema and dialect.json_mode == "schema":
            schema = anthropic.transform_schema(request.schema)
            output["format"] = {"type": "json_schema", "schema": schema}
        system = system_prompt(request, dialect, enforced=self._route.provider.enforces_schema)
        return {
            "model": self._route.model_id,
            "max_tokens": request.max_tokens,
            "system": system if system.strip() else anthropic.omit,
            "messages": write_messages(request.messages),
            "tools": write_tools(request.tools) or anthropic.omit,
            "output_config": output or anthropic.omit,
            "extra_body": extra or None,
        }


def _client_maker(route: Route) -> Callable[..., Client]:
    """Makes clients that differ only in their `http_client`, and share their credentials."""
    headers: dict[str, Any] = {}
    if route.provider not in BUILT_IN.values():
        # The SDK adds these to every client, but they are meant for Anthropic.
        lines = os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines()
        headers = {line.partition(":")[0].strip(): anthropic.omit for line in lines}
    shared: dict[str, Any] = {
        "base_url": route.url,
        "default_headers": headers | route.config.headers,
        "max_retries": 0,
        "timeout": httpx2.Timeout(None, connect=CONNECT_SECONDS),
        "open_telemetry": False,
    }
    if route.provider.api == "bedrock":
        region = route.config.region
        return partial(
            anthropic.AsyncAnthropicBedrock, api_key=route.key, aws_region=region, **shared
        )
    if route.provider.api == "vertex":
        return partial(anthropic.AsyncAnthropicVertex, **_vertex_account(route), **shared)
    # Given no key at all, the SDK would send the one in the environment to whatever server it is.
    return partial(anthropic.AsyncAnthropic, api_key=route.key or "none", **shared)


def _vertex_account(route: Route) -> dict[str, Any]:
    """The SDK needs the project before it loads the credentials that name it, so they load here."""
    credentials = project = None
    if not route.key:
        import google.auth

        credentials, project = google.auth.default(scopes=[_GOOGLE_SCOPE])
    return {
        "access_token": route.key,
        "credentials": credentials,
        "project_id": route.config.project or variable("ANTHROPIC_VERTEX_PROJECT_ID") or project,
        "region": route.config.region or variable("CLOUD_ML_REGION") or "global",
    }
