"""A rule's meaning with its holes filled. Besides operations, a meaning may call the functions in `SHAPES`."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import reduce

from agent.language.units import units
from agent.tools.calculator.reading.numerals import FRACTION, NUMERAL
from agent.tools.calculator.reading.vocabulary import IMPLIED
from agent.tools.calculator.tree import THAT, Node, holds, node, number

ROUNDED = "rounded"
HOURLY = {"km": "km/h", "mi": "mph"}
ONE = number(1).noting(IMPLIED)


class RuleDoesNotApply(Exception):
    """The rule matches these words, but does not apply to what they say."""


def built(meaning: Node, holes: Mapping[str, Node]) -> Node:
    if not meaning.args:
        if meaning.name not in holes:
            return meaning
        result = holes[meaning.name]
    else:
        args: list[Node] = []
        for part in meaning.args:
            value = built(part, holes)
            args += value.args if value.name == "list" else (value,)
        shape = SHAPES.get(meaning.name)
        result = shape(*args) if shape else Node(meaning.name, tuple(args))
    return result.noting(*meaning.notes) if meaning.notes else result


def is_share(tree: Node) -> bool:
    """Whether it is worded as a part of something: 15%, a third, 3/4."""
    tree = tree.args[0] if tree.name == "negative" else tree
    return tree.name == "percent" or (tree.name in ("/", "+") and (NUMERAL in tree.notes or FRACTION in tree.notes))


def _given(condition: object, tree: Node) -> Node:
    if not condition:
        raise RuleDoesNotApply
    return tree


def _chained(operator: str, items: Sequence[Node]) -> Node:
    chain = reduce(lambda a, b: node(operator, a, b), items)
    return chain.noting("named", "pair") if len(items) == 2 else chain.noting("named")


def _named(*operators: str) -> Callable[[Node], Node]:
    """的和 and the like close an operation of their own sort, and close it once."""
    return lambda a: _given(a.name in operators and "named" not in a.notes, a.noting("named"))


def _changed(operator: str) -> Callable[[Node, Node], Node]:
    """90 increased by a third is 120, while 1/2 increased by 1/3 is their sum."""

    def change(a: Node, b: Node) -> Node:
        if b.name == "/" and is_share(b) and not is_share(a):
            return node("*", a, node(operator, ONE, b)).noting("relative")
        return node(operator, a, b)

    return change


def _nearest(a: Node, grain: Node) -> Node:
    top, bottom = (grain.args if grain.name == "/" else (grain, ONE))[:2]
    if all(
        part.name == "number" and Decimal(part.text).normalize().as_tuple().digits == (1,) for part in (top, bottom)
    ):
        places = Decimal(bottom.text).adjusted() - Decimal(top.text).adjusted()
        size = number(abs(places)).noting(IMPLIED)
        return node("round", a, size if places > 0 else node("negative", size)) if places else node("round", a)
    return node("*", node("round", node("/", a, grain)), grain)


def _directed(way: str) -> Callable[[Node], Node]:
    """Rounding up or down, to a whole number or to whatever the words after the number said."""

    def direct(a: Node) -> Node:
        if a.name == "round" and len(a.args) == 2:
            scale = node("^", number(10).noting(IMPLIED), a.args[1])
            return node("/", node(way, node("*", a.args[0], scale)), scale).noting(ROUNDED)
        if ROUNDED not in a.notes or a.name == "round":
            return node(way, a.args[0] if a.name == "round" else a).noting(ROUNDED)
        if a.name == "*" and a.args[0].name == "round":
            return node("*", node(way, *a.args[0].args), a.args[1]).noting(ROUNDED)
        raise RuleDoesNotApply

    return direct


def _with_minor(amount: Node, unit: Node, rest: Node) -> Node:
    """5 foot 10."""
    minor = _given(units()[unit.text].minor, Node("unit", text=units()[unit.text].minor))
    return node("list", node("measure", amount, unit), node("measure", rest, minor))


def _combined(*measures: Node) -> Node:
    """5 km + 300 m is given in its first unit. "5 ft 10" asks nothing, and "$5 + $3" needs no conversion."""
    summed = any("summed" in part.notes for part in measures) and len({part.args[1] for part in measures}) > 1
    return _given(
        summed and not any("listed" in part.notes for part in measures), node("convert", *measures, measures[0].args[1])
    )


def _in_degrees(a: Node) -> Node:
    is_angle = holds(a, "asin", "acos", "atan", "pi") and not holds(a, "sin", "cos", "tan")
    return _given(is_angle, node("convert", node("measure", a, Node("unit", text="rad")), Node("unit", text="deg")))


SHAPES: dict[str, Callable[..., Node]] = {
    "total": lambda *items: _chained("+", items),
    "product": lambda *items: _chained("*", items),
    "grown": _changed("+"),
    "shrunk": _changed("-"),
    "nearest": _nearest,
    "upward": _directed("ceil"),
    "downward": _directed("floor"),
    "also": lambda conversion, unit: conversion.noting(f"also {unit.text}"),
    "unstated": lambda unit: node("measure", ONE, unit).noting("no-amount"),
    "hourly": lambda unit: _given(unit.text in HOURLY, Node("unit", text=HOURLY.get(unit.text, ""))),
    "measure": lambda amount, unit: _given(amount != THAT, node("measure", amount, unit)),  # "this month"
    "that_many": lambda unit: node("measure", THAT, unit),
    "combined": _combined,
    "amounts": lambda *measures: _chained("+", [node("label", *measure.args) for measure in measures]),
    "in_degrees": _in_degrees,
    "with_minor": _with_minor,
    "rounded": lambda a: a if ROUNDED in a.notes else node("round", a).noting(ROUNDED),
    # Each of these gives its argument back, if that is of the right sort.
    "share": lambda a: _given(is_share(a), a),
    "portion": lambda a: _given(is_share(a) or a.text.startswith("0."), a),
    "rate": lambda a: _given(a.name == "percent", a),
    "compound": lambda a: _given(a.args and not is_share(a), a),
    "a_sum": _named("+"),
    "a_difference": _named("-"),
    "a_product": _named("*"),
    "a_quotient": _named("/", "divides"),
    "added": lambda a: _given(a.name in ("+", "-"), a),
    "already_rounded": lambda a: _given(ROUNDED in a.notes, a),
    "unordered": lambda a: _given("ordered" not in a.notes, a),
    "scale": lambda unit: _given(units()[unit.text].kind == "temperature", unit),
    "same": lambda unit, again: _given(unit == again, unit),
    "linear": lambda unit: _given(units()[unit.text].kind != "temperature", unit),
    "metric": lambda unit: _given(unit.text in ("m", "CNY"), unit),
}
