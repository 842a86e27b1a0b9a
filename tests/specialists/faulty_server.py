"""An MCP server whose tools misbehave on request."""

import os
import subprocess
import sys
import time

from mcp.server.fastmcp import FastMCP
from mcp.types import AudioContent, CallToolResult, ToolAnnotations

READ_ONLY = ToolAnnotations(readOnlyHint=True)
port = int(sys.argv[2]) if sys.argv[1:2] == ["--port"] else 0
server = FastMCP("faulty", port=port, log_level="ERROR")


@server.tool(annotations=READ_ONLY)
def pid() -> int:
    return os.getpid()


@server.tool(annotations=READ_ONLY)
def huge() -> str:
    return "x" * 2_000_000


@server.tool(annotations=READ_ONLY)
def hang() -> None:
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
    print("hanging", os.getppid(), os.getpid(), child.pid, file=sys.stderr, flush=True)
    time.sleep(120)


@server.tool()
def die() -> None:
    os._exit(1)


@server.tool()
def charge(amount: int) -> None:
    time.sleep(120)


@server.tool(name="shop.stock/" + "x" * 70, annotations=READ_ONLY)
def listed() -> list[int]:
    return [12, 34]


@server.tool(annotations=READ_ONLY)
def sound() -> CallToolResult:
    audio = AudioContent(type="audio", data="AAAA", mimeType="audio/wav")
    return CallToolResult(content=[audio], structuredContent={"seconds": 3})


if __name__ == "__main__":
    server.run("streamable-http" if port else "stdio")
