"""Routes that were made with no code. They change at any moment, so they stay out of the main fit.

A small classifier of their own tells them apart. Together they take a message as a few-shot tool does: as far as it
is like the nearest examples of the likeliest route.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np

from agent.router.classify.few_shot import NEAREST, odds_of
from agent.router.classify.fitting import TEMPERATURE, Fitter
from agent.router.classify.linear_models import EmbeddingClassifier, Floats, Labels
from agent.router.classify.ngrams import Ngrams, ngrams
from agent.router.stages.corrections import wording
from knowledge.models.encoder import Vectors

NGRAM_WEIGHT = 0.5
"""What similarity in wording counts for beside the classifier's margin."""


class TaughtRoutes:
    def __init__(
        self, routes: Mapping[str, Sequence[str]], fitter: Fitter, embed: Callable[[Sequence[str]], Vectors]
    ) -> None:
        self.names, self._fitter, self._embed = list(routes), fitter, embed
        self.texts = [text for texts in routes.values() for text in texts]
        self.owners = {wording(text): name for name, texts in routes.items() for text in texts}
        self.labels: Labels = np.repeat(range(len(routes)), [len(texts) for texts in routes.values()])

    def claims(self, grams: Ngrams, vector: Vectors | None = None) -> dict[str, float]:
        """Each route's odds against the tools."""
        cosines = self._cosines(grams)
        if vector is None:
            return self._shared(self._by_route(cosines), cosines, None)
        classifier, _ = self._fitted
        similarities = classifier.similarities(vector)
        return self._shared(classifier.margins(similarities), cosines, similarities)

    def nearest(self, name: str, grams: Ngrams, vector: Vectors | None) -> str:
        similarities = self._cosines(grams) if vector is None else self._fitted[0].similarities(vector)
        return self.texts[int(np.where(self.labels == self.names.index(name), similarities, -1).argmax())]

    def prepare(self) -> None:
        self.claims(ngrams(self.texts[0]), self.vectors[0])

    @cached_property
    def vectors(self) -> Vectors:
        return self._embed(self.texts)

    @cached_property
    def held_out(self) -> list[str | None]:
        """Where each example goes when it is left out of the fit. None where the routes would not claim it."""
        classifier, margins = self._fitted
        found: list[str | None] = []
        for row, text in enumerate(self.texts):
            cosines, similarities = self._cosines(ngrams(text)), classifier.similarities(self.vectors[row])
            cosines[row] = similarities[row] = -np.inf
            claims = self._shared(margins[row], cosines, similarities)
            found.append(max(claims, key=claims.__getitem__) if sum(claims.values()) > 1 else None)
        return found

    @cached_property
    def _fitted(self) -> tuple[EmbeddingClassifier, Floats]:
        spread = self._fitter.encoder.spread
        arrays, left_out = EmbeddingClassifier.fit(self.vectors, self.labels, spread)
        return EmbeddingClassifier(arrays, self.vectors, spread), left_out

    @cached_property
    def _by_gram(self) -> dict[str, tuple[Labels, Floats]]:
        """For each n-gram, the examples that have it and its weight in each."""
        postings = defaultdict[str, dict[int, float]](dict)
        for row, text in enumerate(self.texts):
            for gram, weight in self._fitter.ngram.weighted(ngrams(text)).items():
                postings[gram][row] = weight
        return {gram: (np.array(list(own)), np.array(list(own.values()))) for gram, own in postings.items()}

    def _cosines(self, grams: Ngrams) -> Floats:
        known = [
            (self._by_gram[g], weight) for g, weight in self._fitter.ngram.weighted(grams).items() if g in self._by_gram
        ]
        if not known:
            return np.zeros(len(self.texts))
        rows, weights = (np.concatenate(each) for each in zip(*(posting for posting, _ in known), strict=True))
        own = np.repeat([weight for _, weight in known], [len(posting[0]) for posting, _ in known])
        return np.bincount(rows, weights * own, len(self.texts)).astype(float)

    def _by_route(self, values: Floats) -> Floats:
        """Each route's greatest."""
        starts = np.searchsorted(self.labels, range(len(self.names)))
        return np.maximum(np.maximum.reduceat(values, starts), 0)

    def _shared(self, margins: Floats, cosines: Floats, similarities: Floats | None) -> dict[str, float]:
        logits = TEMPERATURE * (margins + NGRAM_WEIGHT * self._by_route(cosines))
        shares, is_own = np.exp(logits - logits.max()), self.labels == logits.argmax()
        signals = [each[is_own & np.isfinite(each)] for each in (cosines, similarities) if each is not None]
        odds = odds_of([np.sort(each)[-NEAREST:] for each in signals]) if len(signals[0]) else 0
        return dict(zip(self.names, (odds * shares / shares.sum()).tolist(), strict=True))
