"""The one guard that every decision passes.

1. The router chooses; it never answers.
2. A tool receives the user's message unchanged.
3. Only a tool with an `input_check` may receive an expression instead, and a model's must pass that check.
"""

from collections.abc import Mapping
from dataclasses import replace

from agent.contract import InputCheck, Request, Tool
from agent.records import Call, Decision, Refusal
from agent.router.rules import claim_of

MAX_CALLS = 6


def guarded(decision: Decision, request: Request, tools: Mapping[str, Tool]) -> Decision:
    """The decision with each call's input made lawful, and a record of whatever was refused."""
    calls, refusals = [], list(decision.evidence.refusals)
    for call in decision.calls[:MAX_CALLS]:
        tool = tools.get(call.tool)  # None for a user's own route
        if not (tool and tool.input_check):
            input, refusal = request.message, None if call.input == request.message else _refuse(call, "rewritten")
        elif decision.stage == "model":
            input, refusal = _checked(call, replace(request, span=call.span), tool, tool.input_check)
        else:
            input, refusal = call.input, None  # The tool's own parser is trusted.
        calls.append(call.model_copy(update={"input": input}))
        refusals += [refusal] if refusal else []
    return decision.model_copy(
        update={
            "calls": tuple(calls),
            "left_out": decision.left_out + len(decision.calls) - len(calls),
            "evidence": decision.evidence.model_copy(update={"refusals": tuple(refusals)}),
        }
    )


def guarded_step(decision: Decision, index: int, call: Call, request: Request, tool: Tool) -> Decision:
    """The decision with a chain's later call in its place, checked now that `request` has the steps before it."""
    input, refusal = _checked(call, request, tool, tool.input_check) if tool.input_check else (request.message, None)
    calls = (*decision.calls[:index], call.model_copy(update={"input": input}), *decision.calls[index + 1 :])
    refusals = (*decision.evidence.refusals, *filter(None, [refusal]))
    return decision.model_copy(
        update={"calls": calls, "evidence": decision.evidence.model_copy(update={"refusals": refusals})}
    )


def _checked(call: Call, request: Request, tool: Tool, check: InputCheck) -> tuple[str, Refusal | None]:
    """What code can decide, code decides: a model's expression stands only where the parser has none."""
    claim = claim_of(tool, request)
    ours = claim.call(request).input if claim else request.message
    if call.input in (request.message, ours):
        return ours, None
    if fault := check.fault(call.input, request):
        return ours, _refuse(call, *fault)
    is_proved = claim and claim.reading.is_proved
    return (ours, _refuse(call, "parser_knows", ours)) if is_proved else (call.input, None)


def _refuse(call: Call, reason: str, detail: str = "") -> Refusal:
    return Refusal(tool=call.tool, proposed=call.input, reason=reason, detail=detail)
