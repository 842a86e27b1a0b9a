"""What a turn leaves behind. The page, the API, the history and the exports render these and nothing else."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Stage = Literal["user", "correction", "follow-up", "rule", "classifier", "model", "fallback"]
StepStatus = Literal["done", "failed", "skipped", "declined", "unknown"]
"""A call that changes something, and gave no answer that can be used, is `unknown`."""
Span = tuple[int, int]
"""The start and end of a part of a text, as in a slice."""


class Record(BaseModel):
    """The base of all that is stored with a turn."""

    model_config = ConfigDict(frozen=True)


class Call(Record):
    """One tool to run. `input` is the user's message unchanged, or the calculator's expression."""

    tool: str
    input: str
    span: Span | None = None
    """The part of the message that this call is for, where the message holds several requests."""
    follows: bool = False
    """The message continues the turn before it."""
    amends: bool = False
    """Its span stood after "sorry, I meant" or the like."""
    proposal: str = ""
    """The request as a model restated it. It travels beside the message, and the tool checks it before any use."""
    proved: bool = False
    """Its tool's parser read the whole request, and assumed nothing."""
    chained: bool = False
    """It waits for the calls before it, and takes values from their results."""


class Attempt(Record):
    """What one stage of the cascade made of the message."""

    stage: Stage
    decided: bool
    reason: str
    """A key of `router/reasons.toml`, which words it in each language."""
    detail: str = ""
    elapsed_ms: float = 0


class Word(Record):
    """A part of the message, and how much it weighed for the chosen tool: 1 for the heaviest."""

    text: str
    span: Span
    weight: float


class Refusal(Record):
    """Something that a routing model proposed and the guard did not let through."""

    tool: str
    proposed: str
    reason: str
    """A key of `router/reasons.toml`."""
    detail: str = ""


class Source(Record):
    """A passage of a document."""

    source: str
    place: str = ""
    """Its heading, and its page, slide or sheet."""
    text: str
    marks: tuple[Span, ...] = ()
    """The sentences of `text` that support the answer."""
    score: float = 0
    address: str = ""
    pages: tuple[int, ...] = ()
    """Of a PDF or a picture, which `address` finds again until the document changes."""


class Evidence(Record):
    """Why the router chose as it did."""

    why: str = ""
    attempts: tuple[Attempt, ...] = ()
    words: tuple[Word, ...] = ()
    example: str | None = None
    """The chosen tool's example that is most like the message."""
    fit: float | None = None
    """A `Router`'s: how well the message fits the nearest route, which its threshold is compared with."""
    passage: Source | None = None
    reply: str | None = None
    """The routing model's reply, as it came."""
    refusals: tuple[Refusal, ...] = ()
    possible: tuple[str, ...] = ()
    """The tools whose own checks did not rule the message out."""
    untrusted: tuple[Call, ...] = ()
    """What a model proposed that has not passed its trial. These can only become offers."""


class Decision(Record):
    """The router's choice. It has no field that could hold an answer."""

    calls: tuple[Call, ...]
    stage: Stage
    confidence: float
    scores: dict[str, float]
    evidence: Evidence = Evidence()
    left_out: int = 0
    """How many of the message's requests were past the limit on calls."""
    elapsed_ms: float = 0


class Step(Record):
    """Work inside a tool: a workflow's step or condition, or a specialist's call to an MCP tool."""

    name: str
    status: StepStatus
    input: str = ""
    output: str = ""
    elapsed_ms: float = 0


class Action(Record):
    """A call that changes something, and so waits for the user's yes."""

    tool: str
    arguments: dict[str, Any]


class File(Record):
    """A text file for the user to download."""

    name: str
    media_type: str
    content: str


class Bar(Record):
    """One bar of a chart."""

    label: str
    size: float
    text: str


class Value(Record):
    """A typed value that a result carries, for later steps and turns to take up whichever tool gave it."""

    kind: Literal["amount", "date", "moment", "period", "place", "rows"]
    value: str
    """An amount as an exact decimal or fraction; a date, moment or period (first/last) in ISO 8601; a place's label;
    or the table and filter of some rows, as JSON. A percentage is the number before its sign."""
    unit: str = ""
    """An amount's: a symbol of `language/units.toml`, `%` or `workday`."""
    per: tuple[str, ...] = ()
    """What a rate is for: units, or `person`."""
    text: str = ""
    """As it was written."""
    context: str = ""
    """The words that say what it is: a quote's sentence, or a table's reading."""
    origin: str = ""
    """The file that it came from, or else the tool."""
    is_quoted: bool = False
    """It stands in a quote, beside any conditions there, and is not itself the answer."""


class Proof(Record):
    """Where a figure or a date in a model's text stands."""

    span: Span
    """In the result's `text`."""
    origin: Literal["passage", "message", "result"]
    words: str
    """The sentence that holds it."""
    source: int | None = None
    """The number by which that passage is cited."""


class ModelCall(Record):
    """One call to a language model, and what code made of the reply."""

    purpose: str
    """The tool that asked, or `route`."""
    model: str
    asked: str
    """The last message of the prompt."""
    reply: str = ""
    checked: str = ""
    """What code checked and found to hold, as a sentence."""
    refused: str = ""
    """Why the reply was not used, as a sentence."""
    input_tokens: int = 0
    output_tokens: int = 0
    """As the server counted them, or else estimated."""
    elapsed_ms: float = 0


class Result(Record):
    """What a tool gave. `value` is for programs and later steps; `text` is Markdown, for people."""

    tool: str = ""
    """Left empty, it becomes the name of the tool that gave it."""
    ok: bool = True
    text: str
    value: str | None = None
    elapsed_ms: float = 0
    call: int = 0
    """Which of the decision's calls this answers. A workflow gives several results for one call."""
    values: tuple[Value, ...] = ()
    """What "that" may mean next."""
    taken: tuple[Value, ...] = ()
    """The values of earlier results that went into this one."""
    suggestions: tuple[str, ...] = ()
    """Up to three offers, the likeliest first. Each is a whole message that a tool can prove with no history."""
    memo: dict[str, Any] = {}
    """How the tool read the request, as JSON data, so that a follow-up can amend it."""
    asks: bool = False
    """The tool asked a question, and the next message may complete the request."""
    incomplete: Literal["length", "stopped", "broken", "interrupted"] | None = None
    offers: str | None = None
    """Another tool that may do better."""
    sources: tuple[Source, ...] = ()
    """The passages that `text` cites as [1], [2] and so on."""
    proofs: tuple[Proof, ...] = ()
    query: str = ""
    """The SQL that a model wrote and code ran."""
    needs_model: bool = False
    """A connected model would probably have answered."""
    steps: tuple[Step, ...] = ()
    files: tuple[File, ...] = ()
    chart: tuple[Bar, ...] = ()
    waiting: tuple[Action, ...] = ()
    paused: str | None = Field(default=None, exclude=True, repr=False)
    """What the tool needs to go on after `waiting` is answered. It is stored apart and never shown."""


class Turn(Record):
    """One message, and all that came of it."""

    id: str
    query: str
    decision: Decision
    results: tuple[Result, ...]
    answer: str
    created: datetime
    timezone: str
    conversation: str | None = None
    corrects: str | None = None
    """The id of the turn that this one answers again, with another tool."""
    timings: dict[str, float] = {}
    """Milliseconds spent in `route`, `guard`, `tools` and `compose`."""
    documents: tuple[str, ...] | None = None
    """The collections and files that it was confined to."""
    attached: tuple[str, ...] = ()
    """The names of the files that were uploaded with it."""
    model_calls: tuple[ModelCall, ...] = ()

    @property
    def waiting(self) -> tuple[Action, ...]:
        """The actions that wait for the user's yes."""
        return tuple(action for result in self.results for action in result.waiting)


class Correction(Record):
    """A user's word that a message belongs to another tool. Its id is that of the corrected turn."""

    id: str
    text: str
    tool: str
    was: str
    created: datetime
    context: str | None = None
    """What came before a message that leans on it, such as "and in Paris?". The correction holds there alone."""


class Conversation(Record):
    id: str
    title: str
    """The start of its first message."""
    updated: datetime
