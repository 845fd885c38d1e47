"""Answers that a stand-in model gives to the voice and to the simulated user."""

import json


def _fields(call):
    return (call.schema or {}).get("properties", {})


def task_of(call):
    """The data that the voice or the simulated user sent."""
    return json.JSONDecoder().raw_decode(call.prompt)[0]


def is_voice_call(call):
    return "line_1" in _fields(call)


def lines_of(call):
    return [line["text"] for line in task_of(call)["lines"].values()]


def reword(call, change=lambda line: f"um, {line}"):
    return {key: change(line["text"]) for key, line in task_of(call)["lines"].items()}


def is_user_call(call):
    return set(_fields(call)) == {"message", "status"}


def user_move(text, ending=None):
    """An ending on the first move of a goal is ignored: the agent has not answered yet."""
    return {"message": text or "", "status": ending or "continue"}
