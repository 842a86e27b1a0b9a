"""Ranking: all passages by their vector and BM25, then the best few by their sentences too."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knowledge.index import Integers, Item
from knowledge.matching import Floats, Survey, shares
from knowledge.rarity import RAREST
from knowledge.records import Passage, Sentence

CANDIDATES = 10
FOREIGN_CANDIDATES = 6
"""Passages in the other language get no help from keywords, so they have places of their own."""
SAME_WORDS = 0.5
"""A passage that holds this share of a query, such as a code or a name, is not foreign to it in any language."""


class Candidates:
    """The passages that are worth a closer look, and what speaks for each of their sentences."""

    def __init__(self, survey: Survey, k: int) -> None:
        foreign = np.flatnonzero(survey.foreign)
        best_foreign = foreign[_top(survey.cosines[foreign], FOREIGN_CANDIDATES)]
        self.rows = np.union1d(_top(survey.bm25 + survey.cosines, max(k, CANDIDATES)), best_foreign)
        self.matches = matches = survey.matches(self.rows)
        passage, holds = matches.passage_of, matches.sentence_holds
        share = matches.passage_holds @ shares(survey.surprises)
        self.foreign = survey.foreign[self.rows] & (share < SAME_WORDS)
        best_cosine = np.maximum.reduceat(matches.sentence_cosines, matches.starts)
        repeats = np.add.reduceat(holds, matches.starts, dtype=np.intp)
        before = np.roll(holds, 1, axis=0) & ~holds
        before[matches.starts] = False
        self.signals: dict[str, Floats] = {
            "passage_bm25": survey.bm25[self.rows][passage],
            "passage_cosine": survey.cosines[self.rows][passage],
            "passage_keywords": share[passage],
            "rarest_keyword": (matches.passage_holds * survey.surprises / RAREST).max(axis=1, initial=0)[passage],
            "best_cosine": best_cosine[passage],
            "cosine": matches.sentence_cosines,
            "keywords": holds @ survey.weights,
            # A keyword that is all over the passage points at none of its sentences.
            "own_keywords": holds / np.maximum(repeats, 1)[passage] @ survey.weights,
            # A sentence that begins with "it" leaves its subject to the one before.
            "keywords_before": before @ survey.weights,
            # These two make up for the keywords that a passage in the other language cannot hold.
            "foreign": self.foreign[passage] * 1.0,
            "foreign_cosine": self.foreign[passage] * matches.sentence_cosines,
        }


@dataclass(frozen=True)
class Ranked:
    row: int
    item: Item
    foreign: bool
    holds: NDArray[np.bool_]
    """A row for each sentence, and a column for each keyword."""
    sentence_cosines: Floats
    score: float
    chances: Floats
    """For each sentence, that it is the answer, if any candidate is."""

    @property
    def passage(self) -> Passage:
        piece = self.item.piece
        sentences = tuple(map(Sentence, piece.sentences, self.chances.tolist()))
        return Passage(self.item.record.name, piece.text, piece.place, self.score, sentences)


def ranked(survey: Survey, k: int, weights: Mapping[str, float]) -> list[Ranked]:
    """The best `k` passages. A passage's odds of holding the answer are the sum of its sentences'."""
    candidates = Candidates(survey, k)
    matches = candidates.matches
    odds = np.exp(np.dot([weights[name] for name in candidates.signals], list(candidates.signals.values())))
    perfect = sum(weight for name, weight in weights.items() if not name.startswith(("foreign", "keywords_before")))
    scores = np.log(np.add.reduceat(odds, matches.starts)) / perfect
    chances = shares(odds)

    def at(number: int) -> Ranked:
        own = matches.passage_of == number
        return Ranked(
            int(candidates.rows[number]),
            matches.items[number],
            bool(candidates.foreign[number]),
            matches.sentence_holds[own],
            matches.sentence_cosines[own],
            min(max(float(scores[number]), 0), 1),
            chances[own],
        )

    return [at(number) for number in np.argsort(-scores, kind="stable")[:k]]


def _top(scores: Floats, count: int) -> Integers:
    return np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
