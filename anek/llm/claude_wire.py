"""Claude through the anthropic SDK: direct, on Bedrock or on Vertex. Slow to import."""

import gc
import os
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import anthropic
import httpx2

from anek.llm.claude_format import read_answer, read_tokens, write_messages, write_tools
from anek.llm.failures import CallFailed, Trouble, dropped, read_body, unreachable
from anek.llm.protocol import ModelMessage, Request
from anek.llm.providers import BUILT_IN, variable
from anek.llm.routes import Route
from anek.llm.wire import CONNECT_SECONDS, Dialect, ModelAnswer, Tokens, system_prompt
from anek.net.client import warm_up
from anek.net.proxies import Proxies
from anek.net.sdk_client import connection_options

Client = anthropic.AsyncAnthropic | anthropic.AsyncAnthropicBedrock | anthropic.AsyncAnthropicVertex
_NEVER_CONNECTED = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
# On Bedrock, these models refuse the API version that the SDK sends.
_BEFORE_4_7 = re.compile(r"claude-(3|[a-z]+-4-([0-6](?!\d)|\d{8}))")
_GOOGLE_SCOPE = "https://www.googleapis.com/auth/cloud-platform"


class ClaudeWire:
    def __init__(self, route: Route, proxies: Proxies) -> None:
        self._route = route
        new_client = _client_maker(route)
        nowhere = httpx2.MockTransport(lambda _: httpx2.Response(200, json={}))
        self._unconnected = new_client(http_client=httpx2.AsyncClient(transport=nowhere))
        self._url = str(self._unconnected.base_url)
        http = anthropic.DefaultAsyncHttpxClient(
            follow_redirects=False,
            event_hooks={"response": [_raise_for_status]},
            **connection_options(self._url, proxies),
        )
        self._client = new_client(http_client=http)

    async def warm_up(self) -> None:
        await warm_up()
        fields = self._write(Request("", [ModelMessage("user", ".")], 1), Dialect("schema", ""))
        async with self._unconnected.messages.with_streaming_response.create(**fields):
            pass
        # Loading the SDK makes a full collection due, which must not fall in an agent's time.
        gc.collect()

    async def send(self, request: Request, dialect: Dialect) -> dict[str, Any]:
        create = self._client.messages.with_streaming_response.create
        try:
            async with create(**self._write(request, dialect)) as response:
                return await read_body(response.http_response)
        except CallFailed:
            raise
        except (anthropic.APIConnectionError, httpx2.HTTPError) as error:
            cause = error.__cause__ or error
            if isinstance(cause, CallFailed):
                raise cause from None
            if isinstance(cause, _NEVER_CONNECTED):
                raise unreachable(self._url, cause) from None
            raise dropped(cause) from None
        except Exception as error:
            # boto3 and google-auth raise their own errors when a credential cannot be renewed.
            message = f"could not be called: {type(error).__name__}: {error}"
            raise CallFailed(Trouble.PASSING, message) from None

    def tokens(self, usage: Any) -> Tokens | None:
        return read_tokens(usage)

    def read(self, body: dict[str, Any], dialect: Dialect) -> ModelAnswer:
        return read_answer(body)

    async def aclose(self) -> None:
        await self._client.close()

    def _write(self, request: Request, dialect: Dialect) -> dict[str, Any]:
        extra = dict(request.options)
        if self._route.provider.api == "bedrock" and _BEFORE_4_7.search(self._route.model_id):
            extra.setdefault("anthropic_version", "bedrock-2023-05-31")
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


async def _raise_for_status(response: httpx2.Response) -> None:
    """Comes before the SDK, which would read an error's body of any size."""
    if not response.is_success:
        await read_body(response)


def _client_maker(route: Route) -> Callable[..., Client]:
    """Makes clients that differ only in their `http_client`, and share their credentials."""
    headers: dict[str, Any] = {}
    if route.provider not in BUILT_IN.values():
        # The SDK adds these to every client, but they are meant for Anthropic.
        lines = os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines()
        headers = {line.partition(":")[0].strip(): anthropic.omit for line in lines}
    elif route.provider.api == "anthropic" and (workspace := variable("ANTHROPIC_WORKSPACE_ID")):
        headers = {"anthropic-workspace-id": workspace}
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
