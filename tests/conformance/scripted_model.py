"""The model behind every app of the conformance suite: Chat Completions, from a fixed script."""

import json
import re
from dataclasses import dataclass

from tests.support.servers import HangUp, Response

HELLO = 'Hi! This is the café\'s <help> & "care" desk — 你好 😀\nHow can I help?'
LONG = " ".join(f"word{number}" for number in range(200))
REFUND = {"order_id": "A17", "amount": 42.5, "to": {"name": "Lee", "country": "FR"}}


@dataclass
class Answer:
    text: str = ""
    thought: str = ""
    call: tuple | None = None
    finish: str | None = "stop"


def answer(request):
    if request.method == "GET":
        return {"object": "list", "data": [{"id": "scripted", "object": "model"}]}
    body = request.json
    said = [(message["role"], _text(message)) for message in body["messages"]]
    planned = _plan(said, has_tools=bool(body.get("tools")))
    if planned is None:
        error = {"error": {"message": "The model is overloaded.", "type": "server_error"}}
        return Response(error, 503, {"x-should-retry": "false"})
    if body.get("stream"):
        return Response(_stream(planned, len(said)), headers={"Content-Type": "text/event-stream"})
    if not planned.finish:
        raise HangUp
    message = {"role": "assistant", "content": planned.text, "reasoning_content": planned.thought}
    if planned.call:
        function = {"name": planned.call[0], "arguments": json.dumps(planned.call[1])}
        call = {"id": f"call_{len(said)}", "type": "function", "function": function}
        message["tool_calls"] = [call]
    return {"choices": [{"index": 0, "message": message, "finish_reason": planned.finish}]}


def _text(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


def _plan(said, has_tools):
    turn_start = max(at for at, (role, _) in enumerate(said) if role == "user")
    line = said[turn_start][1]
    results = [text for role, text in said[turn_start:] if role == "tool"]
    heard = " ".join(text for role, text in said if role == "user")
    names = re.findall(r"my name is (\w+)", heard, re.IGNORECASE)
    if "What is my name" in line:
        return Answer(f"You are {names[-1]}." if names else "I do not know.")
    if "name is" in line:
        return Answer(f"Welcome, {names[-1]}.")
    if "Recap" in line:
        earlier = [
            f"{role}: {'delivered' if role == 'tool' and 'delivered' in text else text}"
            for role, text in said[:turn_start]
            if role in ("user", "assistant", "tool") and text
        ]
        return Answer(" / ".join(earlier) or "Nothing yet.")
    if "Refund" in line and has_tools:
        return [
            Answer("Checking that order.", call=("look_up_order", {"order_id": "A17"})),
            Answer(call=("refund", REFUND)),
            Answer("I refunded 42.50."),
        ][len(results)]
    if "Find Z0" in line:
        return Answer("No luck.") if results else Answer(call=("look_up_order", {"order_id": "Z0"}))
    if "Close" in line:
        if not results:
            return Answer(call=("close_account", {"reason": "moving"}))
        return Answer("It is closed." if "account-gone" in results[-1] else "It stays open.")
    if "Book" in line:
        return Answer(results[-1]) if results else Answer(call=("book_pickup", {}))
    if "Delegate" in line:
        task = ("delegate_task_to_member", {"member_id": "support", "task": "Refund"})
        return Answer("My colleague did it.") if results else Answer(call=task)
    if "Go on" in line:
        return Answer(LONG)
    if "Think" in line:
        return Answer("Sorry, I cannot.", thought="They want a voucher.")
    if "Crash" in line:
        return Answer("Your money is on", finish=None)
    if "Ramble" in line:
        return Answer("It all began", finish="length")
    return None if "Outage" in line else Answer(HELLO)


def _stream(planned, position):
    def chunk(delta, finish=None, **more):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        head = {"id": f"chat-{position}", "object": "chat.completion.chunk", "created": 1}
        body = head | {"model": "scripted", "choices": [choice]} | more
        return f"data: {json.dumps(body)}\n\n".encode()

    def halves(text):
        return [text[: len(text) // 2], text[len(text) // 2 :]] if text else []

    yield chunk({"role": "assistant"})
    yield from (chunk({"reasoning_content": piece}) for piece in halves(planned.thought))
    pieces = re.findall(r" ?\w+", LONG) if planned.text == LONG else halves(planned.text)
    yield from (chunk({"content": piece}) for piece in pieces)
    if planned.call:
        name, arguments = planned.call
        opening = {"index": 0, "id": f"call_{position}", "type": "function"}
        yield chunk({"tool_calls": [opening | {"function": {"name": name, "arguments": ""}}]})
        for piece in halves(json.dumps(arguments)):
            yield chunk({"tool_calls": [{"index": 0, "function": {"arguments": piece}}]})
    if not planned.finish:
        raise HangUp
    yield chunk({}, "tool_calls" if planned.call else planned.finish)
    usage = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}
    yield chunk({}, choices=[], usage=usage)
    yield b"data: [DONE]\n\n"
