"""A message that says what the user does not want: "don't work it out", "I no longer need the call", 不用订了."""

from dataclasses import replace

from agent.contract import Request, Tool
from agent.language.negation import without_refusals
from agent.records import Attempt, Call, Decision
from agent.router.classify.tool_scores import ToolClassifier
from agent.router.decisions import with_attempt
from agent.router.stages.rules import claim_of
from agent.router.toolset import Toolset


def without_declined(decision: Decision, request: Request, tools: Toolset, classifier: ToolClassifier) -> Decision:
    """A tool keeps its call only if the rest of the message, without such clauses, is still for it."""
    rest = without_refusals(request.message)
    if rest == request.message:
        return decision

    def is_wanted(call: Call) -> bool:
        own = replace(request, message=rest, span=call.span)
        if call.tool in tools.open or own.text == replace(request, span=call.span).text:
            return True
        if _reads_refusals(tools[call.tool], request, decision.evidence.example) or claim_of(tools[call.tool], own):
            return True
        return any(map(str.isalnum, own.text)) and classifier.predict_from_ngrams(own.text).tool == call.tool

    declined = [call for call in decision.calls if not is_wanted(call)]
    if not declined:
        return decision
    kept = tuple(call for call in decision.calls if call not in declined)
    scores = decision.scores | {call.tool: 0.0 for call in declined}
    if not kept:  # What spoke for the tool now speaks for the fallback.
        kept, scores = (
            (Call(tool=tools.fallback, input=request.message),),
            scores | {tools.fallback: decision.confidence},
        )
    attempt = Attempt(stage=decision.stage, decided=True, reason="declined", detail=declined[0].tool)
    return with_attempt(decision.model_copy(update={"calls": kept, "scores": scores}), attempt)


def _reads_refusals(tool: Tool, request: Request, example: str | None) -> bool:
    """A route may be for such messages ("I don't want this any more"), and a tool may work on their very words."""
    if example and not tool.parse:
        return without_refusals(example) != example
    return tool.takes_any_text and bool(claim_of(tool, request))
