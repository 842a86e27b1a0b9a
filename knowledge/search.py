"""Ranking: all passages by their vector and BM25, then the best few by their sentences too."""

from dataclasses import dataclass

import numpy as np

from knowledge.encoder import Vectors, unit
from knowledge.index import Item, Shelf
from knowledge.records import Coverage, Passage, Sentence
from knowledge.words import keywords, numbered


@dataclass(frozen=True)
class Match:
    item: Item
    passage: Passage


def search(shelf: Shelf, query: str, vector: Vectors, k: int) -> list[Passage]:
    if not shelf:
        return []
    words = np.unique(numbered(keywords(query)))
    found = [segment.postings(words) for segment in shelf]
    lengths = np.concatenate([segment.lengths for segment in shelf])
    starts = np.cumsum([0, *(len(segment.items) for segment in shelf)])
    which = np.concatenate([f[0] for f in found])
    rows = np.concatenate([f[1] + start for f, start in zip(found, starts, strict=False)])
    counts = np.concatenate([f[2] for f in found])
    holding = np.bincount(which, minlength=len(words))
    weights = np.log(1 + (len(lengths) - holding + 0.5) / (holding + 0.5))
    weights /= weights.sum() or 1
    gains = weights[which] * counts * 2 / (counts + 0.4 + 0.6 * lengths[rows] / (lengths.mean() or 1))
    scores = np.bincount(rows, gains, len(lengths)) + np.concatenate([segment.vectors @ vector for segment in shelf])
    passages = []
    for row in np.argsort(-scores)[: max(k, 8)]:
        at = starts.searchsorted(row, "right") - 1
        item = shelf[at].items[row - starts[at]]
        held = np.zeros((len(item.piece.sentences) + 1, len(words)))
        where, word = np.nonzero(item.keywords[:, None] == words)
        held[item.sentence_of[where], word] = 1
        fits = (held[1:] @ weights + unit(item.sentence_vectors.astype(np.float32)) @ vector) / 2
        sentences = tuple(map(Sentence, item.piece.sentences, fits.tolist()))
        score = float(scores[row] / 2 + fits.max()) / 2
        passages.append(Passage(item.record.name, item.piece.text, item.piece.place, score, sentences))
    return sorted(passages, key=lambda passage: -passage.score)[:k]


def coverage(shelf: Shelf, query: str, vector: Vectors) -> Coverage:
    best = search(shelf, query, vector, 1)
    return Coverage(float(1 / (1 + np.exp(-20 * (best[0].score - 0.45)))), best[0]) if best else Coverage(0, None)
