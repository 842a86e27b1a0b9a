"""The one guard that every decision passes.

1. The router chooses; it never answers.
2. Every tool but the calculator receives the user's message unchanged.
3. The calculator receives the extracted expression, or the message. A model may put no number of its own in it.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from agent.records import Call, Decision, Refusal
from agent.tools import calculator
from agent.tools.base import Request, Tool

MAX_CALLS = 6
CALCULATOR = "calculator"
BARE_NUMBER = re.compile(r"[\s(+-]*[\d.,]+[\s)]*")


def guarded(decision: Decision, request: Request, tools: Mapping[str, Tool]) -> Decision:
    """The decision with each call's input made lawful, and a record of whatever was refused."""
    calls, refusals = [], list(decision.evidence.refusals)
    for call in decision.calls[:MAX_CALLS]:
        if call.tool != CALCULATOR:
            input, refusal = _unchanged(call, request)
        elif decision.stage == "model":
            input, refusal = _checked_expression(call, replace(request, span=call.span), tools[CALCULATOR])
        else:
            input, refusal = call.input, None  # The calculator's own parser is trusted.
        calls.append(call.model_copy(update={"input": input}))
        refusals += [refusal] if refusal else []
    return decision.model_copy(
        update={
            "calls": tuple(calls),
            "left_out": decision.left_out + len(decision.calls) - len(calls),
            "evidence": decision.evidence.model_copy(update={"refusals": tuple(refusals)}),
        }
    )


def _unchanged(call: Call, request: Request) -> tuple[str, Refusal | None]:
    return request.message, None if call.input == request.message else _refuse(call, "rewritten")


def _checked_expression(call: Call, request: Request, tool: Tool) -> tuple[str, Refusal | None]:
    """What code can decide, code decides: a model's expression stands only where the parser has none."""
    reading = tool.parse(request) if tool.parse else None
    ours = reading.expression if reading and reading.expression else request.message
    if call.input in (request.message, ours):
        return ours, None
    if refusal := _fault(call, request):
        return ours, refusal
    return (ours, _refuse(call, "parser_knows", ours)) if reading else (call.input, None)


def _fault(call: Call, request: Request) -> Refusal | None:
    numbers = calculator.operands(call.input)
    if numbers is None:
        return _refuse(call, "no_arithmetic")
    if invented := set(numbers) - calculator.numbers_in(request.message) - _earlier_values(request):
        number = min(invented)
        return _refuse(call, "invented", f"{float(number):.12g}" if number < 10**12 else call.input[:40])
    if BARE_NUMBER.fullmatch(call.input):
        return _refuse(call, "answered")
    return None


def _earlier_values(request: Request) -> set[Fraction]:
    values = (result.value or "" for turn in request.history for result in turn.results)
    return {number for value in values if BARE_NUMBER.fullmatch(value) for number in calculator.numbers_in(value)}


def _refuse(call: Call, reason: str, detail: str = "") -> Refusal:
    return Refusal(tool=call.tool, proposed=call.input, reason=reason, detail=detail)
