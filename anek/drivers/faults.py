"""Words a failed request so that the user knows what to do."""

import errno
import socket
import ssl
from collections.abc import Iterable, Iterator
from http import HTTPStatus

from anek.drivers.addresses import public_url
from anek.drivers.events import excerpt
from anek.errors import AgentFault, Unmeasured, shorten
from anek.net.proxies import Proxies
from anek.secrets import Secrets

_CREDENTIALS = (
    'Check the credentials: --header "Authorization: Bearer ...", or headers in the config.'
)
_CLIENT_CERTIFICATE = "If the agent wants a client certificate, set tls.cert_file."
INIT_HINT = " `anek init --agent URL` works out what a server wants."
_SHAPE = f"If it wants another request, change the agent's config.{INIT_HINT}"
_OUT_OF_SOCKETS = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS)
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_HINTS = {
    400: _SHAPE,
    401: _CREDENTIALS,
    403: _CREDENTIALS,
    404: f"Check the path of the URL.{INIT_HINT}",
    405: f"Check the path of the URL, and method in the config.{INIT_HINT}",
    415: _SHAPE,
    422: _SHAPE,
}


class BadStatus(AgentFault):
    def __init__(self, status: int, body: str, secrets: Secrets, *, hint: str = "") -> None:
        said = f": {excerpt(body, secrets)}" if body.strip() else "."
        title = f"{status} {_PHRASES.get(status, '')}".strip()
        super().__init__(
            f"the agent answered {title}{said} {hint or _HINTS.get(status, '')}".strip()
        )
        self.status = status
        self.body = body


def redirected(status: int, shown_target: str, secrets: Secrets) -> BadStatus:
    hint = f"It redirects to {shown_target}. If you trust that address, use it as the URL."
    return BadStatus(status, "", secrets, hint=hint)


def unreachable(
    error: BaseException, url: str, proxies: Proxies, secrets: Secrets
) -> AgentFault | Unmeasured:
    """The connection was never made."""
    shown_url = public_url(url, secrets)
    causes = list(_causes(error))
    # Past a proxy, only a failed handshake shows that the agent itself was reached.
    if (proxy := proxies.choose(url)) and not any(isinstance(c, ssl.SSLError) for c in causes):
        is_refused = any(isinstance(cause, ConnectionRefusedError) for cause in causes)
        why = "connection refused" if is_refused else str(error) or type(error).__name__
        return Unmeasured(
            "setup",
            f"the proxy {public_url(proxy, secrets)} gave no way to {shown_url}: {why}. "
            "Check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY, or put the agent's host in NO_PROXY.",
        )
    why, hint = str(error) or type(error).__name__, "Check the URL and any proxy setting."
    for cause in causes:
        if isinstance(cause, OSError) and cause.errno in _OUT_OF_SOCKETS:
            message = f"this machine could not open one more connection: {cause.strerror}."
            return Unmeasured("setup", f"{message} Lower --concurrency, or raise `ulimit -n`.")
        if isinstance(cause, ConnectionRefusedError):
            why, hint = "connection refused", "Start the agent, or check the host and port."
        elif isinstance(cause, EOFError | ConnectionResetError) and _is_secure(shown_url):
            hint = _CLIENT_CERTIFICATE
        elif isinstance(cause, socket.gaierror):
            why, hint = "the host name is not known", "Check its spelling."
        elif isinstance(cause, ssl.SSLCertVerificationError):
            why = f"its certificate is not trusted ({cause.verify_message})"
            hint = "For a private CA, set tls.ca_file in the agent's config."
        elif isinstance(cause, ssl.SSLError) and cause.reason:
            why = f"TLS failed ({cause.reason})"
            hint = f"Check that the port speaks TLS. {_CLIENT_CERTIFICATE}"
    return AgentFault(f"could not connect to {shown_url}: {why}. {hint}")


def dropped(url: str) -> AgentFault:
    """The connection ended after the request had gone out."""
    message = (
        "the connection closed before the reply was complete. The message may have arrived, "
        "so it was not sent again. Look in the agent's log."
    )
    return AgentFault(f"{message} {_CLIENT_CERTIFICATE}" if _is_secure(url) else message)


def headers_that_came(names: Iterable[str]) -> str:
    return f"Headers that came: {shorten(', '.join(names), 300)}"


def _is_secure(url: str) -> bool:
    return url.lower().startswith(("https", "wss"))


def _causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    inner = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else None
    if cause := inner or error.__cause__ or error.__context__:
        yield from _causes(cause)
