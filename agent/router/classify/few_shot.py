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

FEW = 100
"""A tool with fewer examples than this is a few-shot one."""
NEAREST = 3
LEEWAY = 0.16
"""How much nearer a message may be to the background than to its route. Among thousands, some are near by chance."""
NGRAM_THRESHOLD = -0.2
"""The least margin that counts where there is no embedding."""
SLOPE = 20
"""How quickly the odds rise past a threshold."""
OTHER_TALK = 300


class FewShot:
    def __init__(self, routes: Mapping[str, Sequence[str]], background: Fitter, embed: Embed | None = None) -> None:
        talk, self._background = background.texts, background
        dataset = Dataset(routes, other_talk=talk[:: math.ceil(len(talk) / OTHER_TALK)])
        self.router = Router.lazy(Fitter(dataset, background.encoder, Cache(), embed))

    def claims(self, own: Prediction, background: Prediction) -> dict[str, float]:
        """Each route's odds against the fitted tools, from the two routers' predictions."""
        if own.similarities and background.similarities:
            others = np.concatenate(list(background.similarities.values()))
            excess = self._excess(own.fit, own.similarities[own.route], others)
        else:
            excess = own.fit - NGRAM_THRESHOLD
        return {route: share * math.exp(SLOPE * excess) for route, share in own.scores.items()}

    @cached_property
    def held_out(self) -> list[tuple[str, str | None]]:
        """Each example's route, and where it goes when it is left out of the fit. None where it would be declined."""
        fitter, found = self.router.fitter, list[tuple[str, str | None]]()
        classifier, rows = fitter.embedding, np.arange(len(fitter.labels))
        for row in range(sum(map(len, fitter.dataset.examples.values()))):
            vector, label = classifier.examples[row], classifier.arrays["left_out_labels"][row]
            own = classifier.similarities(vector)[(fitter.labels == label) & (rows != row)]
            fit, others = classifier.arrays["left_out_fits"][row], self._background.embedding.similarities(vector)
            is_taken = len(own) and self._excess(fit, own, others) > 0
            found.append((fitter.routes[fitter.labels[row]], fitter.routes[label] if is_taken else None))
        return found

    def _excess(self, fit: float, own: Floats, others: Floats) -> float:
        """Above 0 if the router would take the message, and it is not just everyday talk that lies near the route."""
        lead = _nearest(own) - _nearest(others) + LEEWAY
        return fit if fit == 1 else min(fit - self.router.threshold, lead)


def _nearest(similarities: Floats) -> float:
    return float(np.sort(similarities)[-NEAREST:].mean())
