"""The operator's file of MCP servers and specialists. docs/specialists.md describes each field."""

import json
import os
import re
import sys
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from agent.settings import SettingError
from agent.text import Language

NODES = ("route", "guard", "compose")
"""The graph's own, which has a node for each tool beside them."""


def _expanded(text: str) -> str:
    variables = {**os.environ, "python": sys.executable}
    try:
        return re.sub(r"\$\{(\w+)\}", lambda name: variables[name[1]], text)
    except KeyError as error:
        raise ValueError(f"the variable {error.args[0]} is not set") from None


Expanded = Annotated[str, AfterValidator(_expanded)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class RosterEntry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class ServerEntry(RosterEntry):
    type: Literal["stdio", "http", "streamable-http", "streamable_http", "streamableHttp"] | None = Field(
        default=None, validation_alias=AliasChoices("type", "transport")
    )
    command: Expanded = ""
    args: list[Expanded] = []
    env: dict[str, Expanded] = Field(default={}, repr=False)
    cwd: Expanded = "."
    url: Expanded = Field(default="", repr=False)
    headers: dict[str, Expanded] = Field(default={}, repr=False)
    timeout: PositiveFloat = 30

    @model_validator(mode="after")
    def _has_one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("needs either a command or a url")
        if self.type and (self.type == "stdio") != bool(self.command):
            raise ValueError(f"the type {self.type} does not go with a {'command' if self.command else 'url'}")
        if self.url and not re.match(r"https?://[^/\s]", self.url):
            raise ValueError("the url must start with http:// or https://")
        return self


class SpecialistEntry(RosterEntry):
    name: str = Field(pattern=r"^[a-z][a-z0-9_-]*$")
    description: Text
    examples: list[Text] = Field(min_length=1)
    prompt: Text
    tools: dict[str, Annotated[list[Text], Field(min_length=1)]] = Field(min_length=1)
    """The names of the tools that it may call, by server."""
    allow: list[str] = []
    """The tools that run without the user's yes, though they are not read-only."""
    steps: int = Field(default=8, ge=2, le=50)
    icon: Text = "🧩"
    showcase: dict[Language, Text] = {}

    @model_validator(mode="after")
    def _names_fit(self, info: ValidationInfo) -> Self:
        own = Counter(tool for tools in self.tools.values() for tool in tools)
        if self.name in (*NODES, *(info.context or ())):
            raise ValueError("this name is taken by a part of the app")
        if twice := [tool for tool, count in own.items() if count > 1]:
            raise ValueError(f"the tool {twice[0]} is listed twice")
        if strangers := [tool for tool in self.allow if tool not in own]:
            raise ValueError(f"allow names {strangers[0]}, which is not among its tools")
        return self


class Roster(RosterEntry):
    servers: dict[str, ServerEntry] = Field(alias="mcpServers")
    specialists: list[SpecialistEntry]

    @model_validator(mode="after")
    def _references_hold(self) -> Self:
        names = [specialist.name for specialist in self.specialists]
        for specialist in self.specialists:
            if names.count(specialist.name) > 1:
                raise ValueError(f"two specialists are named {specialist.name}")
            if unknown := specialist.tools.keys() - self.servers.keys():
                raise ValueError(f"specialists.{specialist.name}.tools: mcpServers has no server {min(unknown)}")
        return self


def read_roster(path: Path, taken: Collection[str]) -> Roster:
    try:
        data = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise _wrong(path, f"cannot be read as JSON: {error}") from None
    try:
        return Roster.model_validate(data, context=taken)
    except ValidationError as error:
        # A misspelt field is both missing and unknown, and the misspelling says more.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise _wrong(path, _place(fault["loc"], data), fault["msg"].removeprefix("Value error, ")) from None


def _place(location: tuple[int | str, ...], data: Any) -> str:
    """Where in the file, with a specialist under its name and not its number."""
    match location:
        case ("specialists", int(index), *rest) if isinstance(entry := data["specialists"][index], dict):
            location = ("specialists", entry.get("name") or index, *rest)
    return ".".join(map(str, location))


def _wrong(path: Path, *parts: str) -> SettingError:
    line = ": ".join(filter(None, ("SWITCHBOARD_SPECIALISTS", str(path), *parts)))
    return SettingError(" ".join(line.splitlines()))
