"""What a routing model may give the calculator: an expression with no number of its own."""

import re
from fractions import Fraction

from agent.contract import InputCheck, Request
from agent.tools.calculator.reading.mentions import numbers_in, operands

BARE_NUMBER = re.compile(r"[\s(+-]*[\d.,]+[\s)]*")


def _fault(expression: str, request: Request) -> tuple[str, str] | None:
    numbers = operands(expression)
    if numbers is None:
        return "no_arithmetic", ""
    if invented := set(numbers) - numbers_in(request.message) - _earlier_values(request):
        number = min(invented)
        return "invented", f"{float(number):.12g}" if number < 10**12 else expression[:40]
    return ("answered", "") if BARE_NUMBER.fullmatch(expression) else None


def _earlier_values(request: Request) -> set[Fraction]:
    return {abs(Fraction(value.value)) for values in request.values("amount") for value in values}


EXPRESSION = InputCheck(
    instruction="the arithmetic expression, made only of the message's numbers and not worked out",
    is_possible=lambda request: bool(numbers_in(request.message)),
    fault=_fault,
)
