"""What a tool declares, and what it is given."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool, InjectedToolArg
from pydantic import BaseModel, Field, PlainSerializer, SkipValidation

from agent.models.base import ignore
from agent.records import Result, Span, Turn
from agent.text import Language, language_of
from knowledge.users import LOCAL


@dataclass(frozen=True)
class Resume:
    """The user's answer to a result that was waiting."""

    paused: str
    approved: bool


@dataclass(frozen=True)
class Request:
    """The user's message, unchanged, and all that travels beside it."""

    message: str
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    """The current moment, in the user's zone."""
    user: str = LOCAL
    history: Sequence[Turn] = ()
    """The conversation's last few turns, oldest first."""
    span: Span | None = None
    input: str = ""
    """What the decision gave this call: the message, or the calculator's expression. A parser has none yet."""
    follows: bool = False
    """The router took the message to continue the last turn."""
    amends: bool = False
    """For a parser: `text` stood after "sorry, I meant" or the like. It alters the last question, not its answer."""
    forced: bool = False
    """The user picked this tool by hand."""
    resume: Resume | None = None
    emit: Callable[[str], None] = ignore
    """Shows the next piece of the answer at once. A tool that answers all at once need not call it."""
    queued: Callable[[bool], None] = ignore
    """Tells the user that the tool has begun, or ceased, to wait for a model."""
    documents: tuple[str, ...] | None = None
    """The collections and files to look in, if not all."""
    attached: tuple[str, ...] = ()
    """The names of the files that were uploaded with the message."""
    is_draft: bool = False
    """The message is still being typed, so a quick guess will do."""

    @property
    def text(self) -> str:
        """The part of the message that this call is for: all of it, unless it holds several requests."""
        return self.message[slice(*self.span)] if self.span else self.message

    @property
    def language(self) -> Language:
        return language_of(self.message)

    def earlier(self, tool: str) -> Result | None:
        """What a tool gave in the turn before this one, if it ran there."""
        results = self.history[-1].results if self.history else ()
        return next((result for result in reversed(results) if result.tool == tool), None)


@dataclass(frozen=True)
class Reading:
    """A parser's word that it has read the whole of a request."""

    summary: str
    """How it was read, in a few words of plain text, for the panel."""
    expression: str | None = None
    """The calculator's alone: what it should receive in place of the message."""
    follows: bool = False
    """The reading leans on the turn before."""


class Arguments(BaseModel):
    input: str = Field(description="The user's message, unchanged; for the calculator, the expression.")
    request: Annotated[Any, InjectedToolArg, PlainSerializer(ignore)] = None
    """LangChain dumps the arguments at each call, only to learn their names, and would copy the whole history."""


class Tool(BaseTool):
    """A tool as the router, the graph and the page know it. Its `description` is what a routing model reads."""

    args_schema: type[BaseModel] = Arguments
    name: str = Field(pattern=r"^[a-z][a-z0-9_-]*$")
    answer: Callable[[Request], Awaitable[Result | Sequence[Result]]]
    """Runs on the event loop that all turns share, so slow work belongs in a thread."""
    examples: Sequence[str] = ()
    """Messages that belong to this tool, for the classifier. With none, only its parser brings it a message."""
    showcase: dict[Language, str] = Field(default_factory=dict)
    """The example that the page offers, in each language."""
    parse: Callable[[Request], Reading | None] | None = None
    """Claims a request only if it can read all of `request.text`. It sees every message, so it must be quick."""
    refines: str | None = None
    """The name of another tool. This one's parser then sees only the requests that were routed to that one."""
    icon: str = "🔧"
    prepare: Callable[[], object] | None = None
    """Loads data ahead of the first request, in a background thread."""
    close: Callable[[], Awaitable[None]] | None = None
    subgraph: SkipValidation[Runnable[Any, Any] | None] = None
    """A workflow's compiled steps, for the diagram."""

    async def _arun(self, input: str, request: Request | None = None) -> Result | Sequence[Result]:
        return await self.answer(replace(request or Request(input), input=input))

    def _run(self, input: str, request: Request | None = None) -> Result | Sequence[Result]:
        raise NotImplementedError("Tools are asynchronous, so that a turn can be cancelled: use ainvoke.")


def examples_beside(module: str) -> list[str]:
    """The lines of the `examples.*.txt` files in a tool's package, given its `__file__`."""
    files = sorted(Path(module).parent.glob("examples.*.txt"))
    lines = (line for file in files for line in file.read_text(encoding="utf-8").splitlines())
    return [line for line in lines if line.strip() and not line.startswith("#")]
