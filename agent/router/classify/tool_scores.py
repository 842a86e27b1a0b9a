"""Scores the tools for one request: by its n-grams, then if need be by its embedding and the tools' own checks."""

import logging
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

from agent.contract import Relevance, Request, Tool
from agent.router.classify.arrays import Cache
from agent.router.classify.few_shot import FEW, FewShot
from agent.router.classify.fitting import Dataset, Embed, Fitter
from agent.router.classify.ngrams import abridged
from agent.router.classify.prediction import Prediction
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
    """Each tool's probability for one message, with what it rests on."""

    scores: dict[str, float]
    """By tool."""
    prediction: Prediction
    """The router's, by route."""
    few_shot: Prediction | None = None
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
        known = {tuple(dict.fromkeys(texts)): route for route, texts in background.examples.items()}
        self._routes = {name: known[key] for name, tool in tools.items() if (key := tuple(tool.examples)) in known}
        own = {name: list(tool.examples) for name, tool in tools.items() if tool.examples and name not in self._routes}
        check_distinct(own)
        fitted = {name: texts for name, texts in own.items() if len(texts) >= FEW}
        self._routes |= {name: f"+{name}" for name in fitted}
        examples = {**background.examples, **{self._routes[name]: texts for name, texts in fitted.items()}}
        self.router = Router.lazy(Fitter(replace(background, examples=examples), encoder, cache))
        self._owners = dict.fromkeys(examples, tools.fallback) | {route: name for name, route in self._routes.items()}
        self._few_shot_tools = {name: texts for name, texts in own.items() if name not in fitted}
        self.few_shot = FewShot(self._few_shot_tools, self.router.fitter) if self._few_shot_tools else None
        self.taught: Mapping[str, Sequence[str]] = {}
        """A user's routes, with their examples."""

    def with_routes(self, tools: Toolset, taught: Mapping[str, Sequence[str]], embed: Embed) -> "ToolClassifier":
        """For the same tools and one user's routes. The large router is shared."""
        other = copy(self)
        other._tools, other.taught = tools, taught
        other.few_shot = FewShot({**self._few_shot_tools, **taught}, self.router.fitter, embed)
        return other

    def predict_from_ngrams(self, text: str) -> Classification:
        few_shot = self.few_shot.router.predict_from_ngrams(text) if self.few_shot else None
        return self._classification(self.router.predict_from_ngrams(text), few_shot)

    def predict(self, request: Request) -> Classification:
        text = abridged(request.text)
        found = self.predict_from_ngrams(text)
        if found.confidence >= SURE and self._is_plain(found.tool):
            return found
        try:
            found = self._with_embedding(found, self._encoder.embed(text))
            if found.tool in self.taught and found.confidence >= SURE and not request.attached:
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
        router, prediction, route = self.router, found.prediction, self._routes.get(found.tool)
        if self.few_shot and found.few_shot and found.tool in found.few_shot.scores:
            router, prediction, route = self.few_shot.router, found.few_shot, found.tool
        example = router.nearest_example(prediction, route) if route else None
        words = router.heaviest_words(prediction, route, text, offset) if route and abridged(text) == text else ()
        best = max(found.relevance.values(), key=lambda relevance: relevance.probability, default=None)
        return {"words": words, "example": example, "passage": best and best.source}

    def _is_plain(self, name: str) -> bool:
        """A message that a thorough parser has declined may well be about the documents, however it is worded."""
        return name in self._routes and name not in self._tools.open and not self._tools[name].parses_all

    def _with_embedding(self, found: Classification, vector: Vectors) -> Classification:
        few_shot = self.few_shot.router.predict(found.few_shot, vector) if self.few_shot and found.few_shot else None
        return self._classification(self.router.predict(found.prediction, vector), few_shot, vector)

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

    def _classification(
        self, prediction: Prediction, few_shot: Prediction | None, vector: Vectors | None = None
    ) -> Classification:
        """The few-shot tools and routes share what the fitted tools give up."""
        claims = self.few_shot.claims(few_shot, prediction, vector) if self.few_shot and few_shot else {}
        scores = dict.fromkeys([*self._tools, self._tools.fallback], 0.0)
        for route, score in prediction.scores.items():
            scores[self._owners[route]] += score
        if total := sum(claims.values()):
            scores = self._left_by(total / (1 + total), scores)
            given_up = max(0.0, 1 - sum(scores.values()))
            scores |= {name: scores[name] + given_up * claim / total for name, claim in claims.items()}
        return Classification(scores, prediction, few_shot)

    def _left_by(self, claim: float, scores: Mapping[str, float]) -> dict[str, float]:
        """What each tool keeps against a claim of this probability. Only an open question yields to a weak one."""
        return {n: score * (1 - (claim if n in self._tools.open else PULL * claim**3)) for n, score in scores.items()}

    def prepare(self) -> None:
        with suppress(Unavailable):  # The status has the cause, and the n-grams route alone meanwhile.
            self.router.prepare()
            if self.few_shot:
                self.few_shot.prepare()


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
