"""What the classifiers make of one message."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from agent.records import Word
from agent.router.classify.linear_models import Floats
from agent.router.classify.ngrams import Ngrams

SHOWN_WORDS = 6


@dataclass(frozen=True)
class Prediction:
    scores: dict[str, float]
    grams: Ngrams
    similarities: Mapping[str, Floats] | None = None
    """To each route's examples, where the embedding was used."""
    fit: float = 0
    """How well the message fits the nearest route: about 1 among its examples, and less away from them."""

    @cached_property
    def route(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)

    @property
    def confidence(self) -> float:
        return self.scores[self.route]


def heaviest_words(grams: Ngrams, weights: Mapping[str, float], text: str, offset: int = 0) -> tuple[Word, ...]:
    """The words of `text` whose n-grams weigh most, with their spans moved by `offset`."""
    shares = grams.by_token(weights)
    top = max(shares, default=0)
    return tuple(
        Word(text=text[start:end], span=(offset + start, offset + end), weight=share / top)
        for share, (start, end) in sorted(zip(shares, grams.spans, strict=True), reverse=True)[:SHOWN_WORDS]
        if top > 0 and share >= top / 4
    )
