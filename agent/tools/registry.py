"""The list of tools. The router, the graph, the diagram and the panel are all built from it."""

from agent.models.base import Model
from agent.settings import Settings
from agent.tools import calculator, llm, meeting, rag, time, translate, weather, workflows
from agent.tools.base import Tool
from knowledge import Knowledge


def build_tools(settings: Settings, model: Model, knowledge: Knowledge) -> dict[str, Tool]:
    """By name. Where two parsers read the same message, the later tool gets it."""
    tools = [
        rag.tool(knowledge, model),
        calculator.tool(),
        time.tool(),
        weather.tool(settings),
        meeting.tool(),
        translate.tool(model),
        llm.tool(model),
    ]
    tools += workflows.tools({tool.name: tool for tool in tools})
    if settings.specialists:
        from agent.tools import specialists

        tools += specialists.tools(settings.specialists, model, taken=[tool.name for tool in tools])
    return {tool.name: tool for tool in tools}
