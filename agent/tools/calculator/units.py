"""The units that the calculator knows, by the symbol that an expression writes."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Unit:
    """`size` of pint's unit `pint`. units.toml describes the other fields."""

    kind: str
    pint: str
    size: Fraction
    say: str
    note: str = ""
    otherwise: Sequence[str] = ()
    minor: str = ""


@cache
def units() -> dict[str, Unit]:
    kinds = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {
        symbol: Unit(
            **fields | {"kind": kind, "pint": fields.get("pint", symbol), "size": Fraction(fields.get("size", 1))}
        )
        for kind, table in kinds.items()
        for symbol, fields in table.items()
    }
