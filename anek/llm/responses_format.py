"""OpenAI's Responses API on the wire. No response is stored, so each request holds the history."""

from collections.abc import Iterator, Mapping
from typing import Any

from anek.llm.chat_format import count, read_arguments, write_arguments, write_tools
from anek.llm.protocol import ModelMessage, Request, Stop, ToolRequest
from anek.llm.wire import Dialect, ModelAnswer, Tokens
from anek.records import Part, ThoughtPart, UnreadPart

# Options that only Chat Completions has.
CHAT_ONLY = {
    *("seed", "stop", "frequency_penalty", "presence_penalty", "logit_bias", "logprobs"),
    *("audio", "modalities", "prediction", "web_search_options"),
}
_LEAST_OUTPUT_TOKENS = 16


def write_request(request: Request, system: str, dialect: Dialect) -> dict[str, Any]:
    # Not as `instructions`, since JSON mode wants the word "JSON" in the input itself.
    items = [{"role": "system", "content": system}] if system else []
    items += [item for message in request.messages for item in _items(message)]
    body = {"store": False, **_options(request.options), "input": items}
    body["max_output_tokens"] = max(request.max_tokens, _LEAST_OUTPUT_TOKENS)
    if request.tools:
        # Strict is the default here, and would make every optional argument required.
        functions = (tool["function"] for tool in write_tools(request.tools))
        body["tools"] = [{"type": "function", **each, "strict": False} for each in functions]
    if request.schema and dialect.json_mode != "prompt":
        form: dict[str, Any] = {"type": "json_object"}
        if dialect.json_mode == "schema":
            form = {"type": "json_schema", "name": "answer", "strict": True}
            form["schema"] = request.schema
        body["text"] = {**body.get("text", {}), "format": form}
    return body


def read_answer(body: dict[str, Any]) -> ModelAnswer:
    output, status = body.get("output"), body.get("status") or "completed"
    if not isinstance(output, list) or not all(isinstance(item, dict) for item in output):
        raise ValueError("it holds no output")
    if status not in ("completed", "incomplete"):
        raise ValueError(f"its status is {status}")
    texts: list[str] = []
    requests: list[ToolRequest] = []
    others: list[Part] = []
    declined = False
    for item in output:
        kind = item.get("type")
        if kind == "function_call" and isinstance(item.get("name"), str):
            arguments = read_arguments(item.get("arguments"))
            requests.append(ToolRequest(str(item.get("call_id")), item["name"], arguments))
        elif kind == "reasoning":
            blocks = _blocks(item.get("summary")) + _blocks(item.get("content"))
            others += [ThoughtPart(text=str(one["text"])) for one in blocks if one.get("text")]
        elif kind == "message" and _blocks(item.get("content")):
            said = ""
            for block in _blocks(item["content"]):
                declined |= block.get("type") == "refusal"
                if isinstance(text := block.get("text", block.get("refusal")), str):
                    said += text
                else:
                    others.append(UnreadPart(data=block, may_hold="text", where="output.content"))
            texts.append(said)
        elif kind != "message" or item.get("content"):
            others.append(UnreadPart(data=item, where="output"))
    stop: Stop = "refusal" if declined else "tools" if requests else "end"
    if status == "incomplete":
        stop = "filtered" if "content_filter" in str(body.get("incomplete_details")) else "cut_off"
    message = ModelMessage("assistant", "\n".join(texts), requests, native=output)
    return ModelAnswer(message, stop, others)


def read_tokens(usage: Any) -> Tokens | None:
    if not isinstance(usage, dict) or not isinstance(usage.get("input_tokens"), int):
        return None
    details = usage.get("input_tokens_details")
    cache = count(details, "cached_tokens"), count(details, "cache_write_tokens")
    return Tokens(count(usage, "input_tokens"), count(usage, "output_tokens"), *cache)


def _options(given: Mapping[str, Any]) -> dict[str, Any]:
    """Options may be written as Chat Completions names them."""
    options = dict(given)
    if (effort := options.pop("reasoning_effort", None)) is not None:
        options["reasoning"] = {**options.get("reasoning", {}), "effort": effort}
    if (verbosity := options.pop("verbosity", None)) is not None:
        options["text"] = {**options.get("text", {}), "verbosity": verbosity}
    if isinstance(form := options.pop("response_format", None), dict):
        form = {"type": form.get("type"), **form.get("json_schema", {})}
        options["text"] = {**options.get("text", {}), "format": form}
    if isinstance(choice := options.get("tool_choice"), dict) and "function" in choice:
        options["tool_choice"] = {"type": "function", **choice["function"]}
    return options


def _items(message: ModelMessage) -> Iterator[dict[str, Any]]:
    if message.role == "tool":
        yield {"type": "function_call_output", "call_id": message.answers, "output": message.text}
    elif isinstance(message.native, list) and all(map(_stands_alone, message.native)):
        yield from message.native
    else:
        if message.text or not message.tool_requests:
            items = message.native if isinstance(message.native, list) else []
            phases = [{"phase": item["phase"]} for item in items if item.get("phase")] or [{}]
            yield {"role": message.role, "content": message.text, **phases[-1]}
        for request in message.tool_requests:
            call = {"name": request.name, "arguments": write_arguments(request.arguments)}
            yield {"type": "function_call", "call_id": request.id, **call}


def _stands_alone(item: dict[str, Any]) -> bool:
    """Reasoning with nothing but an id refers to a stored response, and would be refused."""
    return item.get("type") != "reasoning" or any(map(item.get, ("encrypted_content", "content")))


def _blocks(content: Any) -> list[dict[str, Any]]:
    listed = content if isinstance(content, list) else []
    return [block if isinstance(block, dict) else {"text": block} for block in listed]
