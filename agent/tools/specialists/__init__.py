"""Specialists: agents that the operator declares in a file, each with its own few MCP tools."""

from collections.abc import Collection
from pathlib import Path

from agent.contract import Tool
from agent.models.base import Model
from agent.tools.specialists.connection import Connection
from agent.tools.specialists.roster import read_roster
from agent.tools.specialists.specialist import Specialist


def tools(path: Path, model: Model, taken: Collection[str] = ()) -> list[Tool]:
    """A tool for each specialist in the file, none with a `taken` name. No server starts until a message needs it."""
    roster = read_roster(path, taken)
    connections = {name: Connection(name, server, path.absolute().parent) for name, server in roster.servers.items()}
    specialists = (
        Specialist(entry, model, [connections[name] for name in entry.tools]) for entry in roster.specialists
    )
    return [
        Tool(
            name=specialist.entry.name,
            description=specialist.entry.description,
            icon=specialist.entry.icon,
            examples=specialist.entry.examples,
            showcase=specialist.entry.showcase,
            answer=specialist.answer,
            close=specialist.close,
        )
        for specialist in specialists
    ]
