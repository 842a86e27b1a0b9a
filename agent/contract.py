"""What a tool declares, and what it is given."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any, Literal

from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool, InjectedToolArg
from pydantic import BaseModel, Field, PlainSerializer, PositiveFloat, SkipValidation

from agent.language.spoken_of import only_one
from agent.models.base import ignore
from agent.records import ModelCall, Result, Source, Span, Turn, Value
from agent.runtime.threads import on_loop
from agent.text import Language, language_of
from knowledge.common.users import LOCAL

RECENT = 3
"""How many turns back "there" and "then" may point at the user's own words, and an offer may take a value."""
SHOWN = 2
"""How many of the closest passages an offer may take a value from."""
PROVED = 0.99
"""The confidence in a reading that uses every word and assumes nothing."""


@dataclass(frozen=True)
class Resume:
    """The user's answer to a result that was waiting."""

    paused: str
    approved: tuple[bool, ...]
    """For each of its `waiting` actions."""


@dataclass(frozen=True)
class Request:
    """The user's message, unchanged, and all that travels beside it."""

    message: str
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    """The current moment, in the user's zone."""
    user: str = LOCAL
    history: Sequence[Turn] = ()
    """The conversation's last few turns, oldest first."""
    steps: Sequence[Result] = ()
    """In a chain, the results of this turn's earlier steps."""
    span: Span | None = None
    input: str = ""
    """What the decision gave this call: the message, or the calculator's expression. A parser has none yet."""
    proposal: str = ""
    """A trusted model's restatement of `text`, standing by itself. Nothing in it has been checked."""
    model_calls: list[ModelCall] = field(default_factory=list, compare=False)
    """The turn's calls to a model so far. All of a turn's requests share this one list."""
    follows: bool = False
    """The router took the message to continue the last turn."""
    amends: bool = False
    """`text` stood after "sorry, I meant" or the like. It alters the last question, not its answer."""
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
    instructions: str = ""
    """The caller's system prompt, for a tool that has a model write its answer."""
    is_replay: bool = False
    """It was answered before, and is read again only for its values. Nothing may be changed, or paid for."""
    is_draft: bool = False
    """The message is still being typed, so a quick guess will do."""
    waits: bool = True
    """The caller waits for the documents however long they take to index, as a program does and a person does not."""

    @property
    def text(self) -> str:
        """The part of the message that this call is for: all of it, unless it holds several requests."""
        return self.message[slice(*self.span)] if self.span else self.message

    @property
    def language(self) -> Language:
        return language_of(self.message)

    def earlier(self, tool: str) -> Result | None:
        """What a tool gave just before: in this turn's earlier steps, or else in the turn before."""
        results = next(self._results(), ())
        return next((result for result in reversed(results) if result.tool == tool), None)

    def values(self, *kinds: str) -> list[list[Value]]:
        """The values of these kinds that each recent turn gave, the latest turn first.

        "That" means the first list alone. It is empty after a turn that gave none, which hides those before it.
        """
        turns = [[value for result in results for value in result.values] for results in self._results()]
        return [[value for value in values if value.kind in kinds] for values in turns] or [[]]

    def candidates(self) -> list[list[Value]]:
        """The amounts that an offer may take up: as `values`, with those of passages that were only shown."""
        from agent.language.values import values_in  # A program that uses the router alone does not need it.

        def amounts(result: Result) -> Iterator[Value]:
            shown = (values_in(each.text, each.source) for each in result.sources[:SHOWN] if not result.value)
            return (value for value in chain(result.values, *shown) if value.kind == "amount")

        return [[value for result in turn for value in amounts(result)] for turn in islice(self._results(), RECENT)]

    def recalled(self, kind: Literal["place", "date"]) -> str | None:
        """The one that was last spoken of: as a result's value, or in the user's words where no result has one."""
        queries = [*([""] if self.steps else []), *(turn.query for turn in reversed(self.history))]
        for back, (values, query) in enumerate(zip(self.values(kind), queries, strict=False)):
            if values:
                return values[-1].value
            if back < RECENT and (said := only_one(kind, query, self.now)):
                return said
        return None

    def _results(self) -> Iterator[Sequence[Result]]:
        if self.steps:
            yield self.steps
        yield from (turn.results for turn in reversed(self.history))


@dataclass(frozen=True)
class Reading:
    """A complete parse of a request."""

    summary: str
    """How it was read, in a few words of plain text, for the panel."""
    expression: str | None = None
    """What a tool with an `input_check` should receive in place of the message."""
    follows: bool = False
    """The reading leans on the turn before."""
    confidence: float = PROVED
    is_proved: bool = True
    """If not, the request is this tool's, and it will ask or offer."""


@dataclass(frozen=True)
class Offer:
    """A likely reading that is not proved, as a whole message that the tool's parser reads with no history."""

    message: str
    probability: float
    """That this is what the user meant."""


@dataclass(frozen=True)
class Relevance:
    """A tool's own estimate that an open question is one for it."""

    probability: float
    source: Source | None = None
    """The passage that the estimate rests on."""
    follows: float = 0
    """The probability that the message goes on from this tool's last answer, if it gave the last."""
    reason: str = "relevant"
    """Where there is no source: a key of `router/reasons.toml`."""
    is_proved: bool = False
    """It has read the whole request, and assumed nothing."""
    is_possible: bool = False
    """It may be this tool's though the words do not match, and a model could tell."""
    is_weak: bool = False
    """It overrides only the fallback tool."""

    def __post_init__(self) -> None:
        if not 0 <= self.probability <= 1:
            raise ValueError(f"A relevance is from 0 to 1, and not {self.probability}.")


@dataclass(frozen=True)
class InputCheck:
    """For a tool that receives what was extracted, an expression or its arguments as JSON, in place of the message."""

    is_possible: Callable[[Request], bool]
    """Whether a model could find an expression in a message that the parser could not read."""
    fault: Callable[[str, Request], tuple[str, str] | None]
    """Why a model's expression is refused, if it is: a key of `router/reasons.toml`, and its detail."""
    extract: Callable[[Request], Reading] | None = None
    """For a tool with no parser: what code can read from a request that was routed to it."""


class WrongType(TypeError):
    """A tool returned something of this type."""


class ToolTimeout(TimeoutError):
    """A tool did not answer within so many seconds."""


class Arguments(BaseModel):
    """What LangChain passes to any of our tools."""

    input: str = Field(description="The user's message, unchanged; for the calculator, the expression.")
    request: Annotated[Any, InjectedToolArg, PlainSerializer(ignore)] = None
    """LangChain dumps the arguments at each call, only to learn their names, and would copy the whole history."""


class Tool(BaseTool):
    """A tool as the router, the graph and the page know it. Its `description` is what a routing model reads."""

    args_schema: type[BaseModel] = Arguments
    name: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")
    description_zh: str = ""
    """For the list that answers "what can you do?" in Chinese."""
    answer: Callable[[Request], Awaitable[Result | Sequence[Result]]]
    """Runs on an event loop that turns share, so slow work belongs in a thread."""
    examples: Sequence[str] = ()
    """Messages that belong to this tool, for the classifier. With none, only its parser brings it a message."""
    showcase: dict[Language, str] = Field(default_factory=dict)
    """The example that the page offers, in each language."""
    parse: Callable[[Request], Reading | None] | None = None
    """Claims a request only if it can read all of `request.text`. It sees every message, so it must be quick."""
    parses_all: bool = False
    """Its parser reads nearly all that is its own, so a message that it has declined gets a closer look."""
    is_fallback: bool = False
    """It takes what fits no other tool."""
    relevance: Callable[[Request], Relevance | float | None] | None = None
    """Asked about each open question, in a thread. None means that it has nothing to go by."""
    suggest: Callable[[Request], Iterable[Offer]] | None = None
    """Its likely readings of a request that nothing has proved. Asked in a thread, whichever tool got the request."""
    replays: bool = False
    """It honours `Request.is_replay`, so a caller's own history may be run through it."""
    reads_history: bool = True
    """It can use the turn before, so a follow-up to its answer comes back to it."""
    looks_up: bool = False
    """It finds facts, so the same message may go on to a tool that `takes_values`: a rate, and then the sum."""
    takes_any_text: bool = False
    """It works on words that the user hands over, so a "don't" among them is not meant for it."""
    takes_values: bool = False
    """It works on the values of earlier results."""
    restating: str = ""
    """How a routing model should restate a request for it, as `Request.proposal`."""
    holdings: Callable[[Request], str] | None = None
    """A few lines on what it has for this user, such as their files, for a routing model. Asked in a thread."""
    input_check: InputCheck | None = None
    timeout: PositiveFloat | None = None
    """In seconds."""
    refines: str | None = None
    """The name of another tool. This one's parser then sees only the requests that were routed to that one."""
    icon: str = "🔧"
    prepare: Callable[[], object] | None = None
    """Loads data ahead of the first request, in a background thread."""
    close: Callable[[], Awaitable[None]] | None = None
    subgraph: SkipValidation[Runnable[Any, Any] | None] = None
    """A workflow's compiled steps, for the diagram."""

    _loop: asyncio.AbstractEventLoop | None = None

    def stay_on(self, loop: asyncio.AbstractEventLoop) -> None:
        """A tool that has connections to `close` always answers on this loop. Any other does on its caller's."""
        self._loop = loop if self.close else None

    async def _arun(self, input: str, request: Request | None = None) -> Result | Sequence[Result]:
        try:
            async with asyncio.timeout(self.timeout) as limit:
                given = await on_loop(self._loop, self._answer(replace(request or Request(input), input=input)))
        except TimeoutError:
            if limit.expired():
                raise ToolTimeout(f"{self.timeout:g}") from None
            raise
        return self._named(given) if not isinstance(given, list | tuple) else list(map(self._named, given))

    def _run(self, input: str, request: Request | None = None) -> Result | Sequence[Result]:
        with ThreadPoolExecutor(1) as thread:  # The caller's own thread may be running a loop.
            return thread.submit(asyncio.run, self._arun(input, request)).result()

    async def _answer(self, request: Request) -> object:
        return await self.answer(request)

    def _named(self, result: object) -> Result:
        if not isinstance(result, Result):
            raise WrongType(type(result).__name__)
        return result if result.tool else result.model_copy(update={"tool": self.name})


def examples_in(folder: Path, kind: str = "*") -> list[str]:
    """The lines of the `examples.*.txt` files in a tool's package."""
    files = sorted(folder.glob(f"examples.{kind}.txt"))
    lines = (line for file in files for line in file.read_text(encoding="utf-8").splitlines())
    return [line for line in lines if line.strip() and not line.startswith("#")]
