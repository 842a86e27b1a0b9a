"""Units of measure and currencies, by the symbol that an expression writes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from agent.language.automaton import Compiler, State
from agent.text import toml_beside

NAMED = {
    "per": "/ | per | an | a | 每",
    "degree": "° | degree | deg | 度",
    "square": "square | sq [.]",
    "squared": "squared | ^ (2 | ⟨ 2 ⟩)",
    "cubic": "cubic | cu [.]",
    "cubed": "cubed | ^ (3 | ⟨ 3 ⟩)",
    "imperial": "imperial | uk | british | 英制",
}
"""The patterns that units.toml refers to by name."""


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


def unit_names(compiler: Compiler) -> State[str]:
    """From each unit's names to its symbol."""
    return compiler.table(
        (f"{symbol.lower().replace('²', ' ^ ⟨ 2 ⟩').replace('³', ' ^ ⟨ 3 ⟩')} | {unit.say}", symbol)
        for symbol, unit in units().items()
    )


def singulars(names: State[str]) -> dict[str, str]:
    """From the plurals and British spellings of these names' words to the words themselves."""
    return {form: word for word in _words(names) for form in _forms(word)}


@cache
def registry() -> Any:
    import pint

    return pint.UnitRegistry(non_int_type=Fraction)


@cache
def ratio(source: str, target: str) -> Fraction:
    """How many of the target unit make one of the source. They are of one kind, and share their zero."""
    one, other = units()[source], units()[target]
    scale = 1 if one.pint == other.pint else registry().Quantity(Fraction(1), one.pint).m_as(other.pint)
    return one.size / other.size * Fraction(scale)


def _words(state: State[str]) -> Iterator[str]:
    for word, following in state.words.items():
        yield word
        for each in following:
            yield from _words(each)


def _forms(word: str) -> list[str]:
    if len(word) < 2 or not word.isascii() or not word.isalpha() or word in ("an", "us", "in", "per", "square"):
        return []
    british = [word[:-2] + "re", word[:-2] + "res"] if word.endswith(("meter", "liter")) else []
    return [word + "s", *british]
