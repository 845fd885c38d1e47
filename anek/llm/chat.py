"""Chat Completions over httpx: OpenAI, and every server that copies it."""

import json
import ssl
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

import httpx

from anek import __version__
from anek.inputs.urls import is_loopback
from anek.llm.chat_format import count, read_message, read_usage, write_messages, write_tools
from anek.llm.failures import CallFailed, Trouble
from anek.llm.protocol import Request, Stop
from anek.llm.providers import BUILT_IN
from anek.llm.routes import Route, public
from anek.llm.wire import (
    CONNECT_SECONDS,
    MAX_ANSWER_BYTES,
    Dialect,
    Exchange,
    ModelAnswer,
    Tokens,
    system_prompt,
)


class ChatWire:
    def __init__(self, route: Route) -> None:
        self._route = route
        parts = urlsplit(route.url or "")
        self._url = httpx.URL(parts._replace(path=f"{parts.path}/chat/completions").geturl())
        self._headers = httpx.Headers(
            {"Content-Type": "application/json", "User-Agent": f"anek/{__version__}"}
        )
        if route.key and route.provider is BUILT_IN["azure"]:
            self._headers["api-key"] = route.key
        elif route.key:
            self._headers["Authorization"] = f"Bearer {route.key}"
        self._headers.update(route.config.headers)
        # Certificates take 40 ms to load, so a plain URL gets a context that trusts nothing.
        secure = parts.scheme == "https"
        self._tls = (
            httpx.create_ssl_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        )
        # One httpx pool spends time on the square of its size, so each call in flight has its own.
        self._idle = [self._new_client()]
        import_module("anyio._backends._asyncio")

    async def send(self, request: Request, dialect: Dialect) -> Exchange:
        content = json.dumps(self._write(request, dialect)).encode()
        client = self._idle.pop() if self._idle else self._new_client()
        try:
            async with client.stream("POST", self._url, content=content) as response:
                body = bytearray()
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > MAX_ANSWER_BYTES:
                        raise CallFailed(Trouble.REQUEST, "sent an answer over the limit of 10 MB")
                return Exchange(response.status_code, response.headers, bytes(body))
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            message = f"cannot be reached at {public(str(self._url))}: {_why(error)}"
            raise CallFailed(Trouble.UNREACHABLE, message) from None
        except (httpx.HTTPError, OSError) as error:
            raise CallFailed(Trouble.PASSING, f"dropped the connection: {_why(error)}") from None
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
        return httpx.AsyncClient(
            headers=self._headers,
            verify=self._tls,
            timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
            trust_env=not is_loopback(self._route.url),
        )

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


def _why(error: Exception) -> str:
    return str(error) or type(error).__name__
