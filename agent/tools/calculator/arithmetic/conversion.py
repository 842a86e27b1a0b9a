"""Conversions between units, as plain arithmetic with pint's exact rates."""

from fractions import Fraction
from functools import cache, reduce

from agent.language.units import registry, units
from agent.tools.calculator.errors import CalculatorError
from agent.tools.calculator.tree import Node, holds, node, rational, rewritten


def without_units(tree: Node) -> Node:
    if not holds(tree, "convert"):
        return tree
    return rewritten(tree, lambda part: _converted(part) if part.name == "convert" else part)


def is_subdivision(small: str, large: str) -> bool:
    """Whether the two units can make one amount, as in "5 feet and 10 inches"."""
    kind = units()[large].kind
    if units()[small].kind != kind or kind in ("temperature", "angle") or units()[large].minor == small:
        return units()[large].minor == small
    try:
        ratio = _rate(large, small)[0]
    except CalculatorError:
        return False
    return ratio.name == "number" and ratio.value > 1 and (kind == "time" or ratio.value.denominator == 1)


def _converted(conversion: Node) -> Node:
    *measures, target = conversion.args
    terms = []
    for amount, source in (measure.args for measure in measures):
        scale, offset = _rate(source.text, target.text)
        if len(measures) > 1 and units()[source.text].kind == "temperature":
            raise CalculatorError("adding-temperatures")
        terms.append(node("+", node("*", amount, scale), offset))
        if units()[source.text].kind == "temperature":
            scale, offset = _rate(source.text, "K")
            return node("temperature", terms[0], node("+", node("*", amount, scale), offset))
    return reduce(lambda a, b: node("+", a, b), terms)


@cache
def _rate(source_symbol: str, target_symbol: str) -> tuple[Node, Node]:
    """The scale and the offset that take one unit to another."""
    source, target = units()[source_symbol], units()[target_symbol]
    if source.kind != target.kind:
        cause = "needs-density" if {source.kind, target.kind} == {"mass", "volume"} else "different-kinds"
        raise CalculatorError(cause, source=source_symbol, target=target_symbol)
    if source.pint == target.pint:
        return rational(source.size / target.size), rational(Fraction(0))
    if source.kind == "money":
        raise CalculatorError("no-exchange-rates")
    zero, one = (
        Fraction(registry().Quantity(amount * source.size, source.pint).m_as(target.pint)) / target.size
        for amount in (0, 1)
    )
    scale = rational(one - zero)
    if "rad" in (source_symbol, target_symbol):  # pint's pi has 50 digits, so pi rad would not be exactly 180°
        pi = Fraction(registry().Quantity(1, "pi").m_as(""))
        scale = node("/", rational(one * pi), node("pi")) if source_symbol == "rad" else _of_pi(one / pi)
    return scale, rational(zero)


def _of_pi(share: Fraction) -> Node:
    return node("*", rational(share), node("pi"))
