"""The default tools. The router, the graph, the diagram and the panel are all built from a list such as this."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from agent.contract import Tool, examples_in
from agent.models.base import Model
from agent.router.classify.arrays import Cache
from agent.router.classify.fitting import Dataset
from agent.settings import Settings
from agent.tools import calculator, llm, meeting, rag, table, time, translate, weather, workflows
from agent.tools.llm import abilities
from agent.tools.prefit import PREFITTED
from knowledge import Knowledge


@dataclass(frozen=True)
class Services:
    """What an assistant shares among its tools."""

    settings: Settings
    model: Model
    knowledge: Knowledge
    tools_of: Callable[[str], Iterable[Tool]] | None = None
    """A user's tools and routes."""
    beside: Collection[str] = ()
    """The names of all the assistant's tools."""


@dataclass(frozen=True)
class DefaultTool:
    """A tool that is built once its assistant's services exist."""

    name: str
    build: Callable[[Services], Tool]


Listed = Tool | DefaultTool | workflows.Workflow  # type: ignore[type-arg]


def default_tools() -> list[Listed]:
    """Any part of this list makes a working assistant. A workflow is left out if one of its steps' tools is."""
    return [
        DefaultTool("rag", lambda services: rag.tool(services.knowledge, services.model, "table" in services.beside)),
        DefaultTool("calculator", lambda _: calculator.tool()),
        DefaultTool("time", lambda _: time.tool()),
        DefaultTool("weather", lambda services: weather.tool(services.settings)),
        DefaultTool("meeting", lambda _: meeting.tool()),
        DefaultTool("translate", lambda services: translate.tool(services.model)),
        DefaultTool("llm", _llm),
        workflows.WEATHER_THEN_MEETING,
        DefaultTool("table", lambda services: table.tool(services.knowledge, services.model)),
    ]


def build_tools(listed: Iterable[Listed], services: Services) -> list[Tool]:
    """With the specialists that the settings name."""
    listed = list(listed)
    services = replace(services, beside=[getattr(entry, "name", "") for entry in listed])
    built = [entry.build(services) if isinstance(entry, DefaultTool) else entry for entry in listed]
    if strays := [entry for entry in built if not isinstance(entry, Tool | workflows.Workflow)]:
        raise ValueError(f"{strays[0]!r} is not a Switchboard tool. Make it one with `tool(..., examples=[...])`.")
    plain = {entry.name: entry for entry in built if isinstance(entry, Tool)}
    tools = [tool for entry in built if (tool := entry if isinstance(entry, Tool) else _workflow(entry, plain))]
    if services.settings.specialists:
        from agent.tools import specialists

        tools += specialists.tools(services.settings.specialists, services.model, [tool.name for tool in tools])
    return tools


@cache
def default_training_data() -> Dataset:
    """The default tools' examples, and model-written, model-labelled messages that were written apart from them."""
    folders = (Path(__file__).with_name(entry.name) for entry in default_tools())
    examples = {folder.name: texts for folder in folders if (texts := examples_in(folder))}
    lines = Path(__file__).with_name("validation.jsonl").read_text(encoding="utf-8").splitlines()
    validation = [(row["text"], row["tool"]) for row in map(json.loads, lines)]
    return Dataset(examples, validation, "llm", general=examples_in(Path(__file__).with_name("llm"), "general"))


def _llm(services: Services) -> Tool:
    router = abilities.router(services.knowledge.retriever.encoder, Cache([PREFITTED, services.settings.cache_dir]))
    return llm.tool(services.model, partial(abilities.answer, router, services.tools_of) if services.tools_of else None)


def _workflow(workflow: workflows.Workflow[workflows.Plan], tools: Mapping[str, Tool]) -> Tool | None:
    return workflows.build(workflow, tools) if all(step.tool in tools for step in workflow.steps) else None
