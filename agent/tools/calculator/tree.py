"""The tree that a request is read into, and the expression that writes it out."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import TypeVar

from agent.language.numbers import UNROUNDED
from agent.tools.calculator.errors import MAX_DIGITS, MAX_WORDS, CalculatorError

T = TypeVar("T")

SUM, PRODUCT, SIGN, POWER, MARK, ATOM = range(6)
# Each operator's precedence, then the least that its left and right operands need to go without brackets.
INFIX = {
    "+": (SUM, SUM, PRODUCT),
    "-": (SUM, SUM, PRODUCT),
    "*": (PRODUCT, PRODUCT, POWER),
    "/": (PRODUCT, PRODUCT, POWER),
    "^": (POWER, ATOM, POWER),
}
MARKS = {"factorial": "!", "double_factorial": "!!", "degrees": "°"}


@dataclass(frozen=True, slots=True)
class Node:
    """An operation on its `args`; or, with none, a constant, a "number" or a "unit"."""

    name: str
    args: tuple["Node", ...] = ()
    text: str = ""
    """A number's digits, or a unit's symbol."""
    notes: tuple[str, ...] = field(default=(), compare=False)
    """What the wording said beyond the sum itself, such as a convention that was taken."""

    @property
    def value(self) -> Fraction:
        """A number's value."""
        digits = Decimal(self.text)
        if max(abs(digits.adjusted()), len(digits.as_tuple().digits) - 1) >= MAX_DIGITS:
            raise CalculatorError("too-many-digits")
        return Fraction(digits)

    def noting(self, *notes: str) -> "Node":
        return Node(self.name, self.args, self.text, self.notes + notes)


THAT = Node("that")
"""Stands for the result so far, until that is put in."""


def node(name: str, *args: Node) -> Node:
    return Node(name, args)


def number(value: Decimal | int | str) -> Node:
    """An unsigned number. It is kept as digits, so that 1e999999 costs nothing until it is evaluated."""
    digits = Decimal(value).normalize(UNROUNDED)
    return Node("number", text=f"{digits:f}" if abs(digits.adjusted()) < 21 else _shortest(digits))


def _shortest(digits: Decimal) -> str:
    significant = len(digits.as_tuple().digits)
    return f"{digits:f}" if 0 < digits.adjusted() < significant + 6 else f"{digits:e}".replace("+", "")


def rational(value: Fraction) -> Node:
    """An exact value, as a short decimal where it has one and else as a fraction."""
    if value < 0:
        return node("negative", rational(-value))
    if 10**12 % value.denominator == 0:
        return number(Decimal(int(value * 10**12)).scaleb(-12, UNROUNDED))
    return node("/", number(value.numerator), number(value.denominator))


def walk(tree: Node) -> Iterator[Node]:
    """Every node, parents first and right before left. A long sum is a deep tree, so nothing here recurses."""
    waiting = [tree]
    for _ in range(4 * MAX_WORDS):
        if not waiting:
            return
        yield (current := waiting.pop())
        waiting += current.args
    raise CalculatorError("too-long")


def fold(tree: Node, combine: Callable[[Node, list[T]], T]) -> T:
    """Combine each node with what its arguments came to, from left to right."""
    done: list[T] = []
    for current in reversed(list(walk(tree))):
        first = len(done) - len(current.args)
        done[first:] = [combine(current, done[first:])]
    return done[0]


def rewritten(tree: Node, change: Callable[[Node], Node]) -> Node:
    """The tree with each node changed, leaves first."""

    def rebuilt(old: Node, args: list[Node]) -> Node:
        same = all(map(operator.is_, args, old.args))
        return change(old if same else Node(old.name, tuple(args), old.text, old.notes))

    return fold(tree, rebuilt)


def holds(tree: Node, *names: str) -> bool:
    return any(part.name in names for part in walk(tree))


def written(tree: Node) -> str:
    """The tree as a compact expression, which the grammar reads back to the same tree."""
    text, _ = fold(tree, _write)
    return text[1:-1] if tree.name == "convert" else text


def _write(part: Node, args: list[tuple[str, int]]) -> tuple[str, int]:
    def operand(index: int, least: int) -> str:
        text, precedence = args[index]
        # A sign needs no brackets at the start of a sum or product, and is clearer with them elsewhere.
        return f"({text})" if precedence < least or (index and text.startswith("-")) else text

    texts = [text for text, _ in args]
    if part.name in INFIX:
        precedence, left, right = INFIX[part.name]
        return operand(0, left) + part.name + operand(1, right), precedence
    if part.name in MARKS:
        return operand(0, ATOM) + MARKS[part.name], MARK
    if part.name == "negative":
        return "-" + operand(0, POWER), SIGN
    if part.name == "measure":
        amount = part.args[0].args[0] if part.args[0].name == "negative" else part.args[0]
        return f"{operand(0, ATOM) if amount.args else texts[0]} {texts[1]}", ATOM
    if part.name == "convert":
        joints = ["", *(", " if "listed" in measure.notes else " + " for measure in part.args[1:-1])]
        return f"({''.join(map(operator.add, joints, texts))} to {texts[-1]})", ATOM
    return (f"{part.name}({', '.join(texts)})" if args else part.text or part.name), ATOM
