"""Irrational values, each with a bound on its error.

numexpr evaluates them. Where its floats cannot vouch for the digits shown, as in sin(pi) or exp(-1000), the sum
is worked again by mpmath with many more digits.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple, Protocol

from agent.tools.calculator.errors import MAX_DIGITS, CalculatorError

MORE_DIGITS = (100, 500, 2500)
BUDGET = 200_000
"""Digits of functions and powers that one attempt may work out."""
GRID = 1000
"""A value that cannot be told from a whole number of thousandths, with digits to spare, is taken to be one."""
OPERATORS = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv", "^": "power"}
NUMEXPR = {"+": "a+b", "-": "a-b", "*": "a*b", "/": "a/b", "^": "a**b", "ln": "log(a)"}


class Real(NamedTuple):
    """`middle` and `error` are floats, or mpmath's numbers."""

    middle: Any
    error: Any


Value = Fraction | Real


class InsufficientPrecision(Exception):
    """This precision is not enough."""


class Precision(Protocol):
    """A way to work with irrational values, to a known accuracy."""

    epsilon: Any

    def convert(self, value: Fraction) -> Any: ...
    def constant(self, name: str) -> Any: ...
    def apply(self, name: str, rows: list[list[Any]]) -> list[Any]: ...
    def settle(self, real: Real) -> Value: ...
    def fraction(self, value: Any) -> Fraction: ...


def approximate(precision: Precision, name: str, args: Sequence[Value]) -> Value:
    """Apply an operation, and find its error by moving each argument to either end of its own."""
    if not args:
        middle = precision.constant(name)
        return Real(middle, middle * precision.epsilon)
    reals = [arg if isinstance(arg, Real) else _inexact(precision, arg) for arg in args]
    rows = [middles := [real.middle for real in reals]]
    for index, (middle, error) in enumerate(reals):
        if error:
            rows += [[*middles[:index], end, *middles[index + 1 :]] for end in (middle - error, middle + error)]
    middle, *moved = precision.apply(name, rows)
    return precision.settle(Real(middle, sum(abs(end - middle) for end in moved) + abs(middle) * precision.epsilon))


def _inexact(precision: Precision, value: Fraction) -> Real:
    middle = precision.convert(value)
    fits = value.denominator == 1 and abs(middle) * precision.epsilon < 1
    return Real(middle, 0 if fits else abs(middle) * precision.epsilon)


class Floats:
    """The quick precision: the machine's own floating point."""

    epsilon = 2.0**-51

    def convert(self, value: Fraction) -> float:
        if max(abs(value.numerator), value.denominator).bit_length() > 500:
            raise InsufficientPrecision
        return float(value)

    def constant(self, name: str) -> float:
        return {"pi": math.pi, "e": math.e}[name]

    def apply(self, name: str, rows: list[list[float]]) -> list[float]:
        import numexpr
        import numpy

        # The text comes from the name of a checked node alone, and the user's numbers go in as arrays.
        text = NUMEXPR.get(name) or f"{'arc' + name[1:] if name.startswith('a') else name}(a)"
        columns = dict(zip("ab", numpy.array(rows).T, strict=False))
        results: list[float] = numexpr.evaluate(text, local_dict=columns, global_dict={}).tolist()
        return results

    def settle(self, real: Real) -> Value:
        middle, error = real
        if not 1e-100 < abs(middle) < 1e100 or not abs(middle - round(middle * GRID) / GRID) > 2 * error:
            raise InsufficientPrecision
        return real

    def fraction(self, value: float) -> Fraction:
        return Fraction(value)


@cache
def _context(digits: int) -> Any:
    import mpmath

    context = mpmath.MPContext()
    context.dps = digits
    return context


class Digits:
    """Works one sum to a number of digits."""

    def __init__(self, digits: int) -> None:
        self.context = _context(digits)
        self.epsilon = self.context.eps * 4
        self.budget = BUDGET
        self.longest = 0
        """The most bits that any value so far has had before or after its point."""

    @property
    def roomy(self) -> bool:
        """Whether a true difference would show: cos(x) is within x squared of 1, and others lie deeper still."""
        return bool(5 * self.longest + 130 < self.context.prec)

    def convert(self, value: Fraction) -> Any:
        self.longest = max(self.longest, value.numerator.bit_length(), value.denominator.bit_length())
        return self.context.fdiv(value.numerator, value.denominator)

    def constant(self, name: str) -> Any:
        return +getattr(self.context, name)

    def apply(self, name: str, rows: list[list[Any]]) -> list[Any]:
        self._afford(name, *rows[0])
        self.budget -= 0 if name in ("+", "-", "*", "/") else len(rows) * self.context.dps
        if self.budget < 0:
            raise CalculatorError("imprecise")
        try:
            results = [getattr(self.context, OPERATORS.get(name, name))(*row) for row in rows]
        except ZeroDivisionError:
            raise InsufficientPrecision from None
        if not all(isinstance(result, self.context.mpf) and self.context.isfinite(result) for result in results):
            raise InsufficientPrecision
        return results

    def _afford(self, name: str, a: Any, b: Any = 0) -> None:
        growth = a if name in ("exp", "sinh", "cosh") else b * self.context.ln(a) if name == "^" else 0
        if abs(growth) > MAX_DIGITS * math.log(10):
            raise CalculatorError("too-many-digits")
        if name == "tanh":  # it is within exp(-2a) of 1
            self.longest = max(self.longest, int(min(abs(a), MAX_DIGITS)))
        if name in ("sin", "cos", "tanh") and abs(a) * self.epsilon > 1e-20:
            raise InsufficientPrecision

    def settle(self, real: Real) -> Value:
        middle, error = real
        if abs(middle) > 2 * error:
            self.longest = max(self.longest, bits := abs(self.context.mag(middle)))
            if bits > MAX_DIGITS * math.log2(10):
                raise CalculatorError("too-many-digits")
        nearest = self.context.nint(middle * GRID)
        if abs(middle * GRID - nearest) > 2 * GRID * error:
            return real
        if self.roomy and error**2 < self.epsilon:
            return Fraction(int(nearest), GRID)
        if self.context.dps < MORE_DIGITS[-1] or abs(middle) <= 2 * error:
            raise InsufficientPrecision
        return real

    def fraction(self, value: Any) -> Fraction:
        mantissa, exponent = value.man_exp
        return int(self.context.sign(value)) * abs(int(mantissa)) * Fraction(2) ** int(exponent)
