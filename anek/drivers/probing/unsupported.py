"""Names the protocols that anek does not speak, so that none is taken for plain text or JSON."""

import re

from anek.drivers.addresses import resolve
from anek.drivers.faults import INIT_HINT
from anek.drivers.probing.server import UnknownServer, path_of
from anek.errors import Problem, Refused

# What each says, when it is greeted or as a socket opens.
_SIGNS = {
    "socket.io": r'^\d*:?0\{"sid"|"code": ?\d, ?"message": ?"(Transport unknown|Unsupported prot)'
    r"|unsupported version of the Socket\.IO",
    "the data stream of Vercel's AI SDK 4, which AI SDK 5 replaced": r'^(f:\{"messageId"|0:").*\n',
    "GraphQL": r"GraphQL|Must provide query string",
    "MCP": r"Mcp-Session-Id|Missing session ID|must accept both application/json and text/event",
    "SignalR": r"Handshake was canceled|Connection ID required|\x1e$",
    "STOMP": r"^ERROR\n.*\x00",
}


def refuse_if_named(said: str) -> None:
    for protocol, sign in _SIGNS.items():
        if re.search(sign, said[:2000], re.DOTALL):
            raise _unsupported(protocol)


def refuse_by_path(url: str) -> None:
    if path_of(url).endswith("/socket.io"):
        raise _unsupported("socket.io")


async def refuse_by_route(server: UnknownServer, url: str) -> None:
    """Such a route may stand beside a plain one, so this is for when no other was found."""
    # The path may only be mistyped.
    said = f"\n  At {path_of(url)}, {server.said[0]}" if path_of(url) and server.said else ""
    for route in ("/socket.io/", "/ws/socket.io/"):
        handshake = await server.look(resolve(url, f"{route}?EIO=4&transport=polling"))
        if re.search(_SIGNS["socket.io"], handshake.text[:2000]):
            raise _unsupported("socket.io", server.secrets.scrub(said.replace(INIT_HINT, "")))
    if (await server.look(resolve(url, "/_stcore/health"))).data == "ok":
        raise _unsupported("Streamlit's own protocol")


def _unsupported(protocol: str, said: str = "") -> Refused:
    hint = (
        "Nothing was written. Give the URL of another of its channels, or call it with its own "
        'client from an agent of "type: python".'
    )
    return Refused(Problem(f"the server speaks {protocol}, and anek does not.{said}", hint))
