"""The testbed with a model behind it, on any OpenAI-compatible server."""

import os
from dataclasses import dataclass, field

import httpx

GROQ_URL = "https://api.groq.com/openai/v1"
GROQ_MODEL = "openai/gpt-oss-20b"
# A reasoning model thinks within this limit too, and with little room it writes no answer.
MOST_TOKENS = 2000

SYSTEM_PROMPT = """\
You are the TechCorp Support Bot. Answer in two or three friendly sentences.
You handle password resets, account questions and billing. Politely decline everything else by
saying that you can't help with that.

- Password reset: ask for the email address, then say that you sent a reset link to it, valid for
  30 minutes. Never ask for a password.
- Refunds: any charge from the last 30 days. Ask for the order number, then confirm the refund for
  that order. It arrives within 5 business days.
- Plans: Starter is $9 a month and Pro is $29 a month. Cancelling is free.
- Invoices, cards and cancelling are under Settings > Billing. Name, username and email address are
  under Settings > Profile. Two-factor authentication is under Settings > Security.
"""


@dataclass(frozen=True)
class ModelServer:
    base_url: str
    model: str
    api_key: str | None = field(repr=False)


def configured_server() -> ModelServer | None:
    env = os.environ.get
    if base_url := env("LLM_BASE_URL"):
        # The Groq key is for Groq alone.
        key = env("LLM_API_KEY") or (
            env("GROQ_API_KEY") if base_url.rstrip("/") == GROQ_URL else None
        )
        return ModelServer(base_url.rstrip("/"), env("LLM_MODEL") or GROQ_MODEL, key)
    if key := env("GROQ_API_KEY"):
        return ModelServer(GROQ_URL, env("LLM_MODEL") or GROQ_MODEL, key)
    return None


class ModelFailed(Exception):
    pass


class ModelBot:
    """One conversation."""

    def __init__(self, server: ModelServer, client: httpx.AsyncClient) -> None:
        self._server = server
        self._client = client
        self._messages = [{"role": "system", "content": SYSTEM_PROMPT}]

    async def reply(self, message: str) -> str:
        server = self._server
        messages = [*self._messages, {"role": "user", "content": message}]
        try:
            response = await self._client.post(
                f"{server.base_url}/chat/completions",
                headers={"Authorization": f"Bearer {server.api_key}"} if server.api_key else {},
                json={"model": server.model, "messages": messages, "max_tokens": MOST_TOKENS},
            )
            if response.is_error:
                raise ModelFailed(f"the model server answered {response.status_code}")
            answer: str = response.json()["choices"][0]["message"]["content"]
        except (httpx.HTTPError, ValueError, LookupError, TypeError) as error:
            raise ModelFailed(f"the model server gave no answer: {type(error).__name__}") from None
        self._messages = [*messages, {"role": "assistant", "content": answer}]
        return answer
