"""A stand-in for OpenAI, whose current models take tools only on the Responses API."""

import json

from tests.support.model_server import Call, ModelServer, Says, failure
from tests.support.servers import Response

NO_TOOLS_HERE = failure(
    400,
    "Function tools with reasoning_effort are not supported for gpt-6-luna in "
    "/v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to "
    "'none'.",
    param="reasoning_effort",
)
_FIELDS = {
    *("model", "input", "instructions", "max_output_tokens", "tools", "tool_choice", "store"),
    *("text", "reasoning", "temperature", "top_p", "include", "parallel_tool_calls"),
}


class ResponsesServer(ModelServer):
    """Answers as a ModelServer does, on both of OpenAI's APIs."""

    def _handle(self, request):
        if not request.path.endswith("/responses"):
            return NO_TOOLS_HERE if request.json.get("tools") else super()._handle(request)
        try:
            _check(request.json)
        except (AssertionError, KeyError) as error:
            self.rejected.append(repr(error))
            return failure(400, repr(error))
        self.calls.append(call := _call(request))
        answer = self._answer(call)
        if isinstance(answer, Response):
            return answer
        if not isinstance(answer, Says):
            answer = Says(answer if isinstance(answer, str) else json.dumps(answer))
        return response_body(answer, len(call.body["input"]))


def _check(body):
    assert body.keys() <= _FIELDS, f"Unknown parameter: {body.keys() - _FIELDS}"
    assert body["max_output_tokens"] >= 16, "max_output_tokens is below the minimum"
    for tool in body.get("tools", ()):
        assert tool["type"] == "function" and tool["name"] and tool["strict"] is False, "tools"
    unanswered, reasoned = set(), set()
    for item in body["input"]:
        kind = item.get("type", "message")
        if kind == "reasoning":
            assert item["encrypted_content"], "items are not persisted when store is false"
            reasoned.add(item["id"].removeprefix("rs_"))
        elif kind == "function_call":
            assert isinstance(item["arguments"], str), "arguments are JSON text"
            assert "id" not in item or item["id"].split("_")[1] in reasoned, "no reasoning item"
            unanswered.add(item["call_id"])
        elif kind == "function_call_output":
            unanswered.remove(item["call_id"])
        else:
            assert item["role"] in ("system", "user", "assistant"), "role"
    assert not unanswered, "No tool output found for function call"
    if body.get("text", {}).get("format", {}).get("type") == "json_object":
        assert "json" in str(body["input"]).lower(), "input must contain the word 'json'"


def _call(request):
    body, said = request.json, []
    for item in body["input"]:
        if "output" in item:
            said.append({"role": "tool", "content": item["output"]})
        elif "role" in item:
            said.append({"role": item["role"], "content": str(item["content"])})
    system = said.pop(0)["content"] if said[0]["role"] == "system" else ""
    schema = body.get("text", {}).get("format", {}).get("schema")
    tools = [tool["name"] for tool in body.get("tools", ())]
    return Call("responses", body["model"], system, said, schema, tools, body, request)


def message_item(*blocks, id="msg_1"):
    item = {"type": "message", "id": id, "role": "assistant", "status": "completed"}
    return item | {"content": list(blocks)}


def output_text(text):
    return {"type": "output_text", "text": text, "annotations": []}


def response_body(says, number=0):
    summary = [{"type": "summary_text", "text": says.thinking}] if says.thinking else []
    output = [
        {"type": "reasoning", "id": f"rs_{number}", "summary": summary, "encrypted_content": "gAA"}
    ]
    if says.stop == "refusal":
        output.append(message_item({"type": "refusal", "refusal": says.text or "I can't."}))
    elif says.text:
        output.append(message_item(output_text(says.text), id=f"msg_{number}"))
    for index, (name, arguments) in enumerate(says.tools):
        ids = {"id": f"fc_{number}_{index}", "call_id": f"call_{number}_{index}"}
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        output.append({"type": "function_call", **ids, "name": name, "arguments": text})
    sent, made = says.tokens
    is_cut = says.stop == "cut_off"
    return {
        "id": f"resp_{number}",
        "object": "response",
        "status": "incomplete" if is_cut else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if is_cut else None,
        "error": None,
        "output": output,
        "usage": {
            "input_tokens": sent,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": made,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": sent + made,
        },
    }
