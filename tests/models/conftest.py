import pytest

from anek.llm import retries
from tests.support.model_server import ModelServer


@pytest.fixture(autouse=True)
def _quick_and_apart(project, monkeypatch):
    monkeypatch.setattr(retries, "FIRST_BACKOFF_SECONDS", 0.001)
    monkeypatch.delenv("ANEK_TEST_UNSET", raising=False)


@pytest.fixture
def provider(closing):
    """`provider(a, b)` gives those answers in turn, then the last again. One may be a function."""

    def start(*answers):
        def answer(call):
            given = answers[min(len(server.calls), len(answers)) - 1]
            return given(call) if callable(given) else given

        server = closing(ModelServer(answer))
        return server

    return start


@pytest.fixture(params=["openai", "anthropic"])
def on_either_api(request, provider, monkeypatch):
    """Like `provider`, and `server.chosen` is the spec that reaches it over this API."""

    def start(*answers):
        server = provider(*answers)
        server.chosen = server.spec
        if request.param == "anthropic":
            server.use_as_claude(monkeypatch)
            server.chosen = "anthropic/claude-sonnet-5-6"
        return server

    return start
