"""From results to the answer. No model retells them."""

import logging
import traceback
from collections.abc import Iterable

from agent import proposals
from agent.contract import ToolTimeout, WrongType
from agent.errors import StoreError
from agent.models.base import ModelError
from agent.records import Decision, Result
from agent.router.decisions import explain
from agent.text import Language, literal, say
from knowledge.common.errors import Unavailable
from knowledge.common.phrases import worded
from knowledge.common.status import Busy

log = logging.getLogger(__name__)


def compose_answer(results: Iterable[Result], decision: Decision, language: Language) -> str:
    """Each result as its tool wrote it, in the order asked, with a note on whatever is missing."""
    parts = [as_written(sorted(results, key=lambda result: result.call), language)]
    for attempt in decision.evidence.attempts:
        if attempt.reason == "documents_away_for_fallback":
            parts.append(say("without_documents", language, cause=literal(attempt.detail)))
        if attempt.reason == "unanswered" and attempt.decided:
            parts.append(say("not_in_documents", language))
        if attempt.reason == "no_tool":
            key = "part_unhandled" if decision.calls else "unhandled"
            parts.append(say(key, language, tools=literal(attempt.detail)))
        if attempt.reason == "model_unused":
            parts.append(proposals.say("note", language, cause=literal(attempt.detail)))
    for refusal in decision.evidence.refusals:
        if refusal.reason not in ("rewritten", "parser_knows"):
            parts.append(proposals.say("note", language, cause=literal(explain(refusal, language))))
    if decision.left_out:
        parts.append(say("left_out", language, taken=len(decision.calls), left=decision.left_out))
    # A model that is away fails the router and the tool alike, and the tool has said so.
    return "\n\n".join(part for at, part in enumerate(dict.fromkeys(parts)) if part and not (at and part in parts[0]))


def as_written(results: Iterable[Result], language: Language) -> str:
    """The results' own texts, and after one that is incomplete, why."""
    parts = (
        part for result in results for part in (result.text, result.incomplete and say(result.incomplete, language))
    )
    return "\n\n".join(filter(None, parts))


def failure(tool: str, error: Exception, language: Language) -> Result:
    """The result of a tool that raised."""
    if isinstance(error, Busy | ModelError | StoreError | Unavailable):
        return Result(tool=tool, ok=False, text=literal(worded(error, language)))
    if isinstance(error, WrongType | ToolTimeout):
        key = "overdue" if isinstance(error, ToolTimeout) else "wrong_type"
        return Result(tool=tool, ok=False, text=say(key, language, tool=literal(tool), detail=literal(str(error))))
    # An unforeseen error's own words may hold the message or a secret, so only its kind and place are told.
    log.error("%s raised %s\n%s", tool, type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return Result(tool=tool, ok=False, text=say("failed", language, tool=literal(tool), kind=type(error).__name__))
