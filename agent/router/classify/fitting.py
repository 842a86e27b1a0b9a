"""Fits the two classifiers on the routes' examples, or finds them in a cache."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from agent.router.classify.arrays import Arrays, Cache
from agent.router.classify.calibration import calibrate
from agent.router.classify.linear_models import EmbeddingClassifier, Floats, NgramClassifier
from agent.router.classify.ngrams import ngrams
from agent.router.examples import names_as_examples
from knowledge.common.status import Status
from knowledge.models.encoder import Encoder, Vectors, unit

VERSION = 2
"""Raise it whenever fitting would give other arrays, and run `python -m scripts.prefit`."""
FALLBACK_SHARE = 0.8
"""The share of messages that are expected to be the fallback's."""
NGRAM_SHARE = 0.2
"""What the n-grams' margin counts for beside the embedding's, where no validation messages say."""
DECLINED = 0.12
"""With many examples, the default threshold would decline this share of them, each left out of the fit in its turn."""
USUAL_THRESHOLD, USUAL_WEIGHT = 0.3, 20
"""A few examples are more like each other than like real messages, so they would set the threshold too high.

So it is drawn down towards the usual one, which counts for as much as this many examples a route.
"""
TEMPERATURE = 10
CALIBRATED_ON = 2000
SHRINKAGE = 3

Embed = Callable[[Sequence[str]], Vectors]


@dataclass(frozen=True)
class Dataset:
    examples: Mapping[str, Sequence[str]]
    validation: Sequence[tuple[str, str]] = field(default=())
    """Messages with their routes, written apart from the examples. They calibrate better than examples left out."""
    fallback: str | None = None
    """The route that most messages belong to. It needs `validation`."""
    other_talk: Sequence[str] = ()
    """Messages of no route, which show the n-grams what wording is common."""
    general: Sequence[str] = ()
    """Those of the fallback's examples that ask for general knowledge."""


class Fitter:
    """Each classifier is fitted when it is first asked for, so the n-grams never wait for the encoder."""

    def __init__(self, dataset: Dataset, encoder: Encoder, cache: Cache, embed: Embed | None = None) -> None:
        """`embed` gives the examples' vectors, for a caller that keeps them itself."""
        self.dataset, self.encoder, self._cache, self._embed = dataset, encoder, cache, embed
        self.routes = list(dataset.examples)
        rows = [(route, text) for route, texts in dataset.examples.items() for text in texts]
        self.example_count = len(rows)
        self._names = {} if dataset.validation else names_as_examples(dataset.examples)
        rows += self._names.items()
        self.texts = [text for _, text in rows]
        self.labels = np.array([self.routes.index(route) for route, _ in rows])
        self.status = Status("classifier", "idle")
        self._is_fallback = np.array([route == dataset.fallback for route in self.routes])
        self._ngram: NgramClassifier | None = None
        self._embedding: EmbeddingClassifier | None = None
        self._ngram_lock, self._embedding_lock = threading.Lock(), threading.Lock()

    def restore(self, ngram: Arrays, embedding: Arrays, vectors: Vectors) -> None:
        self._ngram, self.labels = NgramClassifier(ngram), ngram["labels"]
        self._embedding = EmbeddingClassifier(embedding, vectors, self.encoder.spread)

    @property
    def ngram(self) -> NgramClassifier:
        with self._ngram_lock:
            self._ngram = self._ngram or NgramClassifier(self._cache("ngram", self._inputs(), self._fit_ngram))
            return self._ngram

    @property
    def embedding(self) -> EmbeddingClassifier:
        with self._embedding_lock:
            if not self._embedding:
                self.status = Status("classifier", "loading")
                try:
                    vectors = self._example_vectors()
                    inputs = [self._inputs(), self.encoder.name]
                    arrays = self._cache("embedding", inputs, partial(self._fit_embedding, vectors))
                except Exception as error:
                    self.status = Status("classifier", "failed", str(error))
                    raise
                self._embedding = EmbeddingClassifier(arrays, vectors, self.encoder.spread)
                self.status = Status("classifier", "ready")
            return self._embedding

    @cached_property
    def generality(self) -> Floats:
        """A vector's product with it is 1 higher for a general question than for the average example (Fisher's LDA)."""
        vectors = self.embedding.examples
        difference = vectors[np.isin(self.texts, self.dataset.general)].mean(axis=0) - vectors.mean(axis=0)
        covariance = np.cov(vectors.T)
        covariance += SHRINKAGE * covariance.diagonal().mean() * np.eye(len(covariance))
        direction: Floats = np.linalg.solve(covariance, difference)
        return direction / float(direction @ difference)

    def signals(self, *margins: Floats) -> Floats:
        return np.array([*margins, self._is_fallback])

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """They are cached with 8 bits a number, which moves a cosine by less than a thousandth."""

        def show(progress: float) -> None:
            if self.status.state == "loading":
                self.status = Status("classifier", "loading", f"reading {len(texts):,} examples, once", progress)

        def embed() -> Arrays:
            vectors = self.encoder.embed_all(texts, show)
            return {"vectors": np.rint(vectors * 127 / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)}

        return unit(self._cache("vectors", [list(texts), self.encoder.name], embed)["vectors"].astype(np.float32))

    def _example_vectors(self) -> Vectors:
        """A cache holds them route by route, so that a new route embeds only its own."""
        if not self._cache.folders:
            return (self._embed or self.vectors)(self.texts)
        lists = [*self.dataset.examples.values(), list(self._names.values())]
        return np.concatenate([self.vectors(texts) for texts in lists if texts])

    def _inputs(self) -> object:
        return [VERSION, dict(self.dataset.examples), self.dataset.validation, self.dataset.fallback]

    def _fit_ngram(self) -> Arrays:
        arrays = NgramClassifier.fit(self.texts, self.labels, self.dataset.other_talk)
        if not self.dataset.validation:
            return arrays | {"calibration": np.array([TEMPERATURE / 2, 0])}
        margins = NgramClassifier(arrays).margins
        return arrays | {
            "calibration": self._validated([[margins(ngrams(text))] for text, _ in self.dataset.validation])
        }

    def _fit_embedding(self, examples: Vectors) -> Arrays:
        arrays, left_out = EmbeddingClassifier.fit(examples, self.labels, self.encoder.spread)
        classifier = EmbeddingClassifier(arrays, examples, self.encoder.spread)
        # Where only some examples are landmarks, those cannot be left out cleanly.
        others = np.setdiff1d(np.arange(self.example_count), arrays["landmarks"])
        rows = others if len(others) >= CALIBRATED_ON / 10 else np.arange(self.example_count)
        rows = rows[:: 1 + len(rows) // CALIBRATED_ON]
        arrays |= {"left_out_fits": left_out.max(axis=1), "left_out_labels": left_out.argmax(axis=1)}
        own = float(np.quantile(arrays["left_out_fits"][rows], DECLINED))
        weights = [USUAL_WEIGHT, self.example_count / len(self.routes)]
        threshold = min(own, float(np.average([USUAL_THRESHOLD, own], weights=weights)))
        if texts := [text for text, _ in self.dataset.validation]:
            by_ngrams = (self.ngram.margins(ngrams(text)) for text in texts)
            by_embedding = (classifier.margins(classifier.similarities(vector)) for vector in self.vectors(texts))
            calibration = self._validated(list(zip(by_ngrams, by_embedding, strict=True)))
        else:
            [scale] = calibrate(left_out[rows, None], self.labels[rows], np.full(len(rows), 1 / len(rows)), TEMPERATURE)
            calibration = max(scale, 1) * np.array([NGRAM_SHARE, 1 - NGRAM_SHARE, 0])
        return arrays | {"calibration": calibration, "threshold": np.array(max(threshold, classifier.unrelated_margin))}

    def _validated(self, margins: Sequence[Sequence[Floats]]) -> Floats:
        """A weight for each classifier, and a bias for the fallback. So few hold for a route with no validation too."""
        labels = np.array([self.routes.index(route) for _, route in self.dataset.validation])
        is_fallback = self._is_fallback[labels]
        importance = np.where(
            is_fallback, FALLBACK_SHARE / is_fallback.sum(), (1 - FALLBACK_SHARE) / (~is_fallback).sum()
        )
        return calibrate(np.array([self.signals(*row) for row in margins]), labels, importance)
