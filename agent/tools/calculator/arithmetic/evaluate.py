"""The value of a tree: exact where it is rational, and else right to every digit shown."""

from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import cmp_to_key, reduce
from math import floor
from typing import NamedTuple

from agent.tools.calculator.arithmetic import exact
from agent.tools.calculator.arithmetic.conversion import without_units
from agent.tools.calculator.arithmetic.reals import (
    MORE_DIGITS,
    Digits,
    Floats,
    InsufficientPrecision,
    Precision,
    Real,
    Value,
    approximate,
)
from agent.tools.calculator.errors import CalculatorError
from agent.tools.calculator.tree import Node, fold

SHOWN = Context(prec=12, rounding=ROUND_HALF_UP)
ZERO, HALF, ONE, TWO, TEN = map(Fraction, (0, 0.5, 1, 2, 10))


class Evaluation(NamedTuple):
    digits: Decimal
    """Exact where the value is whole, else rounded to 12 significant digits."""
    exact: Fraction | None
    """None where the value is irrational."""


def evaluate(tree: Node) -> Evaluation:
    """Raises `CalculatorError` where there is no value, or none within the limits."""
    tree = without_units(tree)
    for precision in _precisions():
        try:
            return Evaluator(precision).outcome(tree)
        except InsufficientPrecision:
            continue
    raise CalculatorError("imprecise")


def _precisions() -> Iterator[Precision]:
    yield Floats()
    yield from map(Digits, MORE_DIGITS)


def _rounded(value: Fraction) -> Decimal:
    return SHOWN.divide(value.numerator, value.denominator).normalize(SHOWN)


class Evaluator:
    """One attempt at a sum, at one precision. A method named `of_x` defines x by simpler operations."""

    def __init__(self, precision: Precision) -> None:
        self.precision = precision

    def outcome(self, tree: Node) -> Evaluation:
        value: Value = fold(tree, lambda part, args: part.value if part.text else self.do(part.name, *args))
        if isinstance(value, Fraction):
            return Evaluation(Decimal(value.numerator) if value.denominator == 1 else _rounded(value), value)
        low, high = map(_rounded, self.ends(value))
        if low != high:
            raise InsufficientPrecision
        return Evaluation(low, None)

    def do(self, name: str, *args: Value) -> Value:
        if name == "/" and args[1] == 0:
            raise CalculatorError("division-by-zero")
        fractions = [arg for arg in args if isinstance(arg, Fraction)]
        result: Value
        if name in exact.ARITHMETIC and len(fractions) == 2:
            result = exact.ARITHMETIC[name](*fractions)
        elif name in exact.COUNTING:
            result = self.count(name, args)
        elif (name == "*" and ZERO in fractions) or (name == "/" and args[0] == 0):
            result = ZERO
        elif definition := getattr(self, "of_power" if name == "^" else f"of_{name}", None):
            result = definition(*args)
        else:
            result = approximate(self.precision, name, args)
        return exact.within_limit(result) if isinstance(result, Fraction) else result

    def count(self, name: str, args: tuple[Value, ...]) -> Fraction:
        wholes = [self.whole(name, arg) for arg in args]
        if min(wholes) < 0 and name not in ("gcd", "lcm"):
            raise CalculatorError("needs-unsigned", name=name)
        return Fraction(exact.COUNTING[name](*wholes))

    def whole(self, name: str, value: Value) -> int:
        if isinstance(value, Real) or value.denominator != 1:
            raise CalculatorError("needs-whole", name=name)
        return value.numerator

    def ends(self, real: Real) -> tuple[Fraction, Fraction]:
        return self.precision.fraction(real.middle - real.error), self.precision.fraction(real.middle + real.error)

    def sign(self, value: Value) -> int:
        signed = value.middle if isinstance(value, Real) else value  # a settled Real is clear of zero
        return int(signed > 0) - int(signed < 0)

    def compare(self, a: Value, b: Value) -> int:
        return self.sign(self.do("-", a, b))

    def of_negative(self, a: Value) -> Value:
        return Real(-a.middle, a.error) if isinstance(a, Real) else -a

    def of_abs(self, a: Value) -> Value:
        return self.of_negative(a) if self.sign(a) < 0 else a

    def of_power(self, base: Value, exponent: Value) -> Value:
        if base == 0:
            if self.sign(exponent) <= 0:
                raise CalculatorError("zero-to-zero" if exponent == 0 else "division-by-zero")
            return ZERO
        if self.sign(base) < 0:
            if isinstance(exponent, Real) or exponent.denominator % 2 == 0:
                raise CalculatorError("negative-root")
            size = self.do("^", self.of_negative(base), exponent)
            return self.of_negative(size) if exponent.numerator % 2 else size
        rational = (
            exact.power(base, exponent) if isinstance(base, Fraction) and isinstance(exponent, Fraction) else None
        )
        return rational or approximate(self.precision, "^", (base, exponent))

    def of_root(self, a: Value, degree: Value) -> Value:
        return self.do("^", a, self.do("/", ONE, degree))

    def of_sqrt(self, a: Value) -> Value:
        return self.of_root(a, TWO)

    def of_cbrt(self, a: Value) -> Value:
        return self.of_root(a, Fraction(3))

    def of_ln(self, a: Value) -> Value:
        if self.sign(a) <= 0:
            raise CalculatorError("logarithm")
        return ZERO if a == 1 else approximate(self.precision, "ln", (a,))

    def of_log(self, a: Value, base: Value = TEN) -> Value:
        if base == 1 or self.sign(base) <= 0:
            raise CalculatorError("logarithm-base")
        return self.do("/", self.of_ln(a), self.of_ln(base))

    def of_temperature(self, converted: Value, kelvin: Value) -> Value:
        if self.sign(kelvin) < 0:
            raise CalculatorError("too-cold")
        return converted

    def of_degrees(self, a: Value) -> Value:
        return self.do("*", self.do("/", a, Fraction(180)), self.do("pi"))

    def ratio(self, name: str, top: Value, bottom: Value) -> Value:
        if bottom == 0:
            raise CalculatorError("pole", name=name)
        return self.do("/", top, bottom)

    def of_tan(self, a: Value) -> Value:
        return self.ratio("tan", self.do("sin", a), self.do("cos", a))

    def of_cot(self, a: Value) -> Value:
        return self.ratio("cot", self.do("cos", a), self.do("sin", a))

    def of_sec(self, a: Value) -> Value:
        return self.ratio("sec", ONE, self.do("cos", a))

    def of_csc(self, a: Value) -> Value:
        return self.ratio("csc", ONE, self.do("sin", a))

    def arc(self, name: str, a: Value) -> Value:
        if self.compare(self.of_abs(a), ONE) > 0:
            raise CalculatorError("beyond-one", name=name)
        return approximate(self.precision, name, (a,))

    def of_asin(self, a: Value) -> Value:
        return self.arc("asin", a)

    def of_acos(self, a: Value) -> Value:
        return self.arc("acos", a)

    def of_floor(self, a: Value) -> Value:
        low, high = map(floor, self.ends(a) if isinstance(a, Real) else (a, a))
        if low != high:
            raise InsufficientPrecision
        return Fraction(low)

    def of_ceil(self, a: Value) -> Value:
        return self.of_negative(self.of_floor(self.of_negative(a)))

    def of_trunc(self, a: Value) -> Value:
        return self.of_ceil(a) if self.sign(a) < 0 else self.of_floor(a)

    def of_round(self, a: Value, places: Value = ZERO) -> Value:
        """Halves go away from zero, as at school."""
        scale = self.do("^", TEN, Fraction(self.whole("round", places)))
        return self.do("/", self.of_trunc(self.do("+", self.do("*", a, scale), self.sign(a) * HALF)), scale)

    def of_sigfig(self, a: Value, figures: Value) -> Value:
        if self.whole("sigfig", figures) < 1:
            raise CalculatorError("needs-unsigned", name="sigfig")
        size = abs(self.ends(a)[0] if isinstance(a, Real) else a)
        first = Context(rounding="ROUND_DOWN").divide(size.numerator, size.denominator).adjusted()
        return self.of_round(a, self.do("-", figures, Fraction(first + 1)))

    def of_mod(self, a: Value, b: Value) -> Value:
        return self.do("-", a, self.do("*", b, self.of_floor(self.do("/", a, b))))

    def of_min(self, *values: Value) -> Value:
        return min(values, key=cmp_to_key(self.compare))

    def of_max(self, *values: Value) -> Value:
        return max(values, key=cmp_to_key(self.compare))

    def of_mean(self, *values: Value) -> Value:
        return self.do("/", reduce(lambda a, b: self.do("+", a, b), values), Fraction(len(values)))

    def of_median(self, *values: Value) -> Value:
        ordered = sorted(values, key=cmp_to_key(self.compare))
        return self.of_mean(ordered[(len(values) - 1) // 2], ordered[len(values) // 2])

    def of_pvariance(self, *values: Value) -> Value:
        mean = self.of_mean(*values)
        return self.of_mean(*(self.do("^", self.do("-", value, mean), TWO) for value in values))

    def of_variance(self, *values: Value) -> Value:
        return self.do("*", self.of_pvariance(*values), Fraction(len(values), len(values) - 1))

    def of_series(self, first: Value, last: Value) -> Value:
        """The sum of the whole numbers from one to the other."""
        a, b = self.whole("series", first), self.whole("series", last)
        return Fraction((a + b) * (abs(b - a) + 1), 2)
