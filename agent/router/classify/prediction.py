"""What the classifiers make of one message."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from agent.router.classify.linear_models import Floats
from agent.router.classify.ngrams import Ngrams


@dataclass(frozen=True)
class Prediction:
    scores: dict[str, float]
    grams: Ngrams
    similarities: Mapping[str, Floats] | None = None
    """To each route's examples, where the embedding was used."""
    fit: float = 0
    """How well the message fits the nearest route: about 1 among its examples, and less away from them.

    Without the embedding, it is the n-grams' best margin.
    """

    @cached_property
    def route(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)

    @property
    def confidence(self) -> float:
        return self.scores[self.route]
