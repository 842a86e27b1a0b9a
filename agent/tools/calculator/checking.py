"""What a model may give the calculator: an expression with no number of its own."""

import re
from fractions import Fraction

from agent.contract import InputCheck, Request
from agent.language.patterns import folded
from agent.language.values import amounts_in
from agent.proposals import grounds
from agent.records import Value
from agent.tools.calculator.reading.mentions import numbers_in, operands
from agent.tools.calculator.stories.vocabulary import WORDS, cue

BARE_NUMBER = re.compile(r"[\s(+-]*[\d.,]+[\s)]*")
LONGEST_GROUND = 2000
RESTATING = (
    "Input: one arithmetic expression, not worked out, of figures exactly as they were given, such as (48+6)/4 or "
    "80*(1+15/100). Write 45p or 45 cents as 45/100. A percentage that is asked for ends in *100."
)


def left_out(expression: str, request: Request) -> list[str]:
    """The message's numbers that a model's expression does not use."""
    used = set(operands(expression) or ())
    return [each.text for each in amounts_in(request.text) if used.isdisjoint({each.value, *numbers_in(each.text)})]


def taken(expression: str, request: Request) -> tuple[Value, ...]:
    """The earlier values that a model's expression uses, beyond the message's own numbers."""
    used = set(operands(expression) or ()) - numbers_in(request.message)
    values = [value for turn in request.values("amount") for value in turn]
    return tuple({value.value: value for value in reversed(values) if used & _forms(value)}.values())


def _fault(expression: str, request: Request) -> tuple[str, str] | None:
    numbers = operands(expression)
    if numbers is None:
        return "no_arithmetic", ""
    if invented := set(numbers) - numbers_in(request.message):
        invented -= _known(request) | ({Fraction(1)} if re.search(r"\(1 ?[-+]|[-+] ?1\)", expression) else set())
    if invented:
        number = min(invented)
        return "invented", f"{float(number):.12g}" if number < 10**12 else expression[:40]
    return ("answered", "") if BARE_NUMBER.fullmatch(expression) else None


def _known(request: Request) -> set[Fraction]:
    """The conversation's numbers, and those that its words stand for: the 12 months of a year."""
    texts = [text[:LONGEST_GROUND] for text in grounds(request)]
    said = folded(" ".join(texts))
    implied = {Fraction(number) for number, words in WORDS["implied"].items() if re.search(words, said)}
    values = (_forms(value) for turn in request.values("amount") for value in turn)
    return implied.union(*map(numbers_in, texts), *values)


def _forms(value: Value) -> set[Fraction]:
    size = abs(Fraction(value.value))
    return {size, size / 100 if value.unit == "%" else size, *numbers_in(value.text)}


def _is_possible(request: Request) -> bool:
    return bool(cue("asks_amount").search(folded(request.message)) and numbers_in(request.message))


EXPRESSION = InputCheck(is_possible=_is_possible, fault=_fault)
