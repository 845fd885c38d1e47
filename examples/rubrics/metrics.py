"""Metrics in Python. Name this file under `plugins:` in anek.config.yaml."""

import anek


@anek.metric(scope="turn")
def brevity(context: anek.Context) -> tuple[float, str]:
    """1 up to 60 words, falling to 0 at 180."""
    words = len(context.reply.split())
    return max(0, min(1, (180 - words) / 120)), f"{words} words"


@anek.metric(labels=["handled", "handed_over"])
def outcome(context: anek.Context) -> str:
    handed_over = any("human agent" in turn.reply.lower() for turn in context.turns)
    return "handed_over" if handed_over else "handled"
