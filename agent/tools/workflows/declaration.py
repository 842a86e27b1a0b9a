"""What a workflow is declared with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from agent.contract import Request
from agent.records import Record, Result, Span
from agent.text import Language

Found = Mapping[str, Result]
"""The results of the steps that a step waited for, by name."""


class Plan(Record):
    """What a workflow read in a message. Each workflow adds the fields that its steps go by."""

    summary: str
    """A few words of plain text, for the panel."""
    language: Language = "en"
    follows: bool = False
    """The message answers a question that one of the steps asked."""


P = TypeVar("P", bound=Plan)


@dataclass(frozen=True)
class Verdict:
    """What a rule decided, in plain text. The panel shows it; the answer does too, where it stops a step."""

    rule: str
    holds: bool
    reason: str


@dataclass(frozen=True)
class Beside:
    """What travels beside the message to a step's tool."""

    span: Span | None = None
    memo: dict[str, Any] | None = None
    """What the tool should take as already read, as it does its own `memo` in a follow-up."""
    expression: str | None = None
    """The calculator's alone: what it receives in place of the message."""


@dataclass(frozen=True)
class Task(Generic[P]):
    """One step: a call to a tool. It goes by its tool's name, unless it has a `label`."""

    tool: str
    needs: tuple[str, ...] = ()
    """Steps that must have succeeded."""
    after: tuple[str, ...] = ()
    """Steps that come first, but may fail or be skipped."""
    condition: Callable[[P, Found], Verdict | None] | None = None
    """A rule that may stop the step. It gives None where the request sets no condition."""
    beside: Callable[[P, Found], Beside] | None = None
    label: str = ""

    @property
    def name(self) -> str:
        return self.label or self.tool

    @property
    def waits_for(self) -> tuple[str, ...]:
        return (*self.needs, *self.after)


@dataclass(frozen=True)
class Workflow(Generic[P]):
    name: str
    description: str
    read: Callable[[Request], P | None]
    """Claims a request for the workflow. It sees every message, so it must be quick to turn others down."""
    steps: Sequence[Task[P]]
    refines: str | None = None
    description_zh: str = ""
    icon: str = "🔗"
    showcase: dict[Language, str] = field(default_factory=dict)
