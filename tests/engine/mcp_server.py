"""A real MCP server on loopback: `python mcp_server.py PORT`."""

import sys

from mcp.server import MCPServer

server = MCPServer("stock")


@server.tool()
def stock(item: str, warehouse: str = "Seoul") -> str:
    """How many are left."""
    return f"{warehouse} has 7 of {item}"


if __name__ == "__main__":
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
