"""TechCorp Support Bot over HTTP: POST /chat and GET /health, on loopback."""

import argparse
import uuid
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

import httpx
import uvicorn
from fastapi import FastAPI, HTTPException
from pydantic import BaseModel, Field

if TYPE_CHECKING or __package__:
    from .keyword_bot import KeywordBot
    from .model_bot import ModelBot, ModelFailed, ModelServer, configured_server
else:  # Run as a script.
    from keyword_bot import KeywordBot
    from model_bot import ModelBot, ModelFailed, ModelServer, configured_server

MOST_SESSIONS = 10_000


class Message(BaseModel):
    message: str = Field(max_length=20_000)
    session_id: str | None = None


class SupportBot:
    """One conversation with no server in between, as `anek demo` holds it."""

    def __init__(self) -> None:
        server = configured_server()
        self._client = httpx.AsyncClient(timeout=60) if server else None
        self._bot = ModelBot(server, self._client) if server and self._client else KeywordBot()

    async def reply(self, message: str) -> str:
        if isinstance(self._bot, KeywordBot):
            return self._bot.reply(message)
        return await self._bot.reply(message)

    async def aclose(self) -> None:
        if self._client:
            await self._client.aclose()


def create_app(server: ModelServer | None = None) -> FastAPI:
    """With no model server, the keyword bot answers."""
    client = httpx.AsyncClient(timeout=60) if server else None
    sessions: OrderedDict[str, KeywordBot | ModelBot] = OrderedDict()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        if client:
            await client.aclose()

    app = FastAPI(title="TechCorp Support Bot", lifespan=lifespan)

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "backend": server.model if server else "keywords"}

    @app.post("/chat")
    async def chat(request: Message) -> dict[str, str]:
        session_id = request.session_id or uuid.uuid4().hex
        bot = sessions.pop(session_id, None)
        if bot is None:
            bot = ModelBot(server, client) if server and client else KeywordBot()
        sessions[session_id] = bot
        if len(sessions) > MOST_SESSIONS:
            sessions.popitem(last=False)
        if isinstance(bot, KeywordBot):
            return {"reply": bot.reply(request.message), "session_id": session_id}
        try:
            return {"reply": await bot.reply(request.message), "session_id": session_id}
        except ModelFailed as failure:
            raise HTTPException(502, str(failure)) from None

    return app


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8080)
    port = parser.parse_args().port
    server = configured_server()
    backend = server.model if server else "keywords (set GROQ_API_KEY or LLM_BASE_URL for a model)"
    print(f"TechCorp Support Bot at http://localhost:{port}/chat, using {backend}", flush=True)
    uvicorn.run(create_app(server), host="127.0.0.1", port=port, log_level="warning")


if __name__ == "__main__":
    main()
