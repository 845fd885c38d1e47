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

_BAD_KEY = re.compile(r"api[ _]key[ _](not valid|invalid|expired)|(invalid|valid) api[ _]key", re.I)
_NO_CREDIT = re.compile(r"insufficient_quota|enforced_spend_limit_reached|credit balance", re.I)
_NO_MODEL = re.compile(
    r"model_not_found|decommissioned|DeploymentNotFound|(unknown|invalid|no such) model"
    r"|model identifier is invalid|model\b.{0,80}\b(not found|does not exist)",
    re.I,
)
_FORMAT = re.compile(r"response.?format|json.?(schema|object|mode)|output_config\.format", re.I)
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
    REQUEST = auto()
    """This request is wrong, but others may not be."""
    KEY = auto()
    MODEL = auto()
    CREDIT = auto()
    ADDRESS = auto()
    GIVEN_UP = auto()


class CallFailed(Exception):
    """The message follows the model's name. It is neither scrubbed nor shortened yet."""

    def __init__(self, cause: Trouble, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.cause = cause
        self.wait = wait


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
            raise CallFailed(Trouble.REQUEST, "sent an answer over the limit of 10 MB")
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
    if status < 300:
        # Gateways put the status of the model behind them in a body that comes with a 200.
        code = error.get("code") if isinstance(error, dict) else None
        status = code if isinstance(code, int) and code >= 400 else 502
    said = error.get("message") if isinstance(error, dict) else error
    detail = said if isinstance(said, str) else text
    message = f"answered {status}: {detail}" if detail.strip() else f"answered {status}"
    # What the model wrote is no evidence of what went wrong.
    if isinstance(error, dict):
        text = json.dumps(error | {"failed_generation": None})
    raise CallFailed(_cause(status, text[:4000]), message, retry_after(headers))


def _cause(status: int, text: str) -> Trouble:
    if status == 402 or _NO_CREDIT.search(text):
        return Trouble.CREDIT
    if status in (429, 529):
        # OpenAI's words for one request that is larger than a whole minute's allowance.
        return Trouble.REQUEST if "Request too large" in text else Trouble.RATE
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(text)):
        return Trouble.KEY
    if status < 400 or status == 405:
        return Trouble.ADDRESS
    if _FORMAT.search(text) or (status < 500 and _SCHEMA.search(text)):
        return Trouble.FORMAT
    if status == 503:
        return Trouble.BUSY
    # 499 is a cancelled request, 498 Groq's lack of capacity, and the last a botched tool call.
    if status >= 498 or status in (408, 409) or "tool_use_failed" in text:
        return Trouble.PASSING
    if status == 404 or _NO_MODEL.search(text):
        return Trouble.MODEL
    return Trouble.TOKEN_FIELD if _TOKEN_FIELD.search(text) else Trouble.REQUEST
