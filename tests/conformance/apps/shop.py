"""What the apps share: three tools, and the scripted model for those with no model client."""

import json
import os
from urllib.request import Request, urlopen

MODEL_URL = os.environ["MODEL_URL"]
PORT, SIDE_PORT = int(os.environ["PORT"]), int(os.environ["SIDE_PORT"])
PICTURE = "https://shop.example/mug.png"


def look_up_order(order_id: str) -> dict:
    """Finds an order."""
    if order_id != "A17":
        raise LookupError("no such order")
    return {"state": "delivered"}


def refund(order_id: str, amount: float, to: dict) -> str:
    """Pays an order back."""
    return "paid"


def close_account(reason: str) -> str:
    """Closes the account for good. Each app asks the user first."""
    return "account-gone"


def ask_model(messages: list, **options):
    body = json.dumps({"model": "scripted", "messages": messages, **options}).encode()
    headers = {"Content-Type": "application/json"}
    return urlopen(Request(f"{MODEL_URL}/chat/completions", body, headers))


def chat(history: list, line: str) -> str:
    """The model's answer. Both it and the line are added to the history."""
    history.append({"role": "user", "content": line})
    with ask_model(history) as response:
        text = json.load(response)["choices"][0]["message"]["content"]
    history.append({"role": "assistant", "content": text})
    return text
