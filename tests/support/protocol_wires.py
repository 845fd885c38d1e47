"""Writes the pieces of a reply in each known protocol, in any of the shapes that its spec allows.

Each writer takes the pieces, the line and a random source. An "odd" piece is shown by the app in a
way of its own, and a "draft" is streamed and then taken back.
"""

import json
from xml.sax.saxutils import escape

from tests.support.markers import chunked

STALE = "An old zebra."


def ag_ui(pieces, line, rng):
    has_snapshot = rng.random() < 0.4 or any(piece.kind == "draft" for piece in pieces)
    thread = [{"id": "old", "role": "assistant", "content": STALE}]
    thread += [{"id": "asked", "role": "user", "content": line}]
    yield {"type": "RUN_STARTED", "threadId": "t", "runId": "r", "input": {"messages": thread[:]}}
    for number, piece in enumerate(pieces):
        own = {"messageId": f"m{number}"}
        is_streamed = not has_snapshot or piece.kind == "draft" or rng.random() < 0.5
        if piece.kind in ("text", "draft"):
            message = {"id": f"m{number}", "role": "assistant", "content": piece.text}
            thread += [message] if piece.kind == "text" else []
            kind = rng.choice(["TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_CHUNK"])
            for delta in chunked(piece.text, rng) if is_streamed else ():
                yield {"type": kind, "delta": delta, **own}
        elif piece.kind == "thought":
            kind = rng.choice(["REASONING_MESSAGE_CONTENT", "THINKING_TEXT_MESSAGE_CONTENT"])
            yield from ({"type": kind, "delta": one, **own} for one in chunked(piece.text, rng))
        elif piece.kind == "call":
            function = {"name": piece.text, "arguments": piece.arguments_text}
            calls = [{"id": piece.id, "type": "function", "function": function}]
            thread.append({"id": f"m{number}", "role": "assistant", "toolCalls": calls})
            start, more = rng.choice([("START", "ARGS"), ("CHUNK", "CHUNK")])
            if is_streamed:
                of = {"toolCallId": piece.id}
                yield {"type": f"TOOL_CALL_{start}", "toolCallName": piece.text, **of}
                for delta in chunked(piece.arguments_text, rng):
                    yield {"type": f"TOOL_CALL_{more}", "delta": delta, **of}
        else:
            name, value = _app_data(piece, rng)
            yield rng.choice(
                [
                    {"type": "CUSTOM", "name": name, "value": value},
                    {"type": "ACTIVITY_SNAPSHOT", "activityType": name, "content": value, **own},
                ]
            )
        yield {"type": "STATE_SNAPSHOT", "snapshot": {"messages": thread[:]}}
    yield from [{"type": "MESSAGES_SNAPSHOT", "messages": thread}] if has_snapshot else []
    yield {"type": "RUN_FINISHED", "threadId": "t", "runId": "r"}


def _app_data(piece, rng):
    return rng.choice(
        {
            "choice": [
                ("suggestions", [piece.text]),
                ("menu", {"buttons": [{"title": piece.text}]}),
            ],
            "odd": [("status", {"status": piece.text}), ("weather", {"days": [[piece.text]]})],
        }[piece.kind]
    )


def vercel(pieces, line, rng):
    yield from [{"type": "start", "messageMetadata": {"asked": line}}, {"type": "start-step"}]
    for piece in pieces:
        if piece.kind in ("text", "thought"):
            kind = "text" if piece.kind == "text" else "reasoning"
            yield {"type": f"{kind}-start", "id": "0"}
            for delta in chunked(piece.text, rng):
                yield {"type": f"{kind}-delta", "id": "0", "delta": delta}
            yield {"type": f"{kind}-end", "id": "0"}
        elif piece.kind == "call":
            call = {"toolCallId": piece.id, "toolName": piece.text, "dynamic": rng.random() < 0.3}
            ending = rng.choice([None, "tool-input-available", "tool-input-error"])
            if not ending or rng.random() < 0.5:
                yield {"type": "tool-input-start", **call}
                for delta in chunked(piece.arguments_text, rng):
                    yield {
                        "type": "tool-input-delta",
                        "toolCallId": piece.id,
                        "inputTextDelta": delta,
                    }
            yield from [{"type": ending, "input": piece.arguments, **call}] if ending else []
        else:
            name, value = _app_data(piece, rng)
            yield {"type": f"data-{name}", "data": value, "transient": rng.random() < 0.5}
    yield from [{"type": "finish-step"}, {"type": "finish"}, "[DONE]"]


def adk(pieces, line, rng):
    def event(part, **more):
        return {"author": "bot", "content": {"role": "model", "parts": [part]}, **more}

    for piece in pieces:
        if piece.kind == "call":
            call = {"name": piece.text, "id": piece.id}
            yield event({"functionCall": call | {"args": piece.arguments}, "thoughtSignature": "x"})
            yield event({"functionResponse": call | {"response": {"result": "ok"}}})
        elif piece.kind == "odd":
            yield event({"hologram": {"caption": piece.text}})
        else:
            mark = {"thought": True} if piece.kind == "thought" else {}
            if piece.kind == "draft" or rng.random() < 0.7:
                for delta in chunked(piece.text, rng):
                    yield event({"text": delta, **mark}, partial=True)
            final = "Sorry." if piece.kind == "draft" else piece.text
            yield event({"text": final, **mark}, finishReason="STOP")
    yield {"author": "bot", "actions": {"stateDelta": {"asked": line}}}


def langgraph(pieces, line, rng):
    stale = {"name": "zebra", "args": {}, "id": "c0"}
    thread = [{"type": "ai", "id": "old", "content": STALE, "tool_calls": [stale]}]
    thread += [{"type": "human", "id": "asked", "content": line}]
    yield "metadata", {"run_id": "r"}
    yield "values", {"messages": thread[:]}
    for number, piece in enumerate(pieces):
        message = {"type": "ai", "id": f"m{number}", "content": ""}
        if piece.kind in ("choice", "odd"):
            name, value = _app_data(piece, rng)
            yield "custom", {name: value}
            continue
        if piece.kind == "call":
            message["tool_calls"] = [{"name": piece.text, "args": piece.arguments, "id": piece.id}]
        elif piece.kind == "thought":
            message |= rng.choice(
                [
                    {"content": [{"type": "thinking", "thinking": piece.text}]},
                    {"content": [{"type": "reasoning", "reasoning": piece.text}]},
                    {"additional_kwargs": {"reasoning_content": piece.text}},
                ]
            )
        else:
            message["content"] = rng.choice([piece.text, [{"type": "text", "text": piece.text}]])
            for delta in chunked(piece.text, rng):
                yield "messages", [message | {"type": "AIMessageChunk", "content": delta}, {}]
        if piece.kind == "draft" or (piece.kind == "call" and rng.random() < 0.5):
            yield "updates|helper:1", {"model": {"notes": [message]}}
        else:
            thread.append(message)
            yield "updates", {"node": {"messages": rng.choice([message, [message], thread[:]])}}
    yield "updates", {"last": None}
    yield "values", {"messages": thread}


def responses(pieces, line, rng):
    output = []
    yield {"type": "response.created", "response": {"instructions": STALE, "output": []}}
    for number, piece in enumerate(pieces):
        item, kind = {"id": f"i{number}"}, None
        if piece.kind == "call":
            kind_of_call = rng.choice(["mcp_call", "function_call"])
            item |= {"type": kind_of_call, "name": piece.text, "arguments": piece.arguments_text}
        elif piece.kind == "thought":
            kind = "reasoning_summary_text"
            item |= {"type": "reasoning", "summary": [{"type": "summary_text", "text": piece.text}]}
        elif piece.kind == "odd":
            item |= {"type": "banner", "blurb": piece.text}
        else:
            kind, key = rng.choice([("output_text", "text"), ("refusal", "refusal")])
            item |= {"type": "message", "content": [{"type": kind, key: piece.text}]}
        output.append(item)
        for delta in chunked(piece.text, rng) if kind and rng.random() < 0.7 else ():
            yield {"type": f"response.{kind}.delta", "item_id": item["id"], "delta": delta}
        yield from [{"type": "response.output_item.done", "item": item}][: rng.randint(0, 1)]
    yield {"type": "response.completed", "response": {"status": "completed", "output": output}}


def agno(pieces, line, rng):
    team = rng.choice(["", "Team"])
    own, member = {"run_id": "r"}, {"run_id": "member", "parent_run_id": "r"}
    yield {"event": f"{team}RunStarted", **own}
    for piece in pieces:
        if piece.kind == "call":
            tool = {"tool_call_id": piece.id, "tool_name": piece.text, "tool_args": piece.arguments}
            kind = rng.choice(["ToolCallStarted", "ToolCallCompleted"])
            yield {"event": kind, "tool": tool, **rng.choice([own, member])}
        elif piece.kind == "choice":
            yield {"event": f"{team}FollowupsCompleted", "followups": [piece.text], **own}
        elif piece.kind == "odd":
            yield {"event": rng.choice(["CustomEvent", "Banner"]), "blurb": piece.text, **own}
        else:
            key = "reasoning_content" if piece.kind == "thought" else "content"
            for delta in chunked(piece.text, rng):
                run = member if piece.kind == "draft" else own
                yield {"event": f"{team}RunContent", key: delta, **run}
    glued = "".join(piece.text for piece in pieces if piece.kind == "text")
    yield {"event": f"{team}RunCompleted", "content": glued, "session_state": {"x": STALE}, **own}


def rasa(pieces, line, rng):
    for piece in pieces:
        text = piece.text
        shapes = {
            "text": [{"text": text}, {"custom": {"text": text}}],
            "choice": [
                {"text": "Pick.", "buttons": [{"title": text, "payload": "/go"}]},
                {"custom": {"quick_replies": [{"title": text}]}},
            ],
            "card": [{"attachment": {"payload": {"elements": [{"title": "A", "subtitle": text}]}}}],
            "odd": [{"custom": {"chart": {"series": [text]}}}],
        }
        yield {"recipient_id": "u"} | rng.choice(shapes[piece.kind])


def gradio(pieces, line, rng):
    def output(kind, value):
        return {"msg": kind, "success": True, "output": {"data": [value, None]}}

    shown = []
    yield output("process_generating", [])
    for piece in pieces:
        text = piece.text
        if piece.kind == "draft":
            first, *rest = chunked(text, rng)
            yield output("process_generating", [["add", [len(shown)], first]])
            yield from (
                output("process_generating", [["append", [len(shown)], one]]) for one in rest
            )
            yield output("process_generating", [["delete", [len(shown)], None]])
            continue
        shapes = {
            "text": [text, {"content": text}, {"content": [{"type": "text", "text": text}]}],
            "thought": [{"content": text, "metadata": {"title": "Thinking"}}],
            "choice": [{"content": "Pick.", "options": [{"label": text, "value": "1"}]}],
            "odd": [{"content": {"component": "html", "value": text}}],
        }
        shown.append(rng.choice(shapes[piece.kind]))
        yield output("process_generating", [["add", [len(shown) - 1], shown[-1]]])
    yield output("process_completed", shown)


def direct_line(pieces, line, rng):
    def card(kind, **content):
        return {
            "attachments": [
                {"contentType": f"application/vnd.microsoft.card.{kind}", "content": content}
            ]
        }

    yield {"type": "message", "id": "welcome", "text": STALE}
    yield {"type": "message", "id": "own", "text": line}
    for piece in pieces:
        text = piece.text
        column = {"type": "Column", "items": [{"type": "TextBlock", "text": text}]}
        submit = {"type": "Action.Submit", "title": text}
        shapes = {
            "text": [{"text": text, "channelData": {"feedbackLoop": {"type": "default"}}}],
            "choice": [
                {
                    "suggestedActions": {
                        "actions": [{"type": "imBack", "title": text, "value": "1"}]
                    }
                },
                card("hero", buttons=[{"type": "messageBack", "title": text}]),
                card("adaptive", body=[{"type": "ActionSet", "actions": [submit]}]),
                card(
                    "adaptive",
                    body=[{"type": "Input.ChoiceSet", "choices": [{"title": text, "value": "1"}]}],
                ),
            ],
            "card": [
                card("thumbnail", subtitle=text),
                card("receipt", facts=[{"key": "Note", "value": text}]),
                card("adaptive", body=[{"type": "ColumnSet", "columns": [column]}]),
                card("adaptive", body=[{"type": "RichTextBlock", "inlines": chunked(text, rng)}]),
            ],
            "odd": [
                card("adaptive", actions=[{"type": "Action.ShowCard", "card": {"body": [column]}}]),
                card("adaptive", body=[{"type": "CodeBlock", "codeSnippet": text}]),
                {"attachments": [{"contentType": "text/x-banner", "content": {"blurb": text}}]},
                {"type": "messageUpdate", "text": text},
                {"type": "event", "name": "banner", "value": {"blurb": text}},
            ],
        }
        yield {"type": "message", "replyToId": "own"} | rng.choice(shapes[piece.kind])
    yield {"type": "event", "name": "turn.complete", "replyToId": "own"}


def twilio(pieces, line, rng):
    for piece in pieces:
        text = rng.choice([escape(piece.text), f"<![CDATA[{piece.text}]]>"])
        shapes = {
            "text": [f"<Message>{text}</Message>", f"<Message>\n <Body>{text}</Body>\n</Message>"],
            "odd": [f"<Say>{text}</Say>", f'<Message to="+9991">{text}</Message>'],
        }
        yield rng.choice(shapes[piece.kind])


def as_sse(events):
    """Each event is its data, or its name and its data."""
    text = ""
    for event in events:
        name, data = event if isinstance(event, tuple) else ("message", event)
        data = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
        text += f"event: {name}\ndata: {data}\n\n"
    return text.encode()
