"""An MCP server's tools as a model's functions, and their results as text."""

import json
import re
from hashlib import sha256
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException
from mcp import ClientSession, types

LONGEST_NAME = 64


async def functions_of(client: ClientSession) -> dict[str, BaseTool]:
    """By the server's own names."""
    listed, cursor = [], None
    while True:
        page = await client.list_tools(params=types.PaginatedRequestParams(cursor=cursor))
        listed += page.tools
        if not (cursor := page.nextCursor):
            return {tool.name: _function(client, tool) for tool in listed}


def function_name(name: str) -> str:
    """A function's name has at most 64 letters, digits, _ and -. The hash keeps apart two that differ elsewhere."""
    safe = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    if safe == name and len(name) <= LONGEST_NAME:
        return name
    return f"{safe[: LONGEST_NAME - 7]}_{sha256(name.encode()).hexdigest()[:6]}"


def text_of(result: types.CallToolResult) -> str:
    """A line for each block. What is not text is named, so that the model knows that it is there."""
    blocks = list(map(_written, result.content))
    if result.structuredContent is not None and not any(block.type == "text" for block in result.content):
        blocks.append(json.dumps(result.structuredContent, ensure_ascii=False))
    return "\n".join(blocks)


def _written(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text) | types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink():
            return f"[link: {block.name}, {block.uri}]"
        case types.EmbeddedResource(resource=resource):
            return f"[file: {resource.uri}, {resource.mimeType}; not shown]"
    return f"[{block.type}: {block.mimeType}; not shown]"


def _function(client: ClientSession, tool: types.Tool) -> BaseTool:
    async def call(**arguments: Any) -> str:
        result = await client.call_tool(tool.name, arguments)
        if result.isError:
            raise ToolException(text_of(result))
        return text_of(result)

    return StructuredTool(
        name=function_name(tool.name),
        description=tool.description or tool.name,
        args_schema=tool.inputSchema,
        coroutine=call,
        handle_tool_error=True,
        metadata={"name": tool.name, "readOnlyHint": tool.annotations and tool.annotations.readOnlyHint},
    )
