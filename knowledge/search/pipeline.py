"""The way of a question through its candidates. docs/documents.md draws it.

Each step is a small linear model, and is taken only when something asks for its result.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Generic, TypeVar

from knowledge.models.encoder import Encoder
from knowledge.models.reranker import Reranker
from knowledge.quoting import proof
from knowledge.quoting.quotes import CLOSE, LEAST, Excerpt, quotes
from knowledge.records import Passage, Quote
from knowledge.search import signals
from knowledge.search.candidates import Candidate
from knowledge.search.question import Question
from knowledge.search.signals import Signals
from knowledge.search.terms import scaled
from knowledge.search.weights import Weights

Item = TypeVar("Item")

PLAUSIBLE = 0.12
"""With less chance than this of being covered, a question is plainly about something else, and nothing is reranked."""
LIKELY = 0.06
"""A passage with this chance of being the right one has its sentences read."""
MAX_READ = 3
LONG_QUESTION = 240
"""In characters of English. A question is read again with each sentence, so a longer one gets one passage's alone."""
MOST_KEYWORDS = 0.7
"""A sentence with the amount asked for and this share of the keywords is quoted with its close rivals alone."""
MANY, SHORTNESS = 60, 0.28
"""`answered` is fitted on whole libraries. In fewer passages than this, a vague match is less likely the answer."""


@dataclass(frozen=True)
class Effort:
    """How much the reranker reads."""

    candidates: int = 8
    characters: int = 3600
    """Of English, in the candidates together; the first few are read whatever their length."""
    first_few: int = 3
    sure: float = 5
    """If the first candidate scores this much, and the most of the first few, no more are read."""


@dataclass(frozen=True)
class Scored(Generic[Item]):
    """A passage or a sentence, with its signals and the score that one step gave them."""

    item: Item
    signals: Signals
    score: float
    probability: float
    """That it is the right one, if any of those scored with it is."""


@dataclass(frozen=True)
class Search:
    """A question and its candidates in one language. With no reranker, each step has weights of its own."""

    question: Question
    candidates: Sequence[Candidate]
    searched: int
    """How many passages the candidates were chosen from."""
    encoder: Encoder
    reranker: Reranker | None
    weights: Weights
    effort: Effort

    @property
    def kind(self) -> str:
        return self._reranker.kind if self._reranker else "plain"

    @cached_property
    def first_order(self) -> list[Scored[Candidate]]:
        texts = [candidate.chunk.text for candidate in self.candidates]
        return self._ranked(self.candidates, texts, signals.of_candidates(self.candidates), "first_order")

    @cached_property
    def subject_signals(self) -> Signals:
        return signals.of_subject(self.question, self.first_order[0].item, self.candidates, self.searched)

    @cached_property
    def plausible(self) -> float:
        """`covered`, as far as it can be told without the reranker."""
        return bool(self.question.emphasis) * _logistic(self.subject_signals, self.weights["plausible"])

    @cached_property
    def elliptical(self) -> float:
        """That the question cannot be understood without one before it."""
        return self.question.is_asking * _logistic(signals.of_ellipsis(self.question), self.weights["elliptical"])

    @property
    def own(self) -> float:
        """That it asks about the user's own affairs."""
        return self.question.is_asking * signals.logistic(self.question.prior)

    @cached_property
    def ranking(self) -> list[Scored[Candidate]]:
        effort, shortlist = self.effort, self.first_order[: self.effort.candidates]
        texts = [scored.item.chunk.text for scored in shortlist]
        scores = self._reranked(texts[: effort.first_few])
        if scores[0] < max(effort.sure, *scores):
            within = sum(size <= scaled(effort.characters, texts[0]) for size in accumulate(map(len, texts)))
            scores += self._reranked(texts[len(scores) : within])
        read = list(zip(shortlist, scores, strict=False))
        rows = [signals.of_passage(self.question, first.item, first.score, score) for first, score in read]
        return self._ranked([first.item for first, _ in read], texts, rows, f"{self.kind}.passages")

    @cached_property
    def covered_signals(self) -> Signals:
        about = signals.of_subject(self.question, self.ranking[0].item, self.candidates, self.searched)
        return about | signals.of_reranker(self.question, [scored.signals["reranker"] for scored in self.ranking])

    @cached_property
    def covered(self) -> float:
        """That the documents answer the question, or plainly are its subject."""
        return _logistic(self.covered_signals, self.weights[f"{self.kind}.covered"])

    @cached_property
    def sentences(self) -> list[tuple[Scored[Candidate], Excerpt, list[Scored[int]]]]:
        """The likely passages, each with its sentences' numbers, best first."""
        is_long = len(self.question.text) > scaled(LONG_QUESTION, self.question.text)
        rivals = [] if is_long else self.ranking[1:MAX_READ]
        likely = [self.ranking[0], *(scored for scored in rivals if scored.probability >= LIKELY)]
        excerpts = [Excerpt(scored.item, scored.probability) for scored in likely]
        read = self._read([text for excerpt in excerpts for text in excerpt.own])
        return [(scored, each, self._sentences(each, read)) for scored, each in zip(likely, excerpts, strict=True)]

    @cached_property
    def quotes(self) -> list[Quote]:
        likely = (
            (passage.probability * sentence.probability, excerpt, sentence.item)
            for passage, excerpt, sentences in self.sentences
            if not self.question.is_mistaken_for(excerpt.text) or passage is self.ranking[0]
            for sentence in sentences
        )
        best = self.sentences[0][2][0].signals
        is_plain = best["gives_amount"] and best["keywords"] >= MOST_KEYWORDS
        return quotes(likely, CLOSE if is_plain else LEAST)

    @cached_property
    def answered_signals(self) -> Signals:
        passage, excerpt, sentences = self.sentences[0]
        read = "\n".join([excerpt.text, *(quote.text for quote in self.quotes)])
        best = passage.signals | {"probability": passage.probability}
        return signals.of_answer(self.question, self.covered_signals, best, sentences[0].signals, read)

    @cached_property
    def answered(self) -> float:
        """If the question is covered, that the quotes answer it."""
        if self.question.is_mistaken_for(self.ranking[0].item.chunk.text):
            return 0
        shortness = SHORTNESS * min(math.log(self.searched / MANY), 0)
        return signals.logistic(_linear(self.answered_signals, self.weights[f"{self.kind}.answered"]) + shortness)

    @cached_property
    def proved_signals(self) -> Signals:
        passage, excerpt, _ = self.sentences[0]
        rivals = [scored.item.chunk.text for scored in self.ranking[1:]]
        words = proof.of_words(self.question, f"{passage.item.record.name} {excerpt.text}", rivals)
        return {name: value * (not passage.item.is_foreign) for name, value in words.items()} | {
            "constant": 1,
            "answered": proof.log_odds(self.answered),
            "covered": proof.log_odds(self.covered),
        }

    @property
    def is_possible(self) -> bool:
        """The quotes hold the kind of thing that is asked for, and no code that only looks like the question's."""
        quoted = "\n".join(quote.text for quote in self.quotes)
        return bool(self.answered) and not proof.lacks_kind(self.question, quoted)

    @cached_property
    def proved(self) -> float:
        """That the quotes answer the question, once they are checked for its words and for what it asks."""
        return self.is_possible * _logistic(self.proved_signals, self.weights["proved"])

    @property
    def passages(self) -> list[Passage]:
        """All the candidates, best first."""
        rest = self.first_order[len(self.ranking) :]
        return [*(s.item.passage(s.probability) for s in self.ranking), *(s.item.passage() for s in rest)]

    @cached_property
    def _reranker(self) -> Reranker | None:
        return self.reranker if self.reranker and self.reranker.load() else None

    def _read(self, texts: Sequence[str]) -> dict[str, tuple[float, float]]:
        """Each text's reranker score and similarity. The models are quicker with all the sentences at once."""
        similarities = self.encoder.similarity(self.encoder.embed_all(texts) @ self.question.vector).tolist()
        return dict(zip(texts, zip(self._reranked(texts), similarities, strict=True), strict=True))

    def _sentences(self, excerpt: Excerpt, read: Mapping[str, tuple[float, float]]) -> list[Scored[int]]:
        texts = excerpt.own
        rows = [signals.of_sentence(self.question, text, *read[text], is_first=n == 0) for n, text in enumerate(texts)]
        return self._ranked(range(len(texts)), texts, rows, f"{self.kind}.sentences")

    def _reranked(self, texts: Sequence[str]) -> list[float]:
        return self._reranker.scores(self.question.whole, texts) if self._reranker else [0.0] * len(texts)

    def _ranked(
        self, items: Sequence[Item], texts: Sequence[str], rows: Sequence[Signals], step: str
    ) -> list[Scored[Item]]:
        """A softmax. Whatever the models think, only those with most of the question's exact terms have a chance."""
        scores = [_linear(row, self.weights[step]) for row in rows]
        exact = [self.question.exact(text) for text in texts[: len(items)]]
        most = max(exact)
        best = max(score for score, terms in zip(scores, exact, strict=True) if terms == most)
        odds = [math.exp(score - best) if terms == most else 0 for score, terms in zip(scores, exact, strict=True)]
        total = sum(odds)
        order = sorted(range(len(items)), key=lambda row: (-exact[row], -scores[row]))
        return [Scored(items[row], rows[row], scores[row], odds[row] / total) for row in order]


def _linear(row: Signals, weights: Mapping[str, float]) -> float:
    return sum(weights[name] * value for name, value in row.items())


def _logistic(row: Signals, weights: Mapping[str, float]) -> float:
    return signals.logistic(_linear(row, weights))
