"""HTTP to an agent: the sockets and cookies of one conversation, and its requests."""

import json
import re
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode, urljoin

from anek.drivers.addresses import check_url, public_url, same_origin
from anek.drivers.events import Event, cut_short, excerpt, read_event
from anek.drivers.faults import BadStatus, dropped, redirected, unreachable
from anek.drivers.streams import events_in_a_body, splitter_for
from anek.drivers.templates import as_text
from anek.drivers.timing import Stopwatch
from anek.errors import AgentFault, Unmeasured
from anek.inputs.headers import check_headers, merge_headers
from anek.net.proxies import Proxies
from anek.secrets import Secrets

if TYPE_CHECKING:
    import httpx

MAX_REDIRECTS = 5
# Compression holds a stream back, and lets a small body unpack far past the size limit.
_UNCOMPRESSED = {"Accept-Encoding": "identity"}
# One read of gzip or deflate grows a thousandfold at most. These, or two layers, have no bound.
_UNBOUNDED_COMPRESSION = re.compile(r"\b(br|zstd)\b|(gzip|deflate).*(gzip|deflate)")

Take = Callable[[Event], object]
"""Gets each event, and returns something true to stop reading."""


@dataclass
class Call:
    """One HTTP request, as data."""

    method: str
    url: str
    headers: Mapping[str, str] = field(default_factory=dict)
    body: Any = None
    as_form: bool = False
    accept_statuses: Collection[int] = ()


class Connection:
    """httpx is imported only here and late, since a command that sends nothing need not load it."""

    def __init__(
        self, proxies: Proxies, context: Callable[[], ssl.SSLContext], secrets: Secrets
    ) -> None:
        from anek.net.client import new_client

        self._client = new_client(proxies, context)
        self._proxies, self._secrets = proxies, secrets
        self.last_status: int | None = None
        self.last_headers: Mapping[str, str] = {}
        """Those of the latest response, by name in any letter case."""

    async def aclose(self) -> None:
        await self._client.aclose()

    def cookie_header(self, url: str) -> dict[str, str]:
        cookie = self._client.build_request("GET", url).headers.get("cookie")
        return {"Cookie": cookie} if cookie else {}

    def forget_session_cookies(self) -> None:
        """Keeps those with an expiry date, as a browser does when it is closed."""
        self._client.cookies.jar.clear_session_cookies()

    async def exchange(self, call: Call, watch: Stopwatch, take: Take) -> None:
        """Sends the call once, and again only where the server says that it took no action."""
        import httpx

        try:
            async with aclosing(await self._open(call, watch)) as response:
                self.last_status, self.last_headers = response.status_code, response.headers
                await self._read(response, call, watch, take)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise unreachable(error, call.url, self._proxies, self._secrets) from None
        except httpx.DecodingError as error:
            raise AgentFault(f"the reply cannot be decompressed: {error}") from None
        except (httpx.InvalidURL, httpx.LocalProtocolError, UnicodeError) as error:
            raise Unmeasured("setup", f"the request cannot be sent: {error}") from None
        except (httpx.HTTPError, OSError):
            raise dropped(call.url) from None

    async def _open(self, call: Call, watch: Stopwatch) -> "httpx.Response":
        before, redirects = watch.elapsed, 0

        async def trace(step: str, _: object) -> None:
            # Connecting is not the agent's time, so the clock goes back as the request leaves.
            if step == "http11.send_request_headers.started":
                watch.rewind(before)

        while True:
            request = self._client.build_request(
                call.method, call.url, **_encode(call), extensions={"trace": trace}
            )
            response = await self._client.send(request, stream=True)
            self._secrets.add_cookies(response.headers.get_list("set-cookie"))
            status = response.status_code
            if status in call.accept_statuses or not (status == 429 or response.is_redirect):
                return response
            await response.aclose()
            if status == 429:
                await watch.back_off(response.headers)
            elif (redirects := redirects + 1) > MAX_REDIRECTS:
                raise BadStatus(status, "", self._secrets, hint="It redirects in a loop.")
            else:
                call = self._follow(call, status, response.headers.get("location", ""))

    def _follow(self, call: Call, status: int, location: str) -> Call:
        """Only within the origin, so that no credential and no conversation leaves it."""
        try:
            target = urljoin(call.url, location)
            check_url(target)
        except ValueError:
            raise BadStatus(status, "", self._secrets, hint="It redirects to no URL.") from None
        if not same_origin(call.url, target) or not (call.method == "GET" or status in (307, 308)):
            raise redirected(status, public_url(target, self._secrets), self._secrets)
        return replace(call, url=target)

    async def _read(
        self, response: "httpx.Response", call: Call, watch: Stopwatch, take: Take
    ) -> None:
        async def chunks() -> AsyncIterator[bytes]:
            async for chunk in response.aiter_bytes():
                watch.count(len(chunk))
                watch.stop()
                yield chunk

        packed = response.headers.get("content-encoding", "").strip().lower()
        if _UNBOUNDED_COMPRESSION.search(packed):
            shown = excerpt(packed, self._secrets)
            raise AgentFault(f'the reply is compressed as "{shown}", though anek asked for none')
        watch.stop()
        accepted = response.is_success or response.status_code in call.accept_statuses
        content_type = response.headers.get("content-type", "")
        if accepted and (splitter := splitter_for(content_type)):
            async for chunk in chunks():
                for event in splitter.feed(chunk):
                    watch.count_event()
                    if take(event):
                        return
            watch.stop()
            for event in splitter.close():
                watch.count_event()
                if not (event.is_done or isinstance(event.data, dict)):
                    raise cut_short(event, self._secrets)
                take(event)
            return
        # The clock ends at the last byte, and not once the response has been closed.
        body = b"".join([chunk async for chunk in chunks()])
        text = body.decode(response.encoding or "utf-8", "replace").removeprefix("\ufeff")
        if not accepted:
            raise BadStatus(response.status_code, text, self._secrets)
        whole = read_event(text, streamed=False)
        for event in (not whole.is_json and events_in_a_body(body, content_type)) or [whole]:
            if event.streamed:
                watch.count_event()
            if take(event):
                return


async def first_event(exchange: Callable[[Take], Awaitable[None]]) -> Event:
    """The whole answer, or the first event of a stream."""
    events: list[Event] = []

    def take(event: Event) -> bool:
        events.append(event)
        return True

    await exchange(take)
    return events[0] if events else read_event("", streamed=False)


def _encode(call: Call) -> dict[str, Any]:
    content, described = None, {}
    if call.as_form:
        fields = {name: as_text(value) for name, value in call.body.items()}
        content = urlencode(fields, errors="replace")
        described = {"Content-Type": "application/x-www-form-urlencoded"}
    elif call.body is not None:
        content, described = json.dumps(call.body), {"Content-Type": "application/json"}
    headers = sendable(merge_headers(_UNCOMPRESSED, described, call.headers))
    return {"content": content, "headers": [(k.encode(), v.encode()) for k, v in headers.items()]}


def sendable(headers: dict[str, str]) -> dict[str, str]:
    """A scenario's header or a fetched token is known only now."""
    try:
        check_headers(headers)
    except ValueError as error:
        raise Unmeasured("setup", str(error)) from None
    return headers
