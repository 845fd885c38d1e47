"""The shop's tools, as an MCP server."""

import shop
from mcp.server.fastmcp import FastMCP

server = FastMCP(port=shop.SIDE_PORT)
for tool in (shop.look_up_order, shop.refund, shop.close_account):
    server.add_tool(tool)
server.run("streamable-http")
