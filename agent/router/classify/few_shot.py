"""Whatever has only a handful of examples: a program's tools, the specialists, and routes made with no code.

Fitted beside thousands of the fallback's examples, some on their very subject, they would win almost nothing, and each
change would need that fit again. So they have a small `Router` of their own, which is weighed against the large one.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from agent.router.classify.arrays import Cache
from agent.router.classify.fitting import Dataset, Embed, Fitter
from agent.router.classify.linear_models import Floats
from agent.router.classify.prediction import Prediction
from agent.router.router import Router
from knowledge.models.encoder import Vectors

FEW = 100
"""A tool with fewer examples than this is a few-shot one."""
NEAREST = 3
LEEWAY = 0.2
"""How much nearer a message may be to the background than to its route. Among thousands, some are near by chance."""
GENERAL = 0.3
"""What it costs a message to be more of a general question than the route's examples: "who invented the bicycle?"."""
NGRAM_THRESHOLD = -0.5
"""The least margin that counts where there is no embedding."""
SLOPE = 20
"""How quickly the odds rise past a threshold."""
OTHER_TALK = 300


class FewShot:
    """A small router of its own, whose routes claim a message from the fitted tools."""

    def __init__(self, routes: Mapping[str, Sequence[str]], background: Fitter, embed: Embed | None = None) -> None:
        talk, self._background = background.texts, background
        dataset = Dataset(routes, other_talk=talk[:: math.ceil(len(talk) / OTHER_TALK)])
        self.router = Router.lazy(Fitter(dataset, background.encoder, Cache(), embed))

    def prepare(self) -> None:
        self.router.prepare()
        _ = self._background.generality

    def claims(self, own: Prediction, background: Prediction, vector: Vectors | None) -> dict[str, float]:
        """Each route's odds against the fitted tools, from the two routers' predictions."""
        odds = math.exp(SLOPE * (own.fit - NGRAM_THRESHOLD))
        if vector is not None and background.similarities:
            examples = self.router.fitter.embedding.examples[self.router.rows[own.route]]
            odds = self._odds(vector, own.fit, examples, np.concatenate(list(background.similarities.values())))
        return {route: share * odds for route, share in own.scores.items()}

    @cached_property
    def held_out(self) -> list[tuple[str, str | None]]:
        """Each example's route, and where it goes when it is left out of the fit. None where it would be declined."""
        fitter, found = self.router.fitter, list[tuple[str, str | None]]()
        vectors, arrays = fitter.embedding.examples, fitter.embedding.arrays
        for row, vector in enumerate(vectors[: fitter.example_count]):
            route, fit = fitter.routes[arrays["left_out_labels"][row]], arrays["left_out_fits"][row]
            rest, others = np.setdiff1d(self.router.rows[route], row), self._background.embedding.similarities(vector)
            is_taken = len(rest) and self._odds(vector, fit, vectors[rest], others) > 1
            found.append((fitter.routes[fitter.labels[row]], route if is_taken else None))
        return found

    def _odds(self, vector: Vectors, fit: float, examples: Vectors, others: Floats) -> float:
        """That the router would take the message, and that it is not just other talk that lies near the route.

        `examples` are those of its likeliest route, and `others` are its similarities to the background.
        """
        lead = _nearest(self._background.encoder.similarity(np.vecdot(examples, vector))) - _nearest(others)
        generality = max(0.0, float((vector - examples.mean(axis=0)) @ self._background.generality))
        if fit == 1:  # It is as good as one of the examples.
            return math.exp(SLOPE)
        excesses = np.array([fit - self.router.threshold, lead + LEEWAY - GENERAL * generality])
        return float(1 / np.expm1(np.logaddexp(0, -SLOPE * excesses).sum()))  # The odds that both hold.


def _nearest(similarities: Floats) -> float:
    return float(np.sort(similarities)[-NEAREST:].mean())
