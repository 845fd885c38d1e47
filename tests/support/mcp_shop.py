"""A real MCP SDK server. With no argument it serves stdio; with a socket's number, HTTP on that."""

import os
import socket
import sys

from mcp.server.mcpserver import MCPServer

shop = MCPServer("shop")


@shop.tool(name="orders.lookup")
def lookup(order_id: str) -> str:
    """Finds an order."""
    return f"{order_id} ships from {os.environ.get('WAREHOUSE', 'nowhere')}"


@shop.tool()
def broken() -> str:
    raise RuntimeError("the database is down")


@shop.tool()
def die() -> str:
    os._exit(1)


def serve_http(descriptor):
    import uvicorn
    from starlette.responses import Response

    app = shop.streamable_http_app()

    async def guarded(scope, receive, send):
        allowed = (
            scope["type"] != "http" or (b"authorization", b"Bearer shop-token") in scope["headers"]
        )
        await (app if allowed else Response(status_code=401))(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(guarded, log_level="critical"))
    server.run([socket.socket(fileno=descriptor)])


if __name__ == "__main__":
    serve_http(int(sys.argv[1])) if sys.argv[1:] else shop.run()
