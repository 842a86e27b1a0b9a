"""What `Knowledge` gives its callers."""

from dataclasses import dataclass
from datetime import datetime

Span = tuple[int, int]


@dataclass(frozen=True)
class Document:
    id: str
    """Tells apart an owner's documents of the same name; `remove` takes it."""
    name: str
    size: int
    """The file's, in bytes."""
    passages: int
    added: datetime
    shared: bool
    """Everybody can search it. If not, it is the asking visitor's own."""
    in_folder: bool
    """It comes from the documents folder."""


@dataclass(frozen=True)
class Sentence:
    span: Span
    """Where it stands in its passage's text."""
    score: float


@dataclass(frozen=True)
class Passage:
    source: str
    """The file's name."""
    text: str
    place: str = ""
    """Its heading, and its page, slide or sheet."""
    score: float = 0
    """How well it fits the query, from 0 to 1."""
    sentences: tuple[Sentence, ...] = ()
    """Its sentences in their order, each with its chance of being the answer if any passage holds one."""


@dataclass(frozen=True)
class Findings:
    passages: tuple[Passage, ...] = ()
    probability: float = 0
    """That the user's documents cover the query."""
    mentioned: float = 0
    """The share of the query's keywords that the best passage holds, where rare ones count for more."""


@dataclass(frozen=True)
class Coverage:
    probability: float
    """That the user's documents cover the question."""
    passage: Passage | None
    """The best passage, however weak; None where there are no documents."""
