"""Chat Completions over httpx: OpenAI, and every server that copies it."""

import json
from typing import Any
from urllib.parse import urlsplit

import httpx

from anek.llm.chat_format import count, read_message, read_usage, write_messages, write_tools
from anek.llm.failures import dropped, read_body, unreachable
from anek.llm.protocol import Request, Stop
from anek.llm.providers import BUILT_IN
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


class OpenAIWire:
    def __init__(self, route: Route, proxies: Proxies) -> None:
        self._route, self._proxies = route, proxies
        parts = urlsplit(route.url or "")
        self._url = httpx.URL(parts._replace(path=f"{parts.path}/chat/completions").geturl())
        self._headers = httpx.Headers({"Content-Type": "application/json"})
        if route.key and route.provider is BUILT_IN["azure"]:
            self._headers["api-key"] = route.key
        elif route.key:
            self._headers["Authorization"] = f"Bearer {route.key}"
        self._headers.update(route.config.headers)
        # One httpx pool spends time on the square of its size, so each call in flight has its own.
        self._idle: list[httpx.AsyncClient] = []

    async def warm_up(self) -> None:
        await warm_up()
        if self._url.scheme == "https":
            trusted_context()

    async def send(self, request: Request, dialect: Dialect) -> dict[str, Any]:
        content = json.dumps(self._write(request, dialect)).encode()
        client = self._idle.pop() if self._idle else self._new_client()
        try:
            async with client.stream("POST", self._url, content=content) as response:
                return await read_body(response)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise unreachable(str(self._url), error) from None
        except (httpx.HTTPError, OSError) as error:
            raise dropped(error) from None
        finally:
            self._idle.append(client)

    def read(self, body: dict[str, Any]) -> ModelAnswer:
        choices = body.get("choices")
        if not (isinstance(choices, list) and choices and isinstance(choices[0], dict)):
            raise ValueError("it holds no choices")
        reason = choices[0].get("finish_reason")
        filtered = reason == "content_filter"
        message = read_message(choices[0].get("message") or ({} if filtered else None))
        stop: Stop = "tools" if message.tool_requests else "end"
        if filtered or message.native.get("refusal"):
            stop = "refusal"
        elif reason == "length":
            stop = "cut_off"
        elif reason == "error":
            raise ValueError("it ended in an error")
        if not (usage := read_usage(body.get("usage"))):
            return ModelAnswer(message, stop, None)
        cached = count(body["usage"].get("prompt_tokens_details"), "cached_tokens")
        return ModelAnswer(message, stop, Tokens(usage.input_tokens, usage.output_tokens, cached))

    async def aclose(self) -> None:
        while self._idle:
            await self._idle.pop().aclose()

    def _new_client(self) -> httpx.AsyncClient:
        timeout = httpx.Timeout(None, connect=CONNECT_SECONDS)
        return new_client(self._proxies, headers=self._headers, timeout=timeout)

    def _write(self, request: Request, dialect: Dialect) -> dict[str, Any]:
        system = system_prompt(request, dialect, enforced=self._route.provider.enforces_schema)
        body = {"model": self._route.model_id, "messages": write_messages(system, request.messages)}
        if request.tools:
            body["tools"] = write_tools(request.tools)
        form: dict[str, Any] = {}
        if request.schema and dialect.json_mode == "schema":
            schema = {"name": "answer", "strict": True, "schema": request.schema}
            form["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif request.schema and dialect.json_mode == "object":
            form["response_format"] = {"type": "json_object"}
        return {**request.options, **body, **form, dialect.token_field: request.max_tokens}
