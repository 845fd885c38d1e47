"""What the Messages and Chat Completions APIs document as a bad request."""

import re

_TOOL_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_MESSAGES_FIELDS = {
    *("model", "max_tokens", "messages", "system", "metadata", "stop_sequences", "stream"),
    *("thinking", "tools", "tool_choice", "output_config", "service_tier", "cache_control"),
}
_CHAT_FIELDS = {
    *("model", "messages", "max_tokens", "max_completion_tokens", "response_format", "tools"),
    *("tool_choice", "parallel_tool_calls", "temperature", "top_p", "seed", "stop", "stream"),
    *("stream_options", "reasoning_effort", "frequency_penalty", "presence_penalty", "user", "n"),
}
_NOT_FOR_CLAUDE = {
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "maxItems", "uniqueItems", "oneOf"),
}


def check_messages(body, headers, *, cloud):
    """On Bedrock and Vertex (`cloud`) the model is in the path and the version in the body."""
    fields = _MESSAGES_FIELDS - {"model"} | {"anthropic_version"} if cloud else _MESSAGES_FIELDS
    assert body.keys() <= fields, f"Extra inputs are not permitted: {body.keys() - fields}"
    assert body["anthropic_version"] if cloud else headers["anthropic-version"] and body["model"]
    assert type(body["max_tokens"]) is int and body["max_tokens"] >= 1, "max_tokens"
    assert body["messages"][-1]["role"] == "user", "this model does not support prefill"
    assert body.get("tool_choice", {"type": "auto"})["type"] in ("auto", "none"), "tool_choice"
    assert body.get("output_config", {}).keys() <= {"effort", "format"}, "output_config"
    unanswered = set()
    for message in body["messages"]:
        assert message.keys() == {"role", "content"}, "a message has a role and content"
        assert message["role"] in ("user", "assistant"), "role"
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        assert blocks, "messages must have non-empty content"
        for block in blocks:
            assert block["type"] != "text" or block["text"].strip(), "text must be non-empty"
            assert block["type"] != "thinking" or block["signature"], "thinking needs a signature"
            assert block["type"] != "tool_use" or isinstance(block["input"], dict), "input"
            assert block["type"] != "tool_use" or _TOOL_NAME.fullmatch(block["id"]), "tool_use.id"
            assert not block.get("is_error") or block["content"], "an error needs content"
        results = {block["tool_use_id"] for block in blocks if block["type"] == "tool_result"}
        assert results == unanswered, "each tool_use needs a tool_result in the next message"
        unanswered = {block["id"] for block in blocks if block["type"] == "tool_use"}
    _check_tools([(tool["name"], tool["input_schema"]) for tool in body.get("tools", ())])
    if form := body.get("output_config", {}).get("format"):
        assert form["type"] == "json_schema", "output_config.format.type"
        fields = [
            (name in part.get("required", ()), field)
            for part in _parts(form["schema"])
            for name, field in part.get("properties", {}).items()
        ]
        unions = [f for _, f in fields if "anyOf" in f or isinstance(f.get("type"), list)]
        assert sum(not required for required, _ in fields) <= 24, "too many optional parameters"
        assert len(unions) <= 16, "too many parameters with union types"
        for part in _parts(form["schema"]):
            assert not part.keys() & _NOT_FOR_CLAUDE, f"unsupported in a schema: {part}"
            assert part.get("minItems", 0) <= 1, "minItems other than 0 or 1 is not supported"
            assert part.get("type") != "object" or part.get("additionalProperties") is False, part


def check_chat(body):
    assert body.keys() <= _CHAT_FIELDS, f"Unrecognized arguments: {body.keys() - _CHAT_FIELDS}"
    assert body["model"] and body["messages"], "model and messages are required"
    assert not {"max_tokens", "max_completion_tokens"} <= body.keys(), "one token limit only"
    assert 0 <= body.get("temperature", 1) <= 2, "temperature must be from 0 to 2"
    assert body.get("stream") or "stream_options" not in body, "stream_options needs stream"
    assert body.get("tools") != [], "tools must not be empty"
    unanswered = set()
    for message in body["messages"]:
        assert message["role"] in ("system", "user", "assistant", "tool"), "role"
        assert isinstance(message["content"], str | list) or message.get("tool_calls"), "content"
        if message["role"] == "tool":
            unanswered.remove(message["tool_call_id"])
            continue
        assert not unanswered, "each tool call needs a tool message after it"
        for call in message.get("tool_calls", ()):
            assert isinstance(call["function"]["arguments"], str), "arguments are JSON text"
            unanswered.add(call["id"])
    assert not unanswered, "each tool call needs a tool message after it"
    functions = [tool["function"] for tool in body.get("tools", ())]
    _check_tools([(function["name"], function["parameters"]) for function in functions])
    assert all("properties" in f["parameters"] for f in functions), "schema missing properties"
    form = body.get("response_format", {"type": "text"})
    if form["type"] == "json_object":
        assert "json" in str(body["messages"]).lower(), "messages must contain the word 'json'"
    elif form["type"] == "json_schema":
        assert _TOOL_NAME.fullmatch(form["json_schema"]["name"]), "json_schema.name"
        assert form["json_schema"]["schema"]["type"] == "object", "the root must be an object"
        for part in _parts(form["json_schema"]["schema"]):
            assert part.keys() & {"type", "anyOf", "$ref"}, f"schema must have a type: {part}"
            assert not part.keys() & {"allOf", "oneOf", "not", "if"}, f"not in a schema: {part}"
            if form["json_schema"].get("strict") and part.get("type") == "object":
                assert part.get("additionalProperties") is False, f"must be closed: {part}"
                assert set(part["required"]) == set(part["properties"]), f"all required: {part}"


def _check_tools(tools):
    assert len(dict(tools)) == len(tools), "tool names must be unique"
    for name, schema in tools:
        assert _TOOL_NAME.fullmatch(name), f"bad tool name {name}"
        assert schema["type"] == "object", "a tool takes an object"
        assert not schema.keys() & {"oneOf", "anyOf", "allOf"}, "no union at a tool's top level"


def _parts(schema):
    yield schema
    named = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    for part in [*named, *schema.get("anyOf", ()), *filter(None, [schema.get("items")])]:
        yield from _parts(part)
