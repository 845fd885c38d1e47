"""Reads Bot Framework's attachments: files, its own cards, and Adaptive Cards."""

from typing import Any

from anek.drivers.json_values import listed
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.stream_reader import link
from anek.drivers.templates import as_text
from anek.records import CardPart, ChoicePart

_SHOWN = {
    *("title", "subtitle", "text", "label", "placeholder", "altText", "alt", "key", "value"),
    *("price", "quantity", "tax", "vat", "total"),
}
_ELEMENTS = {
    *("AdaptiveCard", "TextBlock", "RichTextBlock", "Image", "ImageSet", "Media", "FactSet"),
    *("Container", "ColumnSet", "Column", "ActionSet", "Table", "TableRow", "TableCell"),
}
_ACTIONS = {"buttons", "actions", "tap", "selectAction", "inlineAction"}
_OPENS_A_LINK = ("openUrl", "signin", "call", "downloadFile", "showImage", "playAudio", "playVideo")


def read_attachment(attachment: Any, reply: ReplyBuilder) -> None:
    match attachment:
        case {"contentType": str(kind), "content": dict(card)} if "vnd.microsoft.card." in kind:
            _read_card(card, reply)
        case {"contentUrl": str(url)}:
            reply.add(link(url, attachment.get("name"), attachment.get("contentType")))
        case _:
            reply.unread(attachment, "an attachment", "text")


def _read_card(card: dict[str, Any], reply: ReplyBuilder) -> None:
    """Cards nest their elements freely, but all name what they show by the same few keys."""
    lines: list[str] = []
    actions: list[Any] = []
    urls: list[str] = []

    def visit(element: Any) -> None:
        match element:
            case {"isVisible": False}:
                reply.unread(element, "a hidden element of a card", "text")
            case {"type": str(kind)} if kind not in _ELEMENTS and not kind.startswith("Input."):
                reply.unread(element, f"a card's {kind}", "text")
            case {"type": "RichTextBlock", "inlines": list(runs)}:
                texts = (run.get("text") if isinstance(run, dict) else run for run in runs)
                lines.append("".join(map(as_text, texts)))
            case {"type": "Input.ChoiceSet", "choices": list(choices)}:
                lines.extend(as_text(element[key]) for key in ("label",) if key in element)
                actions.extend(_pick(choice, element.get("id")) for choice in choices)
            case {"title": str(name), "value": str(value)} | {
                "key": str(name),
                "value": str(value),
            } if len(element) == 2:
                lines.append(f"{name.rstrip(': ')}: {value}")
            case list():
                for item in element:
                    visit(item)
            case dict():
                for key, value in element.items():
                    if key in _ACTIONS:
                        actions.extend(listed(value))
                    elif key == "url" and isinstance(value, str):
                        urls.append(value)
                    elif key in _SHOWN and isinstance(value, str | int | float):
                        lines.append(as_text(value))
                    else:
                        visit(value)

    visit(card)
    if any(lines):
        reply.add(CardPart(text="\n".join(filter(None, lines))))
    for url in urls:
        reply.add(link(url))
    for action in actions:
        read_action(action, reply)


def _pick(choice: Any, input_id: Any) -> Any:
    """An option of a list, as the action of choosing it and submitting the card."""
    match choice:
        case {"title": title, "value": value}:
            return {"type": "Action.Submit", "title": title, "data": {as_text(input_id): value}}
    return choice


def read_action(action: Any, reply: ReplyBuilder) -> None:
    """A choice's payload is the fields of the activity that Web Chat sends for it."""
    fields = action if isinstance(action, dict) else {}
    value = fields.get("value", fields.get("data"))
    title = as_text(fields.get("title") or fields.get("displayText") or fields.get("text") or value)
    match fields.get("type"):
        case "Action.OpenUrl":
            reply.add(link(as_text(fields.get("url")), title))
        case kind if kind in _OPENS_A_LINK:
            reply.add(link(as_text(value), title))
        case "messageBack":
            sent = {"text": fields.get("text"), "value": value}
            reply.add(ChoicePart(text=title, payload=sent))
        case "imBack" | "postBack" | "Action.Submit":
            sent = {"text": value} if isinstance(value, str) else {"value": value}
            reply.add(ChoicePart(text=title, payload=sent if value is not None else None))
        case _:
            reply.unread(action, "an action of a card", "text")
