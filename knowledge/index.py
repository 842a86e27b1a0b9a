"""The vectors and keywords of Chroma's passages, in memory.

Nothing here changes once it is made: a change gives a new shelf, so a search needs no lock and sees one version of
each document. A shelf is a few segments, so that adding a small file rebuilds only a small one.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
from numpy.typing import NDArray

from knowledge.entries import Entry, Record
from knowledge.splitting import Piece
from knowledge.words import is_chinese, keywords, numbered

MAX_SEGMENT = 8000
Integers = NDArray[np.integer]


@dataclass(frozen=True, slots=True)
class Item:
    """A passage, ready to be searched."""

    record: Record
    piece: Piece
    sentence_vectors: NDArray[np.int8]
    keywords: NDArray[np.uint32]
    sentence_of: NDArray[np.uint16]
    """Where each keyword stands: 0 for the heading and the file's name, then the sentences from 1."""
    chinese: bool

    @classmethod
    def of(cls, record: Record, entry: Entry) -> "Item":
        piece = entry.piece
        parts = [keywords(text) for text in (f"{PurePath(record.name).stem} {piece.heading}", *piece.parts)]
        sentence_of = np.repeat(np.arange(len(parts), dtype=np.uint16), [len(part) for part in parts])
        words = numbered(word for part in parts for word in part)
        return cls(record, piece, entry.sentence_vectors, words, sentence_of, is_chinese(piece.text))


class Segment:
    """Passages with a matrix of their vectors and an inverted index of their keywords."""

    def __init__(self, items: Sequence[Item], vectors: NDArray[np.float32]) -> None:
        self.items = items
        self.vectors = vectors
        self.versions = {item.record.version for item in items}
        self.chinese = np.array([item.chinese for item in items])
        self.lengths = np.array([len(item.keywords) for item in items])
        words = np.concatenate([item.keywords for item in items]).astype(np.int64)
        pairs, counts = np.unique(words << 24 | np.repeat(np.arange(len(items)), self.lengths), return_counts=True)
        self._words = (pairs >> 24).astype(np.uint32)
        self._rows = (pairs & 0xFFFFFF).astype(np.int32)
        self._counts = counts.astype(np.uint16)

    @classmethod
    def of(cls, record: Record, entries: Sequence[Entry]) -> "Segment":
        return cls([Item.of(record, entry) for entry in entries], np.stack([entry.vector for entry in entries]))

    def cosines(self, vector: NDArray[np.float32]) -> NDArray[np.float32]:
        # `@` would wake a second pool of threads, which then competes with the encoder's.
        cosines: NDArray[np.float32] = np.einsum("ij,j->i", self.vectors, vector)
        return cosines

    def postings(self, words: NDArray[np.uint32]) -> tuple[Integers, Integers, Integers]:
        """For each passage that holds one of the words: which word, which passage, and how often."""
        starts = self._words.searchsorted(words)
        sizes = self._words.searchsorted(words, "right") - starts
        which = np.repeat(np.arange(len(words)), sizes)
        at = np.arange(len(which)) + (starts - sizes.cumsum() + sizes)[which]
        return which, self._rows[at], self._counts[at]

    def without(self, versions: Collection[str]) -> list["Segment"]:
        if self.versions.isdisjoint(versions):
            return [self]
        rows = [row for row, item in enumerate(self.items) if item.record.version not in versions]
        return [Segment([self.items[row] for row in rows], self.vectors[rows])] if rows else []


Shelf = tuple[Segment, ...]
"""One owner's passages."""


def only(shelf: Shelf, version: str) -> Shelf:
    """One document's part of a shelf."""
    holding = (segment for segment in shelf if version in segment.versions)
    return tuple(part for segment in holding for part in segment.without(segment.versions - {version}))


def restocked(shelf: Shelf, added: Sequence[Segment], removed: Collection[str]) -> Shelf:
    """The shelf with more passages, and without those of some versions."""
    groups: list[list[Segment]] = []
    for segment in [*(kept for old in shelf for kept in old.without(removed)), *added]:
        groups.append([segment])
        while len(groups) > 1 and _belong_together(*(sum(len(part.items) for part in g) for g in groups[-2:])):
            groups[-2:] = [groups[-2] + groups[-1]]
    return tuple(map(_merged, groups))


def _belong_together(older: int, newer: int) -> bool:
    """Like sizes merge, so a passage is copied only a few times in its life."""
    return older <= max(4 * newer, 200) and older + newer <= MAX_SEGMENT


def _merged(group: list[Segment]) -> Segment:
    if len(group) == 1:
        return group[0]
    return Segment([item for part in group for item in part.items], np.concatenate([part.vectors for part in group]))
