"""The weights of search and coverage, which `python -m knowledge.calibration` fits."""

import tomllib
from functools import cache
from pathlib import Path

PATH = Path(__file__).with_name("weights.toml")

Weights = dict[str, dict[str, float]]
"""For `search` and for `coverage`, a weight by the name of each signal."""


@cache
def fitted() -> Weights:
    return tomllib.loads(PATH.read_text(encoding="utf-8"))
