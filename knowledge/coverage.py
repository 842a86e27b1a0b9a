"""How likely it is that the documents cover a question."""

import numpy as np

from knowledge.matching import Survey
from knowledge.search import Ranked


def probability(survey: Survey, ranking: list[Ranked]) -> float:
    return float(1 / (1 + np.exp(-20 * (ranking[0].score - 0.45))))


def mentioned(survey: Survey, best: Ranked) -> float:
    """The share of the query's own keywords that a passage holds."""
    own = survey.weights * (survey.query.emphasis == 1)
    return float(best.match.holds.any(axis=0) @ own / (own.sum() or 1))
