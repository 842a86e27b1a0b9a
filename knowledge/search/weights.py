"""The weights of each step of a search, which `python -m knowledge.calibration` fits."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

PATH = Path(__file__).with_name("weights.toml")

Weights = Mapping[str, Mapping[str, float]]
"""For each step, a weight by the name of each signal."""


@cache
def fitted() -> Weights:
    return tomllib.loads(PATH.read_text(encoding="utf-8"))


def save(weights: Weights) -> None:
    text = "# Written by `python -m knowledge.calibration`.\n"
    for step, table in weights.items():
        text += f'\n["{step}"]\n' + "".join(f"{name} = {value}\n" for name, value in table.items())
    PATH.write_text(text, encoding="utf-8")
    fitted.cache_clear()
