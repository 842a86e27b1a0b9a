"""What follows a tool's answer: the next step of a chain, or offers where nothing was proved."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from agent.contract import Offer, Request, Tool
from agent.language.negation import without_refusals
from agent.records import Call, Result
from agent.router.guard import MAX_CALLS, refusal_of
from agent.router.stages.rules import claim_of, is_proved
from agent.state import TurnState
from knowledge.common.errors import Unavailable
from knowledge.common.status import Busy

log = logging.getLogger(__name__)
MOST_OFFERS = 3
LEAST_PROBABILITY = 0.05
UNTRUSTED = 0.5
"""How often a model that failed its trial reads a request rightly."""


def open_calls(state: TurnState, tools: Mapping[str, Tool]) -> list[int]:
    """The calls whose request may want more than it got: they failed, or only talked, or only gave a fact."""

    def is_open(result: Result) -> bool:
        tool = tools.get(result.tool)
        is_worked_out = result.ok and any(not value.is_quoted for value in result.values)
        is_settled = result.waiting or result.incomplete or result.suggestions or is_worked_out
        return not is_settled and (not result.ok or bool(tool and (tool.is_fallback or tool.looks_up)))

    assert state.decision
    used = {index - 1 for index, call in enumerate(state.decision.calls) if call.chained}
    return [index for index, results in state.results.items() if results and index not in used and is_open(results[-1])]


def continued(state: TurnState, calls: Sequence[int], tools: Mapping[str, Tool]) -> dict[str, Any]:
    """The turn's update: one more call, if that proves the last request; or else each request's offers."""
    assert state.decision
    last = len(state.decision.calls) - 1
    may_go_on = last in calls and last + 1 < MAX_CALLS and not state.forced
    if may_go_on and (step := _next_step(state.request_for(last), state.results[last], tools)):
        return {"decision": state.decision.model_copy(update={"calls": (*state.decision.calls, step)})}
    results = {}
    for index in calls:
        *others, result = own = state.results[index]
        offered = _suggestions(state.request_for(index), own, tools, state.decision.evidence.untrusted)
        results[index] = [*others, result.model_copy(update={"suggestions": offered})]
    return {"results": results}


def _next_step(request: Request, results: Sequence[Result], tools: Mapping[str, Tool]) -> Call | None:
    """The call that finishes a request with what was just looked up: after a rate's quote, the sum."""
    if not (results[-1].ok and results[-1].values):
        return None
    after = replace(request, steps=results)
    for tool in tools.values():
        claim = claim_of(tool, after) if tool.takes_values else None
        if claim and claim.reading.is_proved and claim.reading.follows:
            return claim.call(after).model_copy(update={"chained": True})
    return None


def _suggestions(
    request: Request, results: Sequence[Result], tools: Mapping[str, Tool], untrusted: Sequence[Call]
) -> tuple[str, ...]:
    """The likeliest offers of all the tools. One is kept only if its tool proves it with no history."""
    if without_refusals(request.text) != request.text:
        return ()
    last, asked = results[-1], list(tools.values())
    if last.asks:
        asked = [tool for tool in asked if tool.name == last.tool]
    elif last.value and last.sources:  # A quote leaves only the sum or the date that it feeds.
        asked = [tool for tool in asked if tool.takes_values]
    views = [request, replace(request, steps=results)] if last.values or last.sources else [request]
    offers = [(offer, tool) for tool in asked for view in views for offer in _offers(tool, view)]
    offers += [(offer, tools[call.tool]) for call in untrusted if (offer := _as_offer(call, request, tools))]
    kept: list[str] = []
    for offer, tool in sorted(offers, key=lambda pair: -pair[0].probability):
        if len(kept) == MOST_OFFERS or offer.probability < LEAST_PROBABILITY:
            break
        alone = Request(offer.message, request.now, request.user, documents=request.documents, waits=request.waits)
        if offer.message not in kept and is_proved(tool, alone):
            kept.append(offer.message)
    return tuple(kept)


def _as_offer(call: Call, request: Request, tools: Mapping[str, Tool]) -> Offer | None:
    """A reading by a model that is not trusted. An expression must still hold no number of the model's own."""
    if not ((tool := tools.get(call.tool)) and tool.suggest):
        return None
    if not tool.input_check:
        return Offer(call.proposal, UNTRUSTED) if call.proposal else None
    return None if refusal_of(call, request, tool) else Offer(call.input, UNTRUSTED)


def _offers(tool: Tool, request: Request) -> list[Offer]:
    if not tool.suggest or (request.steps and not tool.takes_values):
        return []
    try:
        return list(tool.suggest(request))
    except (Unavailable, Busy):
        return []
    except Exception as error:  # The answer stands without offers.
        log.error("The offers of %s raised %s", tool.name, type(error).__name__)
        return []
