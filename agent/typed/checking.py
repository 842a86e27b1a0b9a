"""Rule 3 for a model's arguments: each value is in the conversation, or a word there stands for it."""

import json
from contextlib import suppress
from datetime import datetime
from fractions import Fraction
from typing import Any

from agent.contract import Request
from agent.language import dates
from agent.language.patterns import folded
from agent.language.quantities import quantities
from agent.proposals import grounds
from agent.typed.parameters import Parameter

LONGEST_GROUND = 2000


def fault(parameters: dict[str, Parameter], proposed: str, request: Request) -> tuple[str, str] | None:
    try:
        arguments = dict(json.loads(proposed))
    except (ValueError, TypeError):
        return "bad_arguments", proposed[:80]
    texts = [text[:LONGEST_GROUND] for text in grounds(request)]
    for name, value in arguments.items():
        if name not in parameters:
            return "bad_arguments", str(name)[:80]
        if value is not None and not any(_is_in(text, value, parameters[name], request.now) for text in texts):
            return "invented_argument", name
    return None


def _is_in(text: str, value: Any, parameter: Parameter, now: datetime) -> bool:
    """A choice or a flag is the model's reading of the user's words, and holds no figure."""
    if parameter.kind in ("choice", "boolean"):
        return value in (parameter.choices or (True, False))
    if parameter.kind == "string":
        return isinstance(value, str) and folded(value) in folded(text)
    with suppress(ValueError, TypeError):
        if parameter.kind.startswith("date"):
            return _is_said(datetime.fromisoformat(value), text, now, is_timed=parameter.kind == "date-time")
        sizes = (each.value * (100 if each.unit == "%" else 1) for each in quantities(text))
        return abs(Fraction(str(value))) in sizes
    return False


def _is_said(moment: datetime, text: str, now: datetime, *, is_timed: bool) -> bool:
    for said, _ in dates.scan(text):
        for lean in ("near", "ahead", "back"):
            with suppress(dates.DateError, OverflowError):
                if isinstance(said, dates.When) and (said.day or said.offset or is_timed):
                    at = said.moment(now, lean) if said.timed else None
                    is_then = not is_timed or (at and (at.hour % 12, at.minute) == (moment.hour % 12, moment.minute))
                    if is_then and moment.date() in said.dates(now, lean):
                        return True
    return False
