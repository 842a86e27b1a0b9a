"""The one guard that every call passes, a chain's and a workflow's too.

1. The router chooses; it never answers.
2. A tool receives the user's message unchanged.
3. Only a tool with an `input_check` receives what was extracted instead, and a model's must pass that check.
"""

from collections.abc import Mapping
from dataclasses import replace

from agent.contract import Request, Tool
from agent.records import Call, Decision, Refusal
from agent.router.stages.rules import extraction

MAX_CALLS = 6


def guarded(decision: Decision, request: Request, tools: Mapping[str, Tool]) -> Decision:
    """The decision with each call's input validated, and a record of whatever was refused."""
    calls, refusals = [], list(decision.evidence.refusals)
    for call in decision.calls[:MAX_CALLS]:
        tool = tools.get(call.tool)  # None for a user's own route
        if not (tool and tool.input_check):
            input, refusal = request.message, None if call.input == request.message else _refuse(call, "rewritten")
        elif decision.stage == "model":
            input, refusal = _checked(call, replace(request, span=call.span), tool)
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
    input, refusal = _checked(call, request, tool) if tool.input_check else (request.message, None)
    calls = (*decision.calls[:index], call.model_copy(update={"input": input}), *decision.calls[index + 1 :])
    refusals = (*decision.evidence.refusals, *filter(None, [refusal]))
    return decision.model_copy(
        update={"calls": calls, "evidence": decision.evidence.model_copy(update={"refusals": refusals})}
    )


def refusal_of(call: Call, request: Request, tool: Tool) -> Refusal | None:
    """Why an expression that the tool's parser did not extract cannot be let through, if it cannot."""
    fault = tool.input_check and tool.input_check.fault(call.input, request)
    return _refuse(call, *fault) if fault else None


def _checked(call: Call, request: Request, tool: Tool) -> tuple[str, Refusal | None]:
    """What code can decide, code decides: a model's expression stands only where the parser has none."""
    claim = extraction(tool, request)
    ours = claim.call(request).input if claim else request.message
    if call.input in (request.message, ours):
        return ours, None
    if refusal := refusal_of(call, request, tool):
        return ours, refusal
    is_proved = claim and claim.reading.is_proved
    return (ours, _refuse(call, "parser_knows", ours)) if is_proved else (call.input, None)


def _refuse(call: Call, reason: str, detail: str = "") -> Refusal:
    return Refusal(tool=call.tool, proposed=call.input, reason=reason, detail=detail)
