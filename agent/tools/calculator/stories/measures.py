"""A tree with its units. Arithmetic on two converts where it must, and refuses where the units disagree."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction

from agent.language.quantities import Quantity, WantedUnit
from agent.language.units import ratio, units
from agent.tools.calculator.errors import CalculatorError
from agent.tools.calculator.tree import Node, node, number, rational

CALENDAR = {("year", "week"): 52, ("year", "month"): 12, ("year", "day"): 365, ("week", "day"): 7}
BY_THE_CLOCK = ("s", "min", "h")
SIDES = {"m²": "m", "ft²": "ft", "cm²": "cm", "yd²": "yd", "in²": "in"}


def kind(unit: str) -> str:
    """A working day is not 24 hours, so days and hours are of two kinds."""
    return "clock" if unit in BY_THE_CLOCK else units()[unit].kind


def _rate(source: str, target: str) -> Fraction | None:
    """None for two currencies; and for a month, which is no number of days or weeks."""
    if kind(source) != kind(target) or (kind(source) == "money" and units()[source].pint != units()[target].pint):
        return None
    if kind(source) in ("temperature", "angle") and source != target:
        return None
    if kind(source) != "time" or source == target:
        return ratio(source, target)
    whole = CALENDAR.get((source, target)) or CALENDAR.get((target, source))
    return (Fraction(whole) if (source, target) in CALENDAR else Fraction(1, whole)) if whole else None


def _scaled(tree: Node, by: Fraction) -> Node:
    if by == 1:
        return tree
    return node("/", tree, rational(1 / by)) if by.numerator == 1 else node("*", tree, rational(by))


@dataclass(frozen=True)
class Measure:
    tree: Node
    powers: dict[str, int] = field(default_factory=dict)
    """Of each unit that is known."""

    @classmethod
    def of(cls, quantity: Quantity) -> "Measure":
        if quantity.unit == "%":
            is_plain = (quantity.value * 10**6).denominator == 1
            return cls(node("/", rational(quantity.value * 100), number(100)) if is_plain else rational(quantity.value))
        powers, unit = Counter[str](), "min" if quantity.unit == ":" and quantity.per else quantity.unit
        for symbol, sign in ((unit, 1), (quantity.per, -1)):
            if symbol in units():
                powers[SIDES.get(symbol, symbol)] += sign * (2 if symbol in SIDES else 1)
        tree = _scaled(rational(quantity.value), Fraction(1, quantity.per_size))
        return cls(tree, {symbol: power for symbol, power in powers.items() if power})

    def expressed(self, unit: str, sign: int = 0) -> "Measure":
        """With this unit for any other of its kind; given a `sign`, only above the line or below it."""
        tree, powers = self.tree, Counter[str]()
        for own, power in self.powers.items():
            if power * sign >= 0 and (rate := _rate(own, unit)):
                tree, own = _scaled(tree, rate**power), unit
            powers[own] += power
        return Measure(tree, {symbol: power for symbol, power in powers.items() if power})

    def as_wanted(self, wanted: WantedUnit) -> "Measure":
        found = self
        for unit, sign in ((wanted.unit, 1), (wanted.per, -1)):
            found = found.expressed(SIDES.get(unit, unit), sign) if unit else found
        is_per = found.powers.get(wanted.per, 0) < 0
        return Measure(_scaled(found.tree, Fraction(wanted.per_size if is_per else 1)), found.powers)

    def combined(self, operator: str, other: "Measure") -> "Measure":
        # Days a week times weeks a year need no conversion.
        settled = {kind(unit) for unit in self.powers.keys() & other.powers.keys()} if operator in "*/" else set()
        for unit, power in self.powers.items() if operator != "^" else ():
            other = other if kind(unit) in settled else other.expressed(unit, power if operator in "+-" else 0)
        tree = node(operator, self.tree, other.tree)
        if operator == "^":
            return Measure(tree)
        if operator in "*/":
            powers = Counter(self.powers)
            (powers.update if operator == "*" else powers.subtract)(other.powers)
            return Measure(tree, {symbol: power for symbol, power in powers.items() if power})
        above = [{unit for unit, power in each.powers.items() if power > 0} for each in (self, other)]
        below = [{unit for unit, power in each.powers.items() if power < 0} for each in (self, other)]
        if (all(above) and above[0] != above[1]) or (all(below) and below[0] != below[1]):
            raise CalculatorError("mixed-units")
        return Measure(tree, other.powers | self.powers)
