"""Switchboard sends each message to the right tool, and shows why."""

from agent.assistant import Assistant
from agent.records import Call, Decision, Result, Turn
from agent.settings import Settings

__all__ = ["Assistant", "Call", "Decision", "Result", "Settings", "Turn"]
