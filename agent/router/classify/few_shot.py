"""Tools with only a handful of examples: a program's own, and the specialists.

Fitted beside thousands of the fallback's examples, some on its very subject, such a tool would win almost nothing. So
it stays out of the fit, and takes a message as far as the message is like its nearest examples.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from agent.router.classify.fitting import Fitter
from agent.router.classify.linear_models import Floats
from agent.router.classify.ngrams import Ngrams, ngrams
from knowledge.models.encoder import Vectors

FEW = 100
"""A tool with fewer examples than this is a few-shot one."""
NEAREST = 3
# Logistic regressions from similarity to odds, fitted once on seven model-written tools with ten examples each.
BY_NGRAMS = (43.3, -5.9)
BY_NGRAMS_AND_EMBEDDING = (14.5, 13.6, -9.6)


def odds_of(nearest: Sequence[Floats]) -> float:
    """From the nearest examples' similarities in n-grams, and then, if known, in the embedding."""
    *weights, bias = BY_NGRAMS if len(nearest) == 1 else BY_NGRAMS_AND_EMBEDDING
    return float(np.exp(np.dot(weights, [each.mean() for each in nearest]) + bias))


class FewShot:
    def __init__(self, examples: Sequence[str], fitter: Fitter) -> None:
        self.examples, self._fitter = examples, fitter

    def odds(self, grams: Ngrams, similarities: Floats | None = None) -> float:
        """That a message is this tool's."""
        found = [self.cosines(grams), *([] if similarities is None else [similarities])]
        return odds_of([np.sort(each)[-NEAREST:] for each in found])

    def similarities(self, vector: Vectors) -> Floats:
        cosines: Floats = np.vecdot(self._vectors, vector)
        return self._fitter.encoder.similarity(cosines)

    def cosines(self, grams: Ngrams) -> Floats:
        """Between a message's n-grams and each example's."""
        return sum(self._shared(grams).values(), np.zeros(len(self.examples)))

    def gram_weights(self, grams: Ngrams) -> dict[str, float]:
        """Each n-gram's share of the similarity."""
        nearest = self.cosines(grams).argsort()[-NEAREST:]
        return {gram: float(shares[nearest].sum()) for gram, shares in self._shared(grams).items()}

    @cached_property
    def _vectors(self) -> Vectors:
        return self._fitter.vectors(self.examples)

    @cached_property
    def _by_gram(self) -> dict[str, Floats]:
        by_gram: dict[str, Floats] = defaultdict(lambda: np.zeros(len(self.examples)))
        for row, text in enumerate(self.examples):
            for gram, weight in self._fitter.ngram.weighted(ngrams(text)).items():
                by_gram[gram][row] = weight
        return dict(by_gram)

    def _shared(self, grams: Ngrams) -> dict[str, Floats]:
        weights = self._fitter.ngram.weighted(grams).items()
        return {gram: weight * self._by_gram[gram] for gram, weight in weights if gram in self._by_gram}
