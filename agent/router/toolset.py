"""The tools, by what they declare."""

from collections.abc import Iterable

from agent.contract import Tool

NO_TOOL = ""
"""Stands for the fallback among tools that have none. A call to it never leaves the cascade."""


class Toolset(dict[str, Tool]):
    """By name. Where two parsers read the same message, the later tool gets it."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        super().__init__()
        for tool in tools:
            if tool.name in self:
                raise ValueError(f"Two tools are named {tool.name!r}. Rename one, or leave it out.")
            self[tool.name] = tool
        if not self:
            raise ValueError("An assistant needs at least one tool.")
        fallback, *others = [name for name, tool in self.items() if tool.is_fallback] or [NO_TOOL]
        if others:
            raise ValueError(f"Only one tool can be the fallback, and both {fallback!r} and {others[0]!r} are.")
        self.fallback = fallback
        self.checked = [tool for tool in self.values() if tool.relevance]
        """Those that say for themselves whether a message is theirs."""
        self.open = frozenset([fallback, *(tool.name for tool in self.checked)])
        """The tools for open questions, which examples cannot tell apart."""
