"""Ranking: all passages by their vector and BM25, then the best few by their sentences too."""

from dataclasses import dataclass

import numpy as np

from knowledge.matching import Floats, Match, Survey
from knowledge.records import Passage, Sentence

CANDIDATES = 8


@dataclass(frozen=True)
class Ranked:
    match: Match
    score: float
    sentence_scores: Floats

    @property
    def passage(self) -> Passage:
        item = self.match.item
        sentences = tuple(map(Sentence, item.piece.sentences, self.sentence_scores.tolist()))
        return Passage(item.record.name, item.piece.text, item.piece.place, min(max(self.score, 0), 1), sentences)


def ranked(survey: Survey, k: int) -> list[Ranked]:
    scores = survey.bm25 + survey.cosines
    count = min(max(k, CANDIDATES), len(scores))
    rows = np.sort(np.argpartition(-scores, count - 1)[:count])
    return sorted((_scored(survey, survey.match(row)) for row in rows), key=lambda found: -found.score)


def _scored(survey: Survey, match: Match) -> Ranked:
    sentences = (match.holds[1:] @ survey.weights + match.sentence_cosines + match.bm25 + match.cosine) / 4
    return Ranked(match, float(sentences.max()), sentences)
