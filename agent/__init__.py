"""Switchboard sends each message to the right tool, and shows why."""

from agent.assistant import Assistant
from agent.contract import Offer, Reading, Request, Tool
from agent.decorator import tool
from agent.records import Call, Decision, Result, Turn
from agent.router.router import Router
from agent.settings import Settings
from agent.tools.registry import default_tools
from agent.ui import mount, serve

__all__ = [
    "Assistant",
    "Call",
    "Decision",
    "Offer",
    "Reading",
    "Request",
    "Result",
    "Router",
    "Settings",
    "Tool",
    "Turn",
    "default_tools",
    "mount",
    "serve",
    "tool",
]
