"""Chat Completions and the Responses API over httpx: OpenAI, and every server that copies it."""

import json
from typing import Any
from urllib.parse import urlsplit

import httpx

from anek.llm import chat_format, responses_format
from anek.llm.failures import dropped, read_body, unreachable
from anek.llm.protocol import Request
from anek.llm.providers import BUILT_IN, variable
from anek.llm.routes import Route
from anek.llm.wire import (
    CONNECT_SECONDS,
    Dialect,
    ModelAnswer,
    Tokens,
    system_prompt,
)
from anek.net.client import new_client, warm_up
from anek.net.proxies import Proxies
from anek.net.trust import trusted_context

_ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class OpenAIWire:
    def __init__(self, route: Route, proxies: Proxies) -> None:
        self._route, self._proxies = route, proxies
        self._base = urlsplit(route.url or "")
        self._headers = httpx.Headers({"Content-Type": "application/json"})
        if route.key and route.provider is BUILT_IN["azure"]:
            self._headers["api-key"] = route.key
        elif route.key:
            self._headers["Authorization"] = f"Bearer {route.key}"
        if route.provider is BUILT_IN["openai"]:
            for header, name in _ACCOUNT_HEADERS.items():
                self._headers.update({header: value} if (value := variable(name)) else {})
        self._headers.update(route.config.headers)
        # One httpx pool spends time on the square of its size, so each call in flight has its own.
        self._idle: list[httpx.AsyncClient] = []

    async def warm_up(self) -> None:
        await warm_up()
        if self._base.scheme == "https":
            trusted_context()

    async def send(self, request: Request, dialect: Dialect) -> dict[str, Any]:
        system = system_prompt(request, dialect, enforced=self._route.provider.enforces_schema)
        form = responses_format if dialect.responses else chat_format
        body = {"model": self._route.model_id, **form.write_request(request, system, dialect)}
        content = json.dumps(body).encode()
        path = self._base.path + ("/responses" if dialect.responses else "/chat/completions")
        url = self._base._replace(path=path).geturl()
        client = self._idle.pop() if self._idle else self._new_client()
        try:
            async with client.stream("POST", url, content=content) as response:
                return await read_body(response)
        except (
            httpx.ConnectError,
            httpx.ConnectTimeout,
            httpx.ProxyError,
            httpx.InvalidURL,
        ) as error:
            raise unreachable(url, error) from None
        except (httpx.HTTPError, OSError) as error:
            raise dropped(error) from None
        finally:
            self._idle.append(client)

    def tokens(self, usage: Any) -> Tokens | None:
        return chat_format.read_tokens(usage) or responses_format.read_tokens(usage)

    def read(self, body: dict[str, Any], dialect: Dialect) -> ModelAnswer:
        read = responses_format.read_answer if dialect.responses else chat_format.read_answer
        return read(body)

    async def aclose(self) -> None:
        while self._idle:
            await self._idle.pop().aclose()

    def _new_client(self) -> httpx.AsyncClient:
        timeout = httpx.Timeout(None, connect=CONNECT_SECONDS)
        return new_client(self._proxies, headers=self._headers, timeout=timeout)
