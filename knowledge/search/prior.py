"""Whether a question is of the kind that people put to their own documents, whatever those hold.

"Am I covered abroad?" is, and "who invented insurance?" is not. It is a logistic regression on the embedding.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from knowledge.models.encoder import Vectors

PATH = Path(__file__).with_name("prior.json")


def log_odds(vector: Vectors, encoder: str) -> float:
    """0 for an encoder that it was not fitted for."""
    weights = _fitted().get(encoder)
    return float(weights[0] + weights[1:] @ vector) if weights is not None else 0


def save(weights: Mapping[str, Sequence[float]]) -> None:
    """For each encoder, the intercept and then a weight for each dimension."""
    PATH.write_text(json.dumps(weights) + "\n", encoding="utf-8")
    _fitted.cache_clear()


@cache
def _fitted() -> dict[str, Vectors]:
    return {name: np.array(row, np.float32) for name, row in json.loads(PATH.read_text(encoding="utf-8")).items()}
