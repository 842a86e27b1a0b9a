"""Measures how passages and their sentences match a query, by meaning and by keywords."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from knowledge.encoder import Vectors, unit
from knowledge.index import Integers, Item, Shelf
from knowledge.rarity import is_word, surprises
from knowledge.words import is_chinese, keywords, numbered

MAX_QUERY = 1000
"""Of a longer message, keywords are taken from the start and the end."""
EARLIER_WEIGHT = 0.4
NEARBY = 4
"""How many passages on each side of one are taken to share its subject."""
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
class Matches:
    """A few passages against a query. Their sentences are numbered through, and each keyword has a column."""

    items: Sequence[Item]
    starts: Integers
    """Each passage's first sentence."""
    passage_of: Integers
    sentence_cosines: Floats
    sentence_holds: NDArray[np.bool_]
    """A sentence counts as holding its heading's keywords too."""
    passage_holds: NDArray[np.bool_]


class Survey:
    """Every passage of a shelf against a query."""

    def __init__(self, shelf: Shelf, query: Query) -> None:
        self.query = query
        self._shelf = shelf
        self._words = numbered(query.keywords)
        self._starts = [0, *accumulate(len(segment.items) for segment in shelf)]
        self.cosines = np.concatenate([segment.cosines(query.vector) for segment in shelf])
        self.foreign = np.concatenate([segment.chinese for segment in shelf]) != query.chinese
        """Which passages are in the other language."""
        postings = [segment.postings(self._words) for segment in shelf]
        which, rows, counts = (np.concatenate(column) for column in zip(*postings, strict=True))
        rows = rows + np.repeat(self._starts[:-1], [len(found[0]) for found in postings])
        holding = np.bincount(which, minlength=len(self._words))
        self.surprises = surprises(query.keywords) * query.emphasis
        """How rare each keyword is in the language."""
        on_shelf = np.log(1 + (len(self.cosines) - holding + 0.5) / (holding + 0.5)) * query.emphasis
        counts_at_all = (holding > 0) | np.array([is_word(keyword) for keyword in query.keywords], np.bool_)
        self.weights = shares(np.sqrt(self.surprises * on_shelf) * counts_at_all)
        """What each keyword counts for, by its rarity in the language and on the shelf."""
        lengths = np.concatenate([segment.lengths for segment in shelf])
        damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * lengths[rows] / (lengths.mean() or 1))
        self.bm25 = np.bincount(
            rows, self.weights[which] * counts * (SATURATION + 1) / (counts + damping), len(lengths)
        )
        """As a share of what a passage of usual length would score with each keyword once."""

    def matches(self, rows: Integers) -> Matches:
        items = [self._item(row) for row in rows]
        sizes = [len(item.sentence_vectors) for item in items]
        starts = np.cumsum([0, *sizes[:-1]])
        passage_of = np.repeat(np.arange(len(items)), sizes)
        # Here each passage has a row for its heading, ahead of its sentences'.
        headings = starts + np.arange(len(items))
        holds = np.zeros((len(items) + len(passage_of), len(self._words)), np.bool_)
        row_of = np.concatenate([item.sentence_of + first for item, first in zip(items, headings, strict=True)])
        word, where = np.nonzero(self._words[:, None] == np.concatenate([item.keywords for item in items]))
        holds[row_of[where], word] = True
        sentence_holds = np.delete(holds, headings, axis=0) | holds[headings[passage_of]]
        vectors = unit(np.concatenate([item.sentence_vectors for item in items], dtype=np.float32))
        cosines = np.einsum("ij,j->i", vectors, self.query.vector)
        return Matches(items, starts, passage_of, cosines, sentence_holds, np.logical_or.reduceat(holds, headings))

    def held_near(self, row: int) -> NDArray[np.bool_]:
        """Which keywords a passage holds, or those around it in its document."""
        record = self._item(row).record
        around = map(self._item, range(max(row - NEARBY, 0), min(row + NEARBY + 1, len(self.cosines))))
        words = np.concatenate([item.keywords for item in around if item.record is record])
        held: NDArray[np.bool_] = (self._words[:, None] == words).any(axis=1)
        return held

    def _item(self, row: int) -> Item:
        at = bisect_right(self._starts, row) - 1
        return self._shelf[at].items[row - self._starts[at]]


def shares(amounts: Floats) -> Floats:
    scaled: Floats = amounts / (amounts.sum() or 1)
    return scaled
