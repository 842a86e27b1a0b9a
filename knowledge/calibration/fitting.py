"""The weights of search, as a softmax over sentences, and then those of coverage, as a logistic regression."""

import random
from itertools import product

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from knowledge import coverage
from knowledge.calibration.material import LANGUAGES, Material
from knowledge.matching import Floats
from knowledge.search import Candidates, ranked
from knowledge.weights import Weights

SHRINKAGE = 0.005
ACROSS = 0.5
"""What a question counts for where the documents are in the other language."""


def fit(material: Material) -> Weights:
    search = _search(material)
    return {"search": search, "coverage": _coverage(material, search)}


def _search(material: Material) -> dict[str, float]:
    signals, right, importance = [], [], []
    for written, asked in product(LANGUAGES, repeat=2):
        for survey, document, answer in material.answers(written, asked):
            candidates = Candidates(survey, 1)
            record = document.items[0].record
            holds = [i.record is record and answer in part for i in candidates.matches.items for part in i.piece.parts]
            if any(holds):
                signals.append(np.array(list(candidates.signals.values())).T)
                right.append(holds)
                importance.append(1 if written == asked else ACROSS)
    rows, is_right = np.concatenate(signals), np.concatenate(right)
    question = np.repeat(np.arange(len(right)), [len(holds) for holds in right])

    def loss(weights: Floats) -> float:
        odds = np.exp(rows @ weights)
        surprise = np.log(np.bincount(question, odds) / np.bincount(question, odds * is_right))
        return float(np.average(surprise, weights=importance) + SHRINKAGE * weights @ weights / 2)

    return dict(zip(candidates.signals, minimize(loss, np.zeros(rows.shape[1])).x.round(3).tolist(), strict=True))


def _coverage(material: Material, search: dict[str, float]) -> dict[str, float]:
    rows, covered, importance = [], [], []
    chance = random.Random(0)
    for written, asked in product(LANGUAGES, repeat=2):
        for group in material.groups(written, asked, chance):
            for message in group.messages:
                survey = material.survey(group.shelf, message)
                signals = coverage.signals(survey, ranked(survey, 1, search)[0])
                rows.append(list(signals.values()))
                covered.append(group.covered)
                # A handful of messages must not weigh as much as a full group.
                importance.append(100 * group.weight / max(len(group.messages), 30))
    model = LogisticRegression(C=10, fit_intercept=False, solver="newton-cholesky").fit(rows, covered, importance)
    return dict(zip(signals, model.coef_[0].round(3).tolist(), strict=True))
