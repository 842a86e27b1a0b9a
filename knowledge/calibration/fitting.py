"""Fits the steps of a search in their order: a softmax for each ranking, and a logistic regression for each verdict."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from knowledge.calibration.material import Case, kinds
from knowledge.models.encoder import Encoder
from knowledge.search.pipeline import PLAUSIBLE
from knowledge.search.question import Question
from knowledge.search.signals import Signals, of_ellipsis
from knowledge.search.terms import scaled

SHRINKAGE = 0.003
READ = 900
"""A quote answers if it does so within this many characters of English."""
COVERED = {"answerable": 1.5, "subject": 1.5, "unanswerable": 0.75}
UNCOVERED = {"general": 2, "everyday": 0.5, "elsewhere": 0.6}
"""What a question of each kind weighs in `covered`."""
ON_SAMPLES = 3
"""The samples have a third as many covered questions as the other libraries."""
ELLIPSIS, FOLLOW_UP = {"answerable": 1, "general": 1, "everyday": 0.1}, 4
"""The same in `elliptical`."""
GENERAL = 3
"""To take or answer a general question wrongly costs so many times more, because `llm` would have answered it."""

Table = dict[str, float]


def fit(cases: Sequence[Case]) -> dict[str, Table]:
    weights: dict[str, Table] = defaultdict(lambda: defaultdict(float))

    def afresh(cases: Iterable[Case], **changes: Any) -> list[Case]:
        return [replace(case, search=replace(case.search, weights=weights, **changes)) for case in cases]

    weights["first_order"] = _softmax(
        [(scored.signals, case.asked.is_in(scored.item.chunk.text)) for scored in case.search.first_order]
        for case in afresh(_answerable(cases))
    )
    weights["plausible"] = _coverage([(case, case.search.subject_signals) for case in afresh(_alone(cases))])
    weights["elliptical"] = _logistic([row for case in cases if (row := _ellipsis(case))])
    kept = [case for case in afresh(cases) if case.search.plausible >= PLAUSIBLE / 3 or case.asked.kind in COVERED]
    by_reranker = {kind: [case for case in kept if case.search.kind == kind] for kind in ("english", "multilingual")}
    for kind, own in (by_reranker | {"plain": afresh(kept, reranker=None)}).items():
        weights[f"{kind}.passages"] = _softmax(
            [(scored.signals, case.asked.is_in(scored.item.chunk.text)) for scored in case.search.ranking]
            for case in afresh(_answerable(own))
        )
        weights[f"{kind}.covered"] = _coverage([(case, case.search.covered_signals) for case in afresh(_alone(own))])
        weights[f"{kind}.sentences"] = _softmax(
            [(s.signals, case.asked.is_in(excerpt.quote(excerpt.around(s.item)).text)) for s in sentences]
            for case in afresh(_answerable(own))
            for _, excerpt, sentences in case.search.sentences
        )
        asked = [case for case in afresh(own) if case.asked.kind != "subject" and _reaches_rag(case)]
        weights[f"{kind}.answered"] = _verdict([(case.search.answered_signals, is_right(case), 1) for case in asked])
    return dict(weights)


def fit_prior(encoder: Encoder, everyday: Sequence[str]) -> list[float]:
    own, general = kinds()
    groups = [(own, True, 1), (general, False, 0.6), (everyday, False, 0.4)]
    model = LogisticRegression(C=len(own) / 100).fit(
        encoder.embed_all([text for texts, _, _ in groups for text in texts]),
        [is_own for texts, is_own, _ in groups for _ in texts],
        [share * len(own) / len(texts) for texts, _, share in groups for _ in texts],
    )
    return [round(float(weight), 3) for weight in (*model.intercept_, *model.coef_[0])]


def fit_proof(cases: Iterable[Case]) -> Table:
    """The last step, on the questions that get so far. It takes the other steps' weights as they are."""
    asked = (case for case in cases if _reaches_rag(case) and case.search.is_possible)
    return _logistic([(case.search.proved_signals, is_right(case), 1) for case in asked])


def is_right(case: Case) -> bool:
    quoted = "\n".join(quote.text for quote in case.search.quotes)
    return case.asked.is_in(quoted[: scaled(READ, quoted)])


def _ellipsis(case: Case) -> tuple[Signals, bool, float] | None:
    question = Question.of(case.asked.say[-1], case.search.encoder)
    if case.asked.kind in ELLIPSIS and question.is_asking and not case.is_one_file:
        follows = len(case.asked.say) > 1
        return of_ellipsis(question), follows, FOLLOW_UP if follows else ELLIPSIS[case.asked.kind]
    return None


def _reaches_rag(case: Case) -> bool:
    return case.asked.kind in COVERED or len(case.asked.say) > 1 or case.search.covered >= 0.5


def _answerable(cases: Iterable[Case]) -> list[Case]:
    return [case for case in cases if case.asked.kind == "answerable"]


def _alone(cases: Iterable[Case]) -> list[Case]:
    """The router judges a message without the one before it."""
    return [case for case in cases if len(case.asked.say) == 1]


def _softmax(rankings: Iterable[list[tuple[Signals, bool]]]) -> Table:
    useful = [ranking for ranking in rankings if any(is_right for _, is_right in ranking)]
    rows = np.array([list(signals.values()) for ranking in useful for signals, _ in ranking], float)
    right = np.array([is_right for ranking in useful for _, is_right in ranking])
    question = np.repeat(np.arange(len(useful)), [len(ranking) for ranking in useful])

    def loss(weights: NDArray[np.float64]) -> float:
        odds = np.exp(rows @ weights)
        surprise = np.log(np.bincount(question, odds) / np.bincount(question, odds * right))
        return float(surprise.mean() + SHRINKAGE * (weights**2 @ np.maximum(rows.var(axis=0), 0.05)) / 2)

    return _table(useful[0][0][0], minimize(loss, np.zeros(rows.shape[1])).x)


def _coverage(rows: Sequence[tuple[Case, Signals]]) -> Table:
    def weight(kind: str, signals: Signals) -> float:
        return UNCOVERED.get(kind) or COVERED[kind] * (ON_SAMPLES if signals["sample"] else 1)

    return _verdict([(signals, case.asked.kind in COVERED, weight(case.asked.kind, signals)) for case, signals in rows])


def _verdict(rows: Sequence[tuple[Signals, bool, float]]) -> Table:
    def cost(signals: Signals) -> float:
        return signals["prior"] + GENERAL * (1 - signals["prior"])

    return _logistic([(signals, label, weight * (1 if label else cost(signals))) for signals, label, weight in rows])


def _logistic(rows: Sequence[tuple[Signals, bool, float]]) -> Table:
    signals, labels, importance = zip(*rows, strict=True)
    model = LogisticRegression(C=3, fit_intercept=False, solver="newton-cholesky")
    model.fit([list(row.values()) for row in signals], labels, importance)
    return _table(signals[0], model.coef_[0])


def _table(names: Iterable[str], weights: NDArray[np.float64]) -> Table:
    return dict(zip(names, weights.round(3).tolist(), strict=True))
