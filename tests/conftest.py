import os
import re
from urllib.parse import urlsplit

import pytest
from hypothesis import settings

from tests.support.project import Project
from tests.support.servers import Bot, Server, hold_port

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

_OUTSIDE = re.compile(
    r"(ANTHROPIC|OPENAI|AZURE|GROQ|GEMINI|GOOGLE|OLLAMA|LLM|AWS|CLOUD_ML|ANEK_MODEL)_.*"
    r"|.*_PROXY|FORCE_COLOR",
    re.IGNORECASE,
)


@pytest.fixture(autouse=True)
def _no_real_providers(monkeypatch):
    for name in list(filter(_OUTSIDE.fullmatch, os.environ)):
        monkeypatch.delenv(name)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    return Project(tmp_path)


@pytest.fixture
def closing():
    """`closing(server)` returns the server, and closes it when the test ends."""
    servers = []
    yield lambda server: servers.append(server) or server
    for server in servers:
        server.close()


@pytest.fixture
def serve(closing):
    return lambda handler, **options: closing(Server(handler, **options))


@pytest.fixture
def bot(closing):
    return lambda reply: closing(Bot(reply))


@pytest.fixture
def take_down(closing):
    """`take_down(server)` closes it, and its port refuses connections until the test ends."""

    def take(server):
        server.close()
        closing(hold_port(urlsplit(server.url).port))

    return take
