"""The passages that may answer a question: Chroma's nearest, and those with the best keywords."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from knowledge.ingest.splitting import Chunk
from knowledge.models.encoder import Encoder
from knowledge.reading.tables import has_prose
from knowledge.records import Passage
from knowledge.search.keywords import Address
from knowledge.search.question import Question
from knowledge.search.terms import is_chinese
from knowledge.storage.catalogue import Snapshot
from knowledge.storage.entries import Entry

if TYPE_CHECKING:
    from knowledge.storage.store import DocumentStore

NEAREST = 40
BY_KEYWORDS = 24
FEW = 100
"""A filter costs Chroma more than this many further results do."""


@dataclass(frozen=True)
class LocatedPassage:
    """A passage among its document's others."""

    record: Entry
    chunks: Sequence[Chunk]
    number: int

    @property
    def chunk(self) -> Chunk:
        return self.chunks[self.number]

    def passage(self, score: float = 0, text: str = "") -> Passage:
        place = ", ".join(filter(None, (self.chunk.heading, self.chunk.place)))
        address, pages = f"{self.record.version}:{self.number}", self.chunk.pages if self.record.files else ()
        is_row = self.record.tables and "; " in self.chunk.body and not has_prose(re.split("; |\n", self.chunk.body))
        return Passage(self.record.name, text or self.chunk.text, place, score, address, pages, is_row)


@dataclass(frozen=True)
class Candidate(LocatedPassage):
    """A passage that a search has found, with its scores before reranking."""

    similarity: float
    bm25: float
    is_foreign: bool
    """It is not in the question's language."""


@dataclass(frozen=True)
class Scope:
    """The documents that a question is put to."""

    snapshot: Snapshot
    records: Mapping[str, Entry]
    """By version."""

    @cached_property
    def passages(self) -> int:
        return sum(record.passages for record in self.records.values())


def gather(
    question: Question, scope: Scope, store: "DocumentStore", encoder: Encoder, least: int = 0
) -> list[Candidate]:
    cosines = _nearest(question, scope, store, min(max(NEAREST, least), scope.passages))
    scores = scope.snapshot.keywords.best(question.emphasis, scope.records, BY_KEYWORDS)
    # What the other search missed is taken to be just short of its last.
    least_cosine = min(cosines.values(), default=0)
    least_score = min(scores.values()) * 0.7 if len(scores) == BY_KEYWORDS else 0
    candidates = []
    for version, number in sorted(cosines | scores):
        chunks = scope.snapshot.chunks[version]
        similarity = encoder.similarity(cosines.get((version, number), least_cosine))
        is_foreign = is_chinese(chunks[number].body[:120]) != question.is_chinese
        bm25 = scores.get((version, number), least_score)
        candidates.append(Candidate(scope.records[version], chunks, number, similarity, bm25, is_foreign))
    return candidates


def _nearest(question: Question, scope: Scope, store: "DocumentStore", count: int) -> dict[Address, float]:
    """Chroma filters by the scope's versions, each of which has one owner. Where few rows are out, we drop them."""
    if (others := scope.snapshot.passages - scope.passages) <= FEW:
        found = store.nearest(question.vector, count + others)
        inside = [(address, cosine) for address, cosine in found.items() if address[0] in scope.records]
        if len(inside) >= count:  # and not crowded out by a document that is still being written
            return dict(inside[:count])
    return store.nearest(question.vector, count, scope.records)
