"""Tools with only a handful of examples: one's own, and the specialists.

Fitted beside thousands of `llm`'s examples, some on its very subject, such a tool would win almost nothing. So it
stays out of the fit, and takes a message as far as the message is like its nearest examples. Adding one refits nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from agent.router.heads import Floats
from agent.router.ngrams import Grams, ngrams

FEW = 100
"""A tool with fewer examples than this is a newcomer."""
NEAREST = 3
# Logistic regressions from likeness to odds, fitted once on seven model-written tools with ten examples each.
BY_WORDING = (43.3, -5.9)
BY_WORDING_AND_MEANING = (14.5, 13.6, -9.6)


class LikeWording:
    """Cosines between a message's n-grams and each example's."""

    def __init__(self, examples: Sequence[str], weighted: Callable[[Grams], Mapping[str, float]]) -> None:
        self._weighted, self._count = weighted, len(examples)
        self._by_gram: dict[str, Floats] = defaultdict(lambda: np.zeros(self._count))
        for row, text in enumerate(examples):
            for gram, weight in weighted(ngrams(text)).items():
                self._by_gram[gram][row] = weight

    def cosines(self, grams: Grams) -> Floats:
        return sum(self._shared(grams).values(), np.zeros(self._count))

    def gram_weights(self, grams: Grams) -> dict[str, float]:
        """Each n-gram's share of the likeness."""
        nearest = self.cosines(grams).argsort()[-NEAREST:]
        return {gram: float(shares[nearest].sum()) for gram, shares in self._shared(grams).items()}

    def _shared(self, grams: Grams) -> dict[str, Floats]:
        weights = self._weighted(grams).items()
        return {gram: weight * self._by_gram[gram] for gram, weight in weights if gram in self._by_gram}


def odds(*cosines: Floats) -> float:
    """That a message is a newcomer's, given its cosines by wording and, if known, by meaning."""
    *weights, bias = BY_WORDING if len(cosines) == 1 else BY_WORDING_AND_MEANING
    likeness = [np.sort(found)[-NEAREST:].mean() for found in cosines]
    return float(np.exp(np.dot(weights, likeness) + bias))
