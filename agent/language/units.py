"""Units of measure and currencies, by the symbol that an expression writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from agent.text import toml_beside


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
    kinds = toml_beside(__file__, "units.toml")
    return {
        symbol: Unit(
            **fields | {"kind": kind, "pint": fields.get("pint", symbol), "size": Fraction(fields.get("size", 1))}
        )
        for kind, table in kinds.items()
        for symbol, fields in table.items()
    }
