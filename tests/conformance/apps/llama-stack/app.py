"""Llama Stack as an agent: each request to /v1/responses is given the shop's MCP tools."""

import json

import shop
import uvicorn
from llama_stack.core.server.server import create_app
from starlette.requests import Request

TOOLS = {
    "type": "mcp",
    "server_label": "shop",
    "server_url": f"http://127.0.0.1:{shop.SIDE_PORT}/mcp",
    "require_approval": {"always": ["close_account"], "never": ["look_up_order", "refund"]},
}
stack = create_app()


async def app(scope, receive, send):
    if scope.get("path") != "/v1/responses" or scope["method"] != "POST":
        return await stack(scope, receive, send)
    defaults = {"tools": [TOOLS], "reasoning": {"effort": "low"}}
    body = json.dumps(defaults | await Request(scope, receive).json()).encode()
    waiting = [{"type": "http.request", "body": body}]

    async def with_tools():
        return waiting.pop() if waiting else await receive()

    return await stack(scope, with_tools, send)


uvicorn.run(app, port=shop.PORT)
