"""Finds out whether Ollama cut a prompt to fit its context, which it does without a word."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from anek.llm.protocol import Request

_PADDING = " ." * 20
_MOST_CHARACTERS_PER_TOKEN = 5


async def was_cut_short(
    request: Request, tokens_read: int, count_tokens: Callable[[Request], Awaitable[int]]
) -> bool:
    """Where the count is suspect, pads the prompt: one that is cut short does not grow."""
    if not tokens_read or not _is_suspect(request, tokens_read):
        return False
    first, *rest = request.messages
    messages = [replace(first, text=first.text + _PADDING), *rest]
    return await count_tokens(replace(request, messages=messages, max_tokens=1)) <= tokens_read


def _is_suspect(request: Request, tokens_read: int) -> bool:
    """Ollama keeps a context's worth of tokens, or half of that, or drops whole messages."""
    # Context lengths are round numbers.
    is_round = tokens_read > 500 and any((tokens_read + 1) % step <= 4 for step in (100, 256))
    characters = len(request.system) + sum(len(message.text) for message in request.messages)
    is_sparse = characters > _MOST_CHARACTERS_PER_TOKEN * tokens_read
    return is_round or is_sparse or (bool(request.schema) and len(request.messages) > 1)
