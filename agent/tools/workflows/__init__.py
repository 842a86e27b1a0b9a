"""Requests that take several steps. Each is declared as data, and one builder makes a tool of it."""

from collections.abc import Mapping

from agent.tools.base import Tool
from agent.tools.workflows.builder import build
from agent.tools.workflows.declaration import Beside, Plan, Task, Verdict, Workflow
from agent.tools.workflows.look_up_then_calculate import LOOK_UP_THEN_CALCULATE
from agent.tools.workflows.weather_then_meeting import WEATHER_THEN_MEETING

__all__ = ["Beside", "Plan", "Task", "Verdict", "Workflow", "build", "tools"]


def tools(tools: Mapping[str, Tool]) -> list[Tool]:
    """The workflows, given the other tools by name."""
    return [build(WEATHER_THEN_MEETING, tools), build(LOOK_UP_THEN_CALCULATE, tools)]
