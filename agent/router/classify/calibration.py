"""From margins to probabilities that mean what they say."""

import numpy as np

from agent.router.classify.linear_models import Floats, Labels


def probabilities(weights: Floats, signals: Floats) -> Floats:
    """`signals` has a row for each weight and a column for each route; any axes before those are messages."""
    logits = weights @ signals
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return shares


def calibrate(signals: Floats, labels: Labels, importance: Floats, prior: float = 1) -> Floats:
    """The weights under which some held-out labels are likeliest. With few labels they stay near the `prior`."""
    from scipy.optimize import minimize

    def loss(weights: Floats) -> float:
        right = probabilities(weights, signals)[np.arange(len(labels)), labels]
        return float(-importance @ np.log(right + 1e-12) + 0.3 * ((weights - prior) ** 2).sum() / len(labels))

    weights: Floats = minimize(loss, np.full(signals.shape[1], prior)).x
    return weights
