"""Sends a scenario's requests to the systems behind the agent."""

import asyncio
from collections.abc import Iterable, Mapping
from urllib.parse import quote, unquote

from anek.config.settings import Settings
from anek.drivers.addresses import under
from anek.drivers.events import read_event
from anek.drivers.timing import MAX_REPLY_BYTES
from anek.errors import AgentFault, Unmeasured
from anek.inputs.headers import merge_headers
from anek.net.proxies import Proxies
from anek.records import Action, BackendAnswer, Scenario
from anek.steps.remembering import REMEMBERED, fill
from anek.steps.values import as_shown


class Backends:
    def __init__(self, settings: Settings, scenarios: Iterable[Scenario]) -> None:
        """Refuses a backend in use whose entry lacks an environment variable."""
        actions = (action for scenario in scenarios for action in scenario.script.actions)
        for name in {action.request.backend for action in actions if action.request}:
            settings.require("backends", name)
        self._entries, self._secrets = settings.backends, settings.secrets
        self._proxies = Proxies(settings.secrets)

    async def ask(self, index: int, action: Action, values: Mapping[str, str]) -> BackendAnswer:
        """The answer, whatever its status. Raises Unmeasured when none came."""
        import httpx

        from anek.net.client import new_client

        request = action.request
        assert request
        if not (entry := self._entries.get(request.backend)):
            raise Unmeasured("setup", f'the config has no backend "{request.backend}"')
        path = _filled_path(action.text, values)
        name = f'the backend "{request.backend}"'
        try:
            async with (
                asyncio.timeout(entry.timeout),
                new_client(self._proxies) as client,
                client.stream(
                    request.method,
                    under(entry.url, path),
                    # Unpacking could take a small answer far past the limit.
                    headers=merge_headers(entry.headers, {"Accept-Encoding": "identity"}),
                    json=fill(request.body, values),
                ) as response,
            ):
                self._secrets.add_cookies(response.headers.get_list("set-cookie"))
                if response.headers.get("content-encoding", "identity").lower() != "identity":
                    raise Unmeasured("setup", f"{name} compressed its answer, though asked not to")
                data = bytearray()
                async for chunk in response.aiter_raw():
                    data += chunk
                    if len(data) > MAX_REPLY_BYTES:
                        raise Unmeasured("setup", f"{name} sent over {MAX_REPLY_BYTES:,} bytes")
        except TimeoutError:
            raise Unmeasured("setup", f"{name} did not answer in {entry.timeout:g} s") from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            cause = str(error) or type(error).__name__
            raise Unmeasured("setup", f"{name} could not be asked: {cause}") from None
        text = data.decode(response.encoding or "utf-8", "replace").removeprefix("\ufeff")
        try:
            body = read_event(text, streamed=False).data
        except AgentFault as fault:
            raise Unmeasured("setup", f"{name}: {fault}") from None
        status = response.status_code
        return BackendAnswer(
            action=index, request=f"{request.method} {path}", status=status, body=body
        )

    def require_success(self, action: Action, answer: BackendAnswer, *, replied: bool) -> None:
        """A status that no step names must be 2xx.

        Once the agent has `replied`, a thing that is not there is its failure.
        """
        assert action.request
        if answer.status // 100 == 2 or answer.status in action.request.statuses:
            return
        body = as_shown(self._secrets.scrub(answer.body))
        message = f"the backend answered {answer.request} with {answer.status}: {body}"
        if answer.status in (404, 410) and action.request.method == "GET" and replied:
            raise AgentFault(message)
        raise Unmeasured("setup", message)


def _filled_path(path: str, values: Mapping[str, str]) -> str:
    """A value from the agent stays one segment, so it cannot lead the request elsewhere."""
    if lacking := [name for name in REMEMBERED.findall(path) if name not in values]:
        raise Unmeasured("setup", f"this conversation has no value for {{{{{lacking[0]}}}}}")
    filled = fill(path, {name: quote(value, safe="") for name, value in values.items()})
    if {".", ".."} & set(unquote(filled.partition("?")[0]).split("/")):
        raise Unmeasured("setup", f"a remembered value would lead out of the path: {filled}")
    return filled
