"""Requests that take several steps. Each is declared as data, and one builder makes a tool of it."""

from agent.tools.workflows.builder import build
from agent.tools.workflows.declaration import Beside, Plan, Task, Verdict, Workflow
from agent.tools.workflows.weather_then_meeting import WEATHER_THEN_MEETING

__all__ = ["WEATHER_THEN_MEETING", "Beside", "Plan", "Task", "Verdict", "Workflow", "build"]
