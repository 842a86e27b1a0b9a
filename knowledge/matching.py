"""Measures how passages and their sentences match a query, by meaning and by keywords."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knowledge.encoder import Vectors, unit
from knowledge.index import Item, Shelf
from knowledge.words import is_chinese, keywords, numbered

MAX_QUERY = 1000
"""Of a longer message, keywords are taken from the start and the end."""
EARLIER_WEIGHT = 0.4
# BM25's two constants: how soon repeats of a word stop counting, and how much length counts against a passage.
SATURATION, LENGTH_PENALTY = 0.9, 0.4

Floats = NDArray[np.floating]


@dataclass(frozen=True)
class Query:
    text: str
    vector: Vectors
    keywords: Sequence[str]
    emphasis: Floats
    """For each keyword: 1, or less if it comes from the question before."""
    chinese: bool

    @classmethod
    def of(cls, text: str, vector: Vectors) -> "Query":
        if len(text) > MAX_QUERY:
            text = f"{text[: MAX_QUERY // 2]} {text[-MAX_QUERY // 2 :]}"
        words = list(dict.fromkeys(keywords(text)))
        return cls(text, vector, words, np.ones(len(words)), is_chinese(text))

    def after(self, earlier: "Query") -> "Query":
        """This query as a follow-up. Its own words lead, or the earlier answer would win again."""
        more = [word for word in earlier.keywords if word not in self.keywords]
        emphasis = np.concatenate([self.emphasis, np.full(len(more), EARLIER_WEIGHT)])
        vector = unit(self.vector + np.float32(2 * EARLIER_WEIGHT) * earlier.vector)
        return Query(self.text, vector, [*self.keywords, *more], emphasis, self.chinese)


@dataclass(frozen=True)
class Match:
    """One passage against a query."""

    item: Item
    cosine: float
    bm25: float
    """As a share of what a passage of usual length would score with each keyword once."""
    sentence_cosines: Floats
    holds: NDArray[np.bool_]
    """A column for each keyword; a row for the heading, then one for each sentence."""


class Survey:
    """Every passage of a shelf against a query."""

    def __init__(self, shelf: Shelf, query: Query) -> None:
        self.query = query
        self._shelf = shelf
        self._words = numbered(query.keywords)
        self._starts = np.cumsum([0, *(len(segment.items) for segment in shelf)])
        self.cosines = np.concatenate([segment.cosines(query.vector) for segment in shelf])
        self.foreign = np.concatenate([segment.chinese for segment in shelf]) != query.chinese
        postings = [segment.postings(self._words) for segment in shelf]
        which, rows, counts = (np.concatenate(column) for column in zip(*postings, strict=True))
        rows = rows + np.repeat(self._starts[:-1], [len(found[0]) for found in postings])
        self.holding = np.bincount(which, minlength=len(self._words))
        """How many passages hold each keyword."""
        rarity = np.log(1 + (len(self.cosines) - self.holding + 0.5) / (self.holding + 0.5)) * query.emphasis
        self.weights: Floats = rarity / (rarity.sum() or 1)
        lengths = np.concatenate([segment.lengths for segment in shelf])
        damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * lengths[rows] / (lengths.mean() or 1))
        self.bm25 = np.bincount(
            rows, self.weights[which] * counts * (SATURATION + 1) / (counts + damping), len(lengths)
        )

    def match(self, row: int) -> Match:
        at = int(self._starts.searchsorted(row, "right")) - 1
        item = self._shelf[at].items[row - self._starts[at]]
        holds = np.zeros((len(item.piece.sentences) + 1, len(self._words)), np.bool_)
        where, word = np.nonzero(item.keywords[:, None] == self._words)
        holds[item.sentence_of[where], word] = True
        cosines = unit(item.sentence_vectors.astype(np.float32)) @ self.query.vector
        return Match(item, float(self.cosines[row]), float(self.bm25[row]), cosines, holds)
