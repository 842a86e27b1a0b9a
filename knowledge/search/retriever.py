"""Puts a question to some documents: first to the passages in its own language, then to those in the other."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from knowledge.models.encoder import Encoder
from knowledge.models.reranker import Reranker
from knowledge.records import Coverage, Findings, Passage
from knowledge.search.candidates import Candidate, Scope, gather
from knowledge.search.pipeline import PLAUSIBLE, Effort, Search
from knowledge.search.question import Question
from knowledge.search.weights import Weights, fitted

if TYPE_CHECKING:
    from knowledge.storage.store import DocumentStore

SURE = 0.75
"""A quote is put forward only where `proved` is at least this."""
ENOUGH = 0.5
SECOND = 0.35
"""`PLAUSIBLE`, for the passages in the second language."""
FOUND = 8
"""Passages that come with the quotes, to be shown or for a language model to read."""


class Retriever:
    def __init__(
        self,
        encoder: Encoder,
        english: Reranker | None,
        multilingual: Reranker | None,
        weights: Weights | None = None,
        effort: Effort | None = None,
    ) -> None:
        self.encoder, self._english, self._multilingual = encoder, english, multilingual
        self._weights, self._effort = fitted() if weights is None else weights, effort or Effort()

    @classmethod
    def default(cls, encoder: Encoder) -> "Retriever":
        return cls(encoder, Reranker("english"), Reranker("multilingual"))

    @property
    def rerankers(self) -> list[Reranker]:
        return [reranker for reranker in (self._english, self._multilingual) if reranker]

    def searches(self, question: Question, scope: Scope, store: "DocumentStore", least: int = 0) -> list[Search]:
        """One for each language that has candidates, in the order in which they are tried."""
        candidates = gather(question, scope, store, self.encoder, least)
        groups = [[c for c in candidates if c.is_foreign == is_foreign] for is_foreign in (False, True)]
        searches = [self._search(question, group, scope) for group in groups if group]
        exact = [question.exact(search.first_order[0].item.chunk.text) for search in searches]
        return searches[::-1] if exact[1:] > exact[:1] else searches

    def _search(self, question: Question, candidates: list[Candidate], scope: Scope) -> Search:
        reranker = self._multilingual if question.is_chinese or candidates[0].is_foreign else self._english
        return Search(question, candidates, scope.passages, self.encoder, reranker, self._weights, self._effort)


def coverage(searches: list[Search], *, rerank: bool) -> Coverage:
    worthwhile = [search for search in _worthwhile(searches) if rerank and search.plausible >= PLAUSIBLE]
    if worthwhile:
        best = _first_enough(worthwhile, lambda search: search.covered)
        return Coverage(best.covered, best.ranking[0].item.passage(best.covered), best.elliptical, best.own)
    best = max(_worthwhile(searches), key=lambda search: search.plausible)
    return Coverage(best.plausible, best.first_order[0].item.passage(best.plausible), best.elliptical, best.own)


def passages(searches: list[Search]) -> list[Passage]:
    best = _first_enough(list(_worthwhile(searches)), lambda search: search.covered)
    others = (scored.item.passage() for search in searches if search is not best for scored in search.first_order)
    return [*best.passages, *others]


def findings(searches: list[Search]) -> Findings:
    best = _first_enough(list(_worthwhile(searches)), lambda search: search.covered * search.answered)
    return Findings(tuple(best.passages[:FOUND]), tuple(best.quotes), best.covered, best.answered, best.proved)


def _worthwhile(searches: list[Search]) -> Iterator[Search]:
    yield searches[0]
    yield from (search for search in searches[1:] if search.plausible >= SECOND)


def _first_enough(searches: list[Search], probability: Callable[[Search], float]) -> Search:
    """The later ones are not even reranked if an earlier one will do."""
    if len(searches) == 1:
        return searches[0]
    return next((search for search in searches if probability(search) >= ENOUGH), None) or max(
        searches, key=probability
    )
