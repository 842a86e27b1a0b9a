"""Requests that take several steps. Each is declared as data, and one builder makes a tool of it."""

from agent.tools.workflows.builder import build
from agent.tools.workflows.declaration import Beside, Plan, Task, Verdict, Workflow
from agent.tools.workflows.look_up_then_calculate import LOOK_UP_THEN_CALCULATE
from agent.tools.workflows.weather_then_meeting import WEATHER_THEN_MEETING

__all__ = ["LOOK_UP_THEN_CALCULATE", "WEATHER_THEN_MEETING", "Beside", "Plan", "Task", "Verdict", "Workflow", "build"]
