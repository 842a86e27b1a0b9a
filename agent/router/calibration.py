"""From margins to probabilities that mean what they say.

calibration.jsonl holds model-written, model-labelled messages that were written apart from the tools' examples.
Only a weight for each head and a bias for `llm` are fitted on them, so the result holds for a tool that they lack.
"""

import json
from collections.abc import Collection
from pathlib import Path

import numpy as np

from agent.router.heads import Floats, Labels

OPEN_SHARE = 0.8
"""The share of messages that are expected to be open questions."""


def held_out(tools: Collection[str]) -> list[tuple[str, str]]:
    lines = Path(__file__).with_name("calibration.jsonl").read_text(encoding="utf-8").splitlines()
    return [(row["text"], row["tool"]) for row in map(json.loads, lines) if row["tool"] in tools]


def probabilities(weights: Floats, signals: Floats) -> Floats:
    """`signals` has a row for each weight and a column for each tool; any axes before those are messages."""
    logits = weights @ signals
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return shares


def calibrate(signals: Floats, labels: Labels, is_open: Labels) -> Floats:
    """The weights under which the held-out labels are likeliest."""
    from scipy.optimize import minimize

    importance = np.where(is_open, OPEN_SHARE / is_open.sum(), (1 - OPEN_SHARE) / (len(labels) - is_open.sum()))

    def loss(weights: Floats) -> float:
        return float(-importance @ np.log(probabilities(weights, signals)[np.arange(len(labels)), labels]))

    weights: Floats = minimize(loss, np.ones(signals.shape[1])).x
    return weights
