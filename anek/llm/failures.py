"""Reads a provider's response, and sorts its errors by what to do next."""

import json
import re
from collections.abc import Mapping
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from anek.inputs.text import MEGABYTE
from anek.llm.routes import public
from anek.net.retry_after import retry_after

if TYPE_CHECKING:
    import httpx
    import httpx2

_MOST_BYTES = 10 * MEGABYTE
_QUOTING = ("failed_generation", "flagged_input")
# The codes with which the Responses API fails inside a 200.
_STATUSES = {"rate_limit_exceeded": 429, "data_residency_mismatch": 400}

_BAD_KEY = re.compile(
    r"api[ _]key[ _](not valid|invalid|expired)|(invalid|valid) api[ _]key|anthropic-workspace-id",
    re.I,
)
_NO_CREDIT = re.compile(
    r"insufficient_quota|spend_limit|credit balance|specified .{0,20}usage limits"
    r"|billing_(hard_limit|not_active)|budget_exceeded",
    re.I,
)
_FLAGGED = re.compile(
    r"moderation|flagged|guardrail|content.(filter|policy|management)|request blocked"
    r"|invalid_prompt|usage polic|(bio|cyber)_policy|policy_violation",
    re.I,
)
_TOO_LONG = re.compile(
    r"too (long|large)|context.(length|window|size)|tokens\W{0,3} (must be less|exceed)", re.I
)
_WANTS_RESPONSES = re.compile(
    r"(use|only|instead).{0,40}(v1/responses|responses (api|endpoint))", re.I
)
_NO_MODEL = re.compile(
    r"model_not_found|decommissioned|DeploymentNotFound|(unknown|invalid|no such) model"
    r"|model identifier is invalid|model\b.{0,80}\b(not found|does not exist)",
    re.I,
)
_FORMAT = re.compile(
    r"response.?format|json.?(schema|object|mode)|(output_config|text)\.format", re.I
)
_SCHEMA = re.compile(r"schema|grammar|structured.output|json_validate_failed|output_config:", re.I)
_TOKEN_FIELD = re.compile(
    r"(unsupported|unrecognized|unknown|extra|unexpected).{0,80}max_(completion_)?tokens"
    r"|max_(completion_)?tokens.{0,60}(not supported|unsupported|not permitted)",
    re.I,
)


class Trouble(Enum):
    RATE = auto()
    BUSY = auto()
    PASSING = auto()
    """It may well work next time."""
    UNREACHABLE = auto()
    TIMEOUT = auto()
    FORMAT = auto()
    """The server will not take the schema."""
    TOKEN_FIELD = auto()
    WANTS_RESPONSES = auto()
    """The model takes this request only on the Responses API."""
    CONTENT = auto()
    """This one prompt or answer is too long, or was flagged."""
    REQUEST = auto()
    """The request was refused for a reason that may hold for all."""
    KEY = auto()
    MODEL = auto()
    CREDIT = auto()
    ADDRESS = auto()
    GIVEN_UP = auto()


class CallFailed(Exception):
    """The message follows the model's name. It is neither scrubbed nor shortened yet."""

    def __init__(
        self, cause: Trouble, message: str, wait: float | None = None, usage: Any = None
    ) -> None:
        super().__init__(message)
        self.cause = cause
        self.wait = wait
        self.usage = usage
        """What the body says that the failed call used."""


def unreachable(url: str, error: BaseException) -> CallFailed:
    why = str(error) or type(error).__name__
    return CallFailed(Trouble.UNREACHABLE, f"cannot be reached at {public(url)}: {why}")


def dropped(error: BaseException) -> CallFailed:
    why = str(error) or type(error).__name__
    return CallFailed(Trouble.PASSING, f"dropped the connection: {why}")


async def read_body(response: "httpx.Response | httpx2.Response") -> dict[str, Any]:
    """The JSON of a good response. Raises CallFailed for any other."""
    content = bytearray()
    async for chunk in response.aiter_bytes():
        content += chunk
        if len(content) > _MOST_BYTES:
            raise CallFailed(Trouble.CONTENT, "sent an answer over the limit of 10 MB")
    return _body_of(response.status_code, response.headers, content.decode(errors="replace"))


def _body_of(status: int, headers: Mapping[str, str], text: str) -> dict[str, Any]:
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        body = None
    # Google wraps its errors in a list.
    wrapped = body[0] if isinstance(body, list) and body else body
    error = wrapped.get("error") if isinstance(wrapped, dict) else None
    if 200 <= status < 300 and not error:
        if isinstance(body, dict):
            return body
        raise CallFailed(Trouble.PASSING, f"answered with something other than JSON: {text}")
    said, evidence = error if isinstance(error, str) else text, text
    if isinstance(error, dict):
        said, evidence = _read_error(error)
    if status < 300:
        # Gateways put the status of the model behind them in a body that comes with a 200.
        code = error.get("code") if isinstance(error, dict) else None
        named = _STATUSES.get(str(code), 400 if _FLAGGED.search(str(code)) else 502)
        status = code if isinstance(code, int) and code >= 400 else named
    message = f"answered {status}: {said}" if said.strip() else f"answered {status}"
    usage = body.get("usage") if isinstance(body, dict) else None
    raise CallFailed(_cause(status, evidence[:4000]), message, retry_after(headers), usage)


def _read_error(error: dict[str, Any]) -> tuple[str, str]:
    """What to tell the user, and the text to tell the cause from."""
    # OpenRouter says only "Provider returned error", and passes that error on in its metadata.
    metadata = error["metadata"] if isinstance(error.get("metadata"), dict) else {}
    words = (error.get("message"), metadata.get("raw"), metadata.get("reasons"))
    said = " ".join(map(str, filter(None, words))) or json.dumps(error)
    # What the model or the user wrote is no evidence of what went wrong.
    fields = {**metadata, **error, "metadata": None}
    evidence = {key: None if key in _QUOTING else value for key, value in fields.items()}
    return said, json.dumps(evidence)


def _cause(status: int, text: str) -> Trouble:
    if "openrouter_in_flight_budget" in text:
        return Trouble.RATE
    if status == 402 or _NO_CREDIT.search(text):
        return Trouble.CREDIT
    if status in (429, 529):
        # OpenAI's words for one request that is larger than a whole minute's allowance.
        return Trouble.CONTENT if "Request too large" in text else Trouble.RATE
    if status in (400, 403) and _FLAGGED.search(text):
        return Trouble.CONTENT
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(text)):
        return Trouble.KEY
    if status < 400 or status == 405:
        return Trouble.ADDRESS
    if status in (400, 404) and _WANTS_RESPONSES.search(text):
        return Trouble.WANTS_RESPONSES
    if _FORMAT.search(text) or (status < 500 and _SCHEMA.search(text)):
        return Trouble.FORMAT
    if status == 503:
        return Trouble.BUSY
    # 499 is a cancelled request, 498 Groq's lack of capacity, and the last a botched tool call.
    if status >= 498 or status in (408, 409) or "tool_use_failed" in text:
        return Trouble.PASSING
    if status == 404 or _NO_MODEL.search(text):
        return Trouble.MODEL
    if _TOKEN_FIELD.search(text):
        return Trouble.TOKEN_FIELD
    return Trouble.CONTENT if status == 413 or _TOO_LONG.search(text) else Trouble.REQUEST
