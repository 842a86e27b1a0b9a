"""From quantities with roles to a measure, by the forms of formulas.toml."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, reduce
from itertools import pairwise
from typing import NamedTuple

from agent.language.quantities import Quantity
from agent.text import toml_beside
from agent.tools.calculator.arithmetic.evaluate import evaluate
from agent.tools.calculator.errors import CalculatorError
from agent.tools.calculator.stories.measures import Measure, kind
from agent.tools.calculator.tree import node, number

FORMULAS = toml_beside(__file__, "formulas.toml")
OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
SHARES, GOODS, STEPS = ("up", "down", "rate"), ("amount", "each", "count"), ("up", "down", "less", "fee")
SMALL_UNITS = ("g", "ml", "cm", "mm", "oz", "min", "s")
"""Prices are seldom per one of these."""
ONE = Measure(number(1))


class Operand(NamedTuple):
    role: str
    quantity: Quantity
    measure: Measure


def measure_of(asked: str, parts: Sequence[Operand], periods: int = 1) -> Measure | None:
    """None unless one of the forms uses every part, and the units agree."""
    if any((part.quantity.unit == "%") != (part.role in SHARES) and not _may_be_either(part) for part in parts):
        return None
    order = "".join("%" if part.role in SHARES else "g" for part in parts if part.role in (*SHARES, "amount"))
    if asked == "part" and "g%g" in order:  # Is it a share of both amounts?
        return None
    for form in FORMULAS["asked"][asked]["forms"]:
        with suppress(CalculatorError):
            filling = FormulaFiller(parts, periods)
            measure = filling.of(_parsed(form))
            if filling.used == {part.role for part in parts}:
                return measure
    return None


def _may_be_either(part: Operand) -> bool:
    """The half of "half the recipe" is a count, and that of "half of it down" a share."""
    return part.quantity.value < 1 and "%" not in part.quantity.text and part.role in ("count", *SHARES)


@cache
def _parsed(form: str) -> ast.expr:
    return ast.parse(form, mode="eval").body


def _unfit() -> CalculatorError:
    return CalculatorError("unread")


class FormulaFiller:
    def __init__(self, parts: Sequence[Operand], periods: int) -> None:
        self.parts, self.periods, self.used = parts, periods, set[str]()

    def of(self, syntax: ast.expr) -> Measure:
        match syntax:
            case ast.Constant(value=int(value)):
                return Measure(number(value))
            case ast.UnaryOp():
                return Measure(node("negative", self.of(syntax.operand).tree))
            case ast.BinOp():
                left, right, sign = self.of(syntax.left), self.of(syntax.right), OPERATORS[type(syntax.op)]
                return left if right == ONE and sign in "*/" else left.combined(sign, right)
            case ast.Call(args=[first, second]):  # gap
                gap = self.of(first).combined("-", self.of(second))
                return gap if evaluate(gap.tree).digits >= 0 else self.of(second).combined("-", self.of(first))
        assert isinstance(syntax, ast.Name)
        for form in FORMULAS["terms"].get(syntax.id, ()):
            with suppress(CalculatorError):
                return self.of(_parsed(form))
        own: dict[str, Callable[[], Measure]] = {
            "goods": self._goods,
            "cost": self._cost,
            "mean": self._mean,
            "periods": lambda: Measure(number(self.periods)),
        }
        if syntax.id in ("years", "months"):
            return self._term(syntax.id.removesuffix("s"))
        return own[syntax.id]() if syntax.id in own else self._one(syntax.id).measure

    def _all(self, *roles: str) -> list[Operand]:
        found = [part for part in self.parts if part.role in roles]
        self.used.update(part.role for part in found)
        return found

    def _one(self, role: str) -> Operand:
        if len(found := self._all(role)) != 1:
            raise _unfit()
        return found[0]

    def _term(self, unit: str) -> Measure:
        term, rates = self._one("term"), {part.quantity.per for part in self._all("rate")}
        if term.quantity.unit not in ("year", "month") or not rates <= {"", "year"}:
            raise _unfit()
        return Measure(term.measure.expressed(unit).tree)

    def _mean(self) -> Measure:
        if len(amounts := self._all("amount")) < 2:
            raise _unfit()
        return _joined("+", amounts).combined("/", Measure(number(len(amounts))))

    def _cost(self) -> Measure:
        total, steps = self._goods(), self._all(*STEPS)
        if sum(step.role == "up" for step in steps) > 1:  # Is the tip on the tax too?
            raise _unfit()
        for step in sorted(steps, key=lambda step: step.role == "fee"):
            sign = "+" if step.role in ("up", "fee") else "-"
            is_share = step.role in SHARES
            total = (
                total.combined("*", ONE.combined(sign, step.measure))
                if is_share
                else total.combined(sign, step.measure)
            )
        return total

    def _goods(self) -> Measure:
        amounts, prices, counts = (self._all(role) for role in GOODS)
        if counts and not prices and len(amounts) == 1:  # three times the recipe
            if (
                any(count.quantity.unit for count in counts)
                and amounts[0].quantity.span != (0, 0)
                and not amounts[0].quantity.per
            ):
                raise _unfit()
            return _product([*amounts, *counts])
        products = [_product(group) for group in _grouped(self._all("each", "count"), bool(amounts))]
        if not (terms := [*(part.measure for part in amounts), *products]):
            raise _unfit()
        return reduce(lambda total, term: total.combined("+", term), terms)


def _grouped(parts: list[Operand], has_amounts: bool) -> Iterator[list[Operand]]:
    """One product, as of a distance, a car's thirst and the price of fuel; or each price with the count beside it."""
    prices = [part.quantity for part in parts if part.role == "each"]
    is_chain = any(a.per and b.unit == a.per for a in prices for b in prices)
    is_chain |= len(prices) == 2 == len(parts) - 1 and prices[0].kind not in ("money", "number")
    if not parts:
        return
    if (len(parts) == 1 and not parts[0].quantity.per) or (has_amounts and len(parts) in (1, len(prices))):
        raise _unfit()
    if len(prices) < 2 or is_chain:
        yield parts
        return
    if len(parts) % 2 or any(one.role == other.role for one, other in zip(parts[::2], parts[1::2], strict=True)):
        raise _unfit()
    yield from (parts[at : at + 2] for at in range(0, len(parts), 2))


def _product(parts: Sequence[Operand]) -> Measure:
    counts = [part.quantity for part in parts if part.role == "count"]
    for one, other in pairwise(counts):  # 6 hours and 8 hours are no product, where 4 m by 3 m is
        is_alike = (one.unit or one.noun, one.per) == (other.unit or other.noun, other.per)
        is_alike |= not all(count.unit or count.noun.isalpha() for count in (one, other))
        if is_alike and "length" not in (one.kind, other.kind) and one.noun not in ("x", "by", "×", "*"):
            raise _unfit()
    if any(count.kind == "money" for count in counts) and any(p.role == "each" and p.quantity.per for p in parts):
        raise _unfit()
    product = _joined("*", parts)
    if any(part.role == "each" and not part.quantity.per for part in parts):  # per whatever is counted
        if any(count.unit in SMALL_UNITS for count in counts) and not any(part.quantity.per for part in parts):
            raise _unfit()
        [*_, price] = (part.measure.powers for part in parts if part.role == "each" and not part.quantity.per)
        kept = {unit: power for unit, power in product.powers.items() if power < 0 or unit in price}
        product = Measure(product.tree, kept)
    left = {unit: power for unit, power in product.powers.items() if kind(unit) != "money"}
    is_uncounted = any(left.get(part.quantity.per, 0) < 0 for part in parts if part.role == "each")
    if is_uncounted and any(left.get(count.unit, 0) > 0 and not count.per for count in counts):
        raise CalculatorError("mixed-units")  # a price per kilo, and so many litres
    return product


def _joined(sign: str, parts: Sequence[Operand]) -> Measure:
    return reduce(lambda total, measure: total.combined(sign, measure), (part.measure for part in parts))
