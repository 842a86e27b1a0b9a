"""The amounts of earlier results, whichever tool gave them, as the calculator takes them up."""

from collections.abc import Sequence
from fractions import Fraction

from agent.contract import Request
from agent.language.patterns import folded
from agent.language.quantities import Quantity
from agent.records import Value
from agent.tools.calculator.stories.vocabulary import cue
from agent.tools.calculator.tree import rational, written

CARRIED = (0, 0)
"""The span of a quantity that is not in the message."""


def latest(request: Request) -> list[Value]:
    return request.values("amount")[0]


def that(request: Request) -> Value | None:
    """What "that" means: the last turn's amount, if it gave just one."""
    amounts = latest(request)
    return amounts[0] if len({(value.value, value.unit) for value in amounts}) == 1 else None


def both(request: Request) -> Sequence[Value]:
    """What "those two" means, the earlier first: the last turn's two results, or the last two turns' one each."""
    last, before, *_ = *request.values("amount"), list[Value]()
    pair = [*before, *last] if len(last) == 1 else last
    is_pair = len(pair) == 2 and len({value.unit for value in pair} - {""}) < 2
    return pair if is_pair and not any(value.is_quoted for value in pair) else ()


def with_both(request: Request) -> str | None:
    """The request with the two amounts in place of "those two"."""
    found = cue("both").search(folded(request.text))
    if not (found and (pair := both(request))):
        return None
    named = (" and " if request.language == "en" else "和").join(map(as_operand, pair))
    return f"{request.text[: found.start()]} {named} {request.text[found.end() :]}"


def as_operand(value: Value) -> str:
    tree = rational(Fraction(value.value))
    return f"({written(tree)})" if tree.args else written(tree)


def as_quantity(value: Value) -> Quantity:
    size = Fraction(value.value) / (100 if value.unit == "%" else 1)
    per = next((unit for unit in value.per if unit != "person"), "")
    return Quantity(CARRIED, size, value.text or value.value, "day" if value.unit == "workday" else value.unit, per)
