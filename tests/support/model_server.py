"""A stand-in model provider that refuses what the documented APIs refuse."""

import json
import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from tests.support.model_rules import check_chat, check_messages
from tests.support.servers import Request, Response, Server
from tests.support.voices import is_meaning_call, meaning_verdicts

CLAUDE_KEY = "sk-ant-loopback-0123456789"
_CLOUD_PATH = re.compile(r"/model/(.+)/invoke|.*/publishers/anthropic/models/(.+):rawPredict")
_ERROR_TYPES = {
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
    500: "api_error",
    529: "overloaded_error",
}


@dataclass
class Call:
    api: str
    """Which wire it came over: anthropic or openai."""
    model: str
    system: str
    messages: list
    """{"role", "content"} with the content as text. A tool's result has the role "tool"."""
    schema: dict | None
    tools: list
    """The names of the tools on offer."""
    body: dict
    request: Request

    @property
    def prompt(self):
        return next(message["content"] for message in self.messages if message["role"] == "user")


@dataclass
class Says:
    """An answer with more to it than text. `tools` holds (name, arguments) pairs."""

    text: str = ""
    tools: list = field(default_factory=list)
    stop: str = "end"
    """Or "cut_off", or "refusal"."""
    thinking: str | None = None
    tokens: tuple = (100, 20)


def failure(status, message="no", headers=None, **more):
    """An error in the shape that both APIs use."""
    kind = _ERROR_TYPES.get(status, "invalid_request_error")
    body = {"type": "error", "error": {"type": kind, "message": message, **more}}
    return Response(body, status, headers or {})


class ModelServer(Server):
    """`answer(call)` returns a dict (sent as JSON text), text, a Says or a Response.

    The meaning check goes to `check` in its place, and is listed in `checks` and not in `calls`.
    """

    def __init__(self, answer):
        super().__init__(self._handle)
        self._answer = answer
        self.check = meaning_verdicts
        self.calls = []
        self.checks = []
        self.rejected = []
        self.spec = f"stand-in@{self.url}/v1"
        self.flags = ["--model", self.spec]

    def use_as_claude(self, monkeypatch):
        monkeypatch.setenv("ANTHROPIC_BASE_URL", self.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", CLAUDE_KEY)

    def _handle(self, request):
        path = urlsplit(request.path).path
        cloud = _CLOUD_PATH.fullmatch(path)
        chat = path.endswith("/chat/completions")
        if request.method != "POST" or not (chat or cloud or path.endswith("/v1/messages")):
            return failure(404, "Not found")
        if not chat and not (request.headers["Authorization"] or request.headers["X-Api-Key"]):
            return failure(401, "no credentials")
        body = request.json
        try:
            check_chat(body) if chat else check_messages(body, request.headers, cloud=bool(cloud))
        except (AssertionError, KeyError, TypeError) as error:
            self.rejected.append(repr(error))
            return failure(400, repr(error))
        model = unquote(cloud[1] or cloud[2]) if cloud else body["model"]
        call = (_chat_call if chat else _messages_call)(model, body, request)
        is_check = is_meaning_call(call)
        (self.checks if is_check else self.calls).append(call)
        answer = (self.check if is_check else self._answer)(call)
        if isinstance(answer, Response):
            return answer
        if not isinstance(answer, Says):
            answer = Says(answer if isinstance(answer, str) else json.dumps(answer))
        return (_chat_body if chat else _messages_body)(call, answer)


def _text(content):
    if isinstance(content, list):
        return "".join(block["text"] for block in content if block["type"] == "text")
    return content or ""


def _chat_call(model, body, request):
    said = [{"role": m["role"], "content": _text(m.get("content"))} for m in body["messages"]]
    system = said.pop(0)["content"] if said[0]["role"] == "system" else ""
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    tools = [tool["function"]["name"] for tool in body.get("tools", ())]
    return Call("openai", model, system, said, schema, tools, body, request)


def _messages_call(model, body, request):
    said = []
    for message in body["messages"]:
        blocks = message["content"] if isinstance(message["content"], list) else []
        results = [block for block in blocks if block["type"] == "tool_result"]
        said += [{"role": "tool", "content": _text(block.get("content"))} for block in results]
        if not results:
            said.append({"role": message["role"], "content": _text(message["content"])})
    schema = body.get("output_config", {}).get("format", {}).get("schema")
    tools = [tool["name"] for tool in body.get("tools", ())]
    return Call("anthropic", model, _text(body.get("system")), said, schema, tools, body, request)


def _chat_body(call, says):
    message = {"role": "assistant", "content": says.text or None}
    if says.thinking is not None:
        message["reasoning_content"] = says.thinking
    if says.stop == "refusal":
        message = {"role": "assistant", "content": None, "refusal": says.text or "I can't."}
    for number, (name, arguments) in enumerate(says.tools):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        message.setdefault("tool_calls", []).append(
            {
                "id": f"call_{len(call.messages)}_{number}",
                "type": "function",
                "function": {"name": name, "arguments": text},
            }
        )
    reason = "length" if says.stop == "cut_off" else "tool_calls" if says.tools else "stop"
    sent, made = says.tokens
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "model": call.model,
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": sent, "completion_tokens": made, "total_tokens": sent + made},
    }


def _messages_body(call, says):
    content = []
    if says.thinking is not None:
        content.append({"type": "thinking", "thinking": says.thinking, "signature": "signed"})
    if says.text:
        content.append({"type": "text", "text": says.text})
    for number, (name, arguments) in enumerate(says.tools):
        use = f"toolu_{len(call.messages)}_{number}"
        content.append({"type": "tool_use", "id": use, "name": name, "input": arguments})
    ended = "tool_use" if says.tools else "end_turn"
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": call.model,
        "content": content,
        "stop_reason": {"cut_off": "max_tokens", "refusal": "refusal"}.get(says.stop, ended),
        "stop_sequence": None,
        "usage": {"input_tokens": says.tokens[0], "output_tokens": says.tokens[1]},
    }
