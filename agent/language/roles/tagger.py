"""The likeliest labellings of a message, by both models together."""

import hashlib
import heapq
import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from agent.language.roles.features import Features, Mentioned
from agent.language.roles.models import Arrays, Floats, Network, Packed, network, regression
from agent.language.roles.training_examples import NONE, examples_of

VERSION = 1
"""Raise it whenever the features or the models change, and run `python -m scripts.prefit`."""
BEAM, LEAST, DISMISSED = 40, 0.005, 0.97
WEIGHT = 0.55
"""Of each model's scores."""


class Labelling(NamedTuple):
    """What a message asks, and a role for each of its mentions."""

    probability: float
    asked: str
    roles: tuple[str, ...]


class Tagger:
    def __init__(self, arrays: Arrays) -> None:
        self._questions, self._names = arrays["questions"].tolist(), arrays["names"].tolist()
        self._asked, self._roles, self._network = (
            Packed("asked", arrays),
            Packed("roles", arrays),
            Network("net", arrays),
        )

    def labellings(self, text: str, mentions: Sequence[Mentioned], asked: str = "") -> list[Labelling]:
        """The likeliest first. `asked` says what is asked, if that is known."""
        features, found = Features(text, mentions), []
        scores = self._asked.summed("weights", features.of_message())
        if not asked and _likely(self._questions, scores).get(NONE, 0) > DISMISSED:
            return [Labelling(1, NONE, ())]
        states = self._network.states(features)
        questions = {asked: 1.0} if asked else _likely(self._questions, WEIGHT * (scores + self._network.asked(states)))
        shared = [self._roles.summed("weights", features.of_mention(at)) for at in range(len(mentions))]
        for name, probability in questions.items():
            beam = [Labelling(probability, name, ())]
            for at, place in enumerate(features.places if name != NONE else ()):
                scores = shared[at] + self._roles.summed("weights", features.given(name, at))
                scores += self._network.roles(states, place, self._questions.index(name))
                roles = _likely(self._names, WEIGHT * scores).items()
                beam = heapq.nlargest(
                    BEAM, (Labelling(b.probability * p, name, (*b.roles, r)) for b in beam for r, p in roles)
                )
            found += beam
        return [each for each in heapq.nlargest(BEAM, found) if each.probability >= LEAST / 2]


def _likely(classes: Sequence[str], scores: Floats) -> dict[str, float]:
    odds = np.exp(scores - scores.max())
    return {name: p for name, p in zip(classes, (odds / odds.sum()).tolist(), strict=True) if p >= LEAST}


def fingerprint(stories: Sequence[str]) -> str:
    """Kept with a tagger's arrays, so that a test can tell when they are stale."""
    return hashlib.sha256(json.dumps([VERSION, stories]).encode()).hexdigest()


def train(lines: Sequence[str], find: Callable[[str], Sequence[Mentioned]]) -> Arrays:
    """A tagger's arrays. This takes minutes, so only `scripts/prefit.py` calls it."""
    examples = list(examples_of(lines, find))
    asked, roles = [each.asked for each in examples], [role for each in examples for role in each.roles]
    mentions = [[*f.of_mention(at), *f.given(name, at)] for f, name, own in examples for at in range(len(own))]
    questions, names = sorted(set(asked)), sorted(set(roles))
    return (
        {"questions": np.array(questions), "names": np.array(names)}
        | regression("asked", [each.features.of_message() for each in examples], asked)
        | regression("roles", mentions, roles)
        | network("net", examples, questions, names)
    )
