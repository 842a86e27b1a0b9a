"""What can be seen of a user's routes: their accuracy, a map, what a change would move, and what to label next."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from agent.contract import Request
from agent.records import Turn
from agent.router.cascade import Cascade
from agent.router.classify.linear_models import Floats
from agent.router.examples import gist
from agent.routes.route import LONGEST
from knowledge.models.encoder import Vectors

MOST_POINTS, OF_A_TOOL, NEIGHBOURS = 400, 6, 3
OFFERED, CHOICES = 6, 3


@dataclass(frozen=True)
class Accuracy:
    right: int
    examples: int
    confused_with: str | None
    """The route that takes most of the rest. None where that is no route at all."""


@dataclass(frozen=True)
class Point:
    """An example's place on the map."""

    route: str
    text: str
    x: float
    y: float
    """From 0 to 1."""


@dataclass(frozen=True)
class Move:
    """A message that a change would send elsewhere."""

    message: str
    before: Sequence[str]
    after: Sequence[str]


@dataclass(frozen=True)
class UnsureTurn:
    turn: Turn
    choices: Sequence[tuple[str, float]]


def accuracies(cascade: Cascade) -> dict[str, Accuracy]:
    found = {name: Counter[str | None]() for name in cascade.taught}
    for name, taken_by in cascade.few_shot.held_out if found and cascade.few_shot else ():
        if name in found:
            found[name][taken_by] += 1
    return {
        name: Accuracy(
            went[name], went.total(), next((other for other, _ in went.most_common() if other != name), None)
        )
        for name, went in found.items()
    }


class Map:
    """The routes' examples, and a few of each tool's, laid flat by t-SNE so that like ones lie together."""

    def __init__(self, cascade: Cascade, embed: Callable[[Sequence[str]], Vectors]) -> None:
        from sklearn.manifold import TSNE

        routes = cascade.taught
        shown = [
            (name, text)
            for name, tool in cascade.tools.items()
            for text in _sample(tool.examples, max(2, MOST_POINTS // len(routes)) if name in routes else OF_A_TOOL)
        ]
        self.points: list[Point] = []
        if len(shown) > NEIGHBOURS:
            self._vectors = embed([text for _, text in shown])
            flat = TSNE(perplexity=min(12, len(shown) / 4), metric="cosine", max_iter=400, random_state=0)
            places: Floats = flat.fit_transform(self._vectors)
            self._places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
            self.points = [Point(*each, *place) for each, place in zip(shown, self._places.tolist(), strict=True)]

    def place(self, route: str, text: str, vector: Vectors) -> Point:
        """A message lies among the examples that are most like it."""
        similarities = np.vecdot(self._vectors, vector)
        nearest = similarities.argsort()[-NEIGHBOURS:]
        return Point(route, text, *np.average(self._places[nearest], 0, np.exp(40 * similarities[nearest])).tolist())


map_of = lru_cache(16)(Map)


def past_messages(turns: Iterable[Turn]) -> list[Turn]:
    """The latest first, each message once. A follow-up means nothing alone."""
    alone = (turn for turn in turns if not (turn.attached or any(call.follows for call in turn.decision.calls)))
    return list({gist(turn.query): turn for turn in alone if len(turn.query) <= LONGEST["example"]}.values())[::-1]


def moves(turns: Sequence[Turn], draft: Request, before: Cascade, after: Cascade) -> list[Move]:
    requests = (replace(draft, message=turn.query) for turn in turns)
    found = (Move(request.message, before.guess(request), after.guess(request)) for request in requests)
    return [move for move in found if move.before != move.after]


def least_sure(turns: Sequence[Turn], draft: Request, cascade: Cascade, labelled: Collection[str]) -> list[UnsureTurn]:
    """Of the messages that the router doubted at the time, those that it doubts most now. A route is always offered."""
    open_ = [turn for turn in turns if turn.decision.stage in ("classifier", "model", "fallback")]
    doubted = sorted((turn for turn in open_ if gist(turn.query) not in labelled), key=lambda t: t.decision.confidence)
    found = []
    for turn in doubted[: 2 * OFFERED]:
        scores = cascade.scores(replace(draft, message=turn.query))
        ranked = sorted(scores.items(), key=lambda each: -each[1])
        nearest = [each for each in ranked if each[0] in cascade.taught][:1]
        found.append(UnsureTurn(turn, list(dict.fromkeys([*ranked[: CHOICES - 1], *nearest, *ranked]))[:CHOICES]))
    return sorted(found, key=lambda each: each.choices[0][1])[:OFFERED]


def _sample(texts: Sequence[str], count: int) -> Sequence[str]:
    return texts if len(texts) <= count else [texts[at * len(texts) // count] for at in range(count)]
