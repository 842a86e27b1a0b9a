"""Operations on whole numbers and fractions. A result past the limit on digits is refused before it is attempted."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction

from agent.tools.calculator.errors import MAX_DIGITS, CalculatorError

TOO_LARGE = 10**MAX_DIGITS


def within_limit(value: Fraction) -> Fraction:
    if max(abs(value.numerator), value.denominator) >= TOO_LARGE:
        raise CalculatorError("too-many-digits")
    return value


def _afford(amount: int, digits_each: float) -> None:
    if digits_each > 0 and amount > (MAX_DIGITS + 1) / digits_each:
        raise CalculatorError("too-many-digits")


def power(base: Fraction, exponent: Fraction) -> Fraction | None:
    """The power of an unsigned base, or None where it is irrational or a fraction too long to keep."""
    top, bottom = (_whole_root(part, exponent.denominator) for part in base.as_integer_ratio())
    if top is None or bottom is None:
        return None
    try:
        _afford(abs(exponent.numerator), math.log10(max(top, bottom)))
        return within_limit(Fraction(top, bottom) ** exponent.numerator)
    except CalculatorError:
        if min(top, bottom) == 1:
            raise
        return None  # Ten years' daily interest is a modest number, though its fraction is not.


def _whole_root(value: int, degree: int) -> int | None:
    if value < 2 or degree == 1:
        return value
    if degree > value.bit_length():
        return None
    # Newton's method, from just above the root: from further off it creeps when the degree is high.
    shift = max(value.bit_length() // degree - 40, 0)
    root: int = int(2 ** (math.log2(value) / degree - shift) * (1 + 1e-9) + 1) << shift
    while (closer := ((degree - 1) * root + value // root ** (degree - 1)) // degree) < root:
        root = closer
    return root if root**degree == value else None


def factorial(n: int) -> int:
    _afford(n, math.log10(max(n, 3)) - math.log10(math.e))
    return math.factorial(n)


def double_factorial(n: int) -> int:
    _afford(n // 2, math.log10(max(n, 3)) - math.log10(math.e))
    return math.prod(range(n, 0, -2))


def combinations(n: int, k: int) -> int:
    if (fewer := min(k, n - k)) > 0:
        _afford(fewer, math.log10(n) - math.log10(fewer))
    return math.comb(n, k)


def permutations(n: int, k: int) -> int:
    if 0 < k <= n:
        _afford(k, math.log10(n) - math.log10(math.e))
    return math.perm(n, k)


def lcm(*numbers: int) -> int:
    multiple = 1
    for each in numbers:
        within_limit(Fraction(multiple := math.lcm(multiple, each)))
    return multiple


ARITHMETIC: dict[str, Callable[[Fraction, Fraction], Fraction]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
COUNTING: dict[str, Callable[..., int]] = {
    "factorial": factorial,
    "double_factorial": double_factorial,
    "comb": combinations,
    "perm": permutations,
    "gcd": math.gcd,
    "lcm": lcm,
}
