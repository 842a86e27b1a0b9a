"""Scores the tools for one request: by its n-grams, then if need be by its embedding and the tools' own checks."""

import logging
import math
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

from agent.contract import Relevance, Request, Tool
from agent.records import Word
from agent.router.classify.arrays import Cache
from agent.router.classify.few_shot import FEW, FewShot
from agent.router.classify.fitting import Dataset, Fitter
from agent.router.classify.ngrams import abridged
from agent.router.classify.prediction import Prediction, heaviest_words
from agent.router.classify.taught import TaughtRoutes
from agent.router.examples import check_distinct
from agent.router.router import Router
from agent.router.toolset import Toolset
from agent.router.vocabulary import is_courtesy
from knowledge.common.errors import Unavailable
from knowledge.common.phrases import worded
from knowledge.common.status import Busy
from knowledge.models.encoder import Encoder, Vectors

log = logging.getLogger(__name__)

SURE = 0.93
"""N-grams this sure of an exact tool need no embedding."""
CERTAIN = 0.98
"""A tool that is this sure of its relevance spares the other checks."""
PULL = 0.85
"""How much of an exact tool's probability a certain claim takes: "how many days of leave..." is the documents'."""
EVERYDAY, EVERYDAY_SLOPE = 0.65, 6


@dataclass(frozen=True)
class Classification:
    scores: dict[str, float]
    """By tool."""
    prediction: Prediction
    """The router's, by route."""
    relevance: Mapping[str, Relevance] = field(default_factory=dict)
    trouble: str = ""
    """Why the encoder or a tool's check could not be consulted."""

    @property
    def tool(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)

    @property
    def confidence(self) -> float:
        return self.scores[self.tool]


class ToolClassifier:
    """The router is always fitted on the `background`, so that it knows what is none of the tools' business.

    A route of it that no tool has counts for the fallback. So any part of the usual tools needs no new fit.
    """

    def __init__(self, tools: Toolset, background: Dataset, encoder: Encoder, cache: Cache) -> None:
        self._tools, self._encoder = tools, encoder
        self._taught: TaughtRoutes | None = None
        known = {tuple(dict.fromkeys(texts)): route for route, texts in background.examples.items()}
        self._routes = {name: known[key] for name, tool in tools.items() if (key := tuple(tool.examples)) in known}
        own = {name: list(tool.examples) for name, tool in tools.items() if tool.examples and name not in self._routes}
        check_distinct(own)
        fitted = {name: texts for name, texts in own.items() if len(texts) >= FEW}
        self._routes |= {name: f"+{name}" for name in fitted}
        examples = {**background.examples, **{self._routes[name]: texts for name, texts in fitted.items()}}
        self.router = Router.lazy(Fitter(replace(background, examples=examples), encoder, cache))
        self._owners = dict.fromkeys(examples, tools.fallback) | {route: name for name, route in self._routes.items()}
        self._few_shot = {name: FewShot(texts, self.router.fitter) for name, texts in own.items() if name not in fitted}

    def with_routes(self, tools: Toolset, taught: TaughtRoutes) -> "ToolClassifier":
        """For the same tools and one user's routes. Nothing that is fitted is copied."""
        other = copy(self)
        other._tools, other._taught = tools, taught
        return other

    def predict_from_ngrams(self, text: str) -> Classification:
        prediction = self.router.predict_from_ngrams(text)
        claims = {name: few.odds(prediction.grams) for name, few in self._few_shot.items()}
        claims |= self._taught.claims(prediction.grams) if self._taught else {}
        return Classification(self._scores(prediction, claims), prediction)

    def predict(self, request: Request) -> Classification:
        text = abridged(request.text)
        found = self.predict_from_ngrams(text)
        if found.confidence >= SURE and self._is_plain(found.tool):
            return found
        try:
            found = self._with_embedding(found, self._encoder.embed(text))
            if self._is_taught(found.tool) and found.confidence >= SURE and not request.attached:
                return found
            request = replace(request, attached=()) if is_courtesy(text) else request
            for tool in reversed(self._tools.checked):  # The later is the more particular, as among parsers.
                found = self._with_relevance(found, tool, request)
                if tool.name in found.relevance and found.relevance[tool.name].probability >= CERTAIN:
                    break
        except (Unavailable, Busy) as error:
            return replace(found, trouble=worded(error, request.language))
        return found

    def evidence(self, found: Classification, text: str, offset: int) -> dict[str, Any]:
        """The words that weighed most, the nearest example, and the best passage that a check came upon."""
        prediction, words, example = found.prediction, tuple[Word, ...](), None
        if few := self._few_shot.get(found.tool):
            similarities = (prediction.similarities or {}).get(f"+{found.tool}")
            example = few.examples[
                int((few.cosines(prediction.grams) if similarities is None else similarities).argmax())
            ]
            words = heaviest_words(prediction.grams, few.gram_weights(prediction.grams), text, offset)
        elif self._taught and self._is_taught(found.tool):
            vector = None if prediction.similarities is None else self._encoder.embed(abridged(text))
            example = self._taught.nearest(found.tool, prediction.grams, vector)
        elif route := self._routes.get(found.tool):
            example = self.router.nearest_example(prediction, route)
            words = self.router.heaviest_words(prediction, route, text, offset)
        best = max(found.relevance.values(), key=lambda relevance: relevance.probability, default=None)
        return {"words": words if abridged(text) == text else (), "example": example, "passage": best and best.source}

    def _is_plain(self, name: str) -> bool:
        """A message that a thorough parser has declined may well be about the documents, however it is worded."""
        is_fitted = name not in self._few_shot and not self._is_taught(name)
        return name not in self._tools.open and is_fitted and not self._tools[name].parses_all

    def _is_taught(self, name: str) -> bool:
        return self._taught is not None and name in self._taught.names

    def _with_embedding(self, found: Classification, vector: Vectors) -> Classification:
        prediction = self.router.predict(found.prediction, vector)
        similarities = {f"+{name}": few.similarities(vector) for name, few in self._few_shot.items()}
        claims = {name: few.odds(prediction.grams, similarities[f"+{name}"]) for name, few in self._few_shot.items()}
        claims |= self._taught.claims(prediction.grams, vector) if self._taught else {}
        prediction = replace(prediction, similarities={**(prediction.similarities or {}), **similarities})
        return Classification(self._scores(prediction, claims), prediction)

    def _with_relevance(self, found: Classification, tool: Tool, request: Request) -> Classification:
        """An open question is the tool's as far as it is relevant. An exact tool yields only to a strong match."""
        if not (relevance := _checked(tool, request)):
            return found
        claim, background = relevance.probability, self.router.fitter.dataset.fallback
        if relevance.source and background and found.prediction.similarities:
            # The closer a message is to everyday talk, the better a passage must match it.
            excess = max(0.0, float(found.prediction.similarities[background].max()) - EVERYDAY)
            claim /= claim + (1 - claim) * math.exp(EVERYDAY_SLOPE * excess)
        kept = self._left_by(claim, {name: score for name, score in found.scores.items() if name != tool.name})
        if relevance.is_weak:
            kept = {name: kept[name] if name == self._tools.fallback else found.scores[name] for name in kept}
        source = relevance.source and relevance.source.model_copy(update={"score": claim})
        relevances = {**found.relevance, tool.name: replace(relevance, probability=claim, source=source)}
        return replace(found, scores=kept | {tool.name: max(0.0, 1 - sum(kept.values()))}, relevance=relevances)

    def _scores(self, prediction: Prediction, claims: dict[str, float]) -> dict[str, float]:
        """`claims` has the odds of each few-shot tool. They share what the fitted tools give up."""
        scores = dict.fromkeys([*self._tools, self._tools.fallback], 0.0)
        for route, score in prediction.scores.items():
            scores[self._owners[route]] += score
        if total := sum(claims.values()):
            scores = self._left_by(total / (1 + total), scores)
            given_up = max(0.0, 1 - sum(scores.values()))
            scores |= {name: scores[name] + given_up * claim / total for name, claim in claims.items()}
        return scores

    def _left_by(self, claim: float, scores: Mapping[str, float]) -> dict[str, float]:
        """What each tool keeps against a claim of this probability. Only an open question yields to a weak one."""
        return {n: score * (1 - (claim if n in self._tools.open else PULL * claim**3)) for n, score in scores.items()}

    def prepare(self) -> None:
        with suppress(Unavailable):  # The status has the cause, and the n-grams route alone meanwhile.
            self.router.prepare()


def _checked(tool: Tool, request: Request) -> Relevance | None:
    assert tool.relevance
    try:
        found = tool.relevance(request)
        return found if found is None or isinstance(found, Relevance) else Relevance(float(found))
    except (Unavailable, Busy):
        raise
    except Exception as error:  # One tool's faulty check must not stop every message.
        log.error("The relevance check of %s raised %s", tool.name, type(error).__name__)
        return None
