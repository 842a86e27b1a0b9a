"""How likely it is that the documents cover a question: a logistic model of how well the best passage matches."""

import math
from collections.abc import Mapping

from knowledge.matching import Survey
from knowledge.search import Ranked
from knowledge.words import phrases


def signals(survey: Survey, best: Ranked) -> dict[str, float]:
    """Keywords count by their rarity in the language, which means the same for one document as for thousands."""
    text = survey.query.text
    missing = math.log1p(survey.surprises @ ~survey.held_near(best.row))
    # Among more passages, one is likelier to match by accident.
    passages = math.log((survey.foreign == survey.foreign[best.row]).sum())
    held = survey.surprises * best.holds.any(axis=0)
    personal = bool(phrases("personal").search(phrases("polite").sub(" ", text)))
    return {
        "constant": 1,
        "score": best.score,
        "best_cosine": float(best.sentence_cosines.max()),
        "rarest_keyword": float(held.max(initial=0)),
        "missing_keywords": 0 if best.foreign else missing,
        "foreign": best.foreign,
        "passages": passages,
        "beyond_accident": 0 if best.foreign else math.log1p(max(held.sum() - passages, 0)),
        "asking": bool(phrases("asking").search(text)),
        # English says "you" to a shop or a firm too, where Chinese says 你们.
        "personal_en": personal and not survey.query.chinese,
        "personal_zh": personal and survey.query.chinese,
    }


def probability(survey: Survey, best: Ranked, weights: Mapping[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(weights[name] * value for name, value in signals(survey, best).items())))


def mentioned(survey: Survey, best: Ranked) -> float:
    """The share of the query's own keywords that a passage holds."""
    own = survey.weights * (survey.query.emphasis == 1)
    return float(best.holds.any(axis=0) @ own / (own.sum() or 1))
