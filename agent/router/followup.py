"""Follow-ups that no tool's parser has read: the message leans on the turn before, so it keeps that turn's tool."""

from collections.abc import Mapping, Sequence

from agent.records import Turn
from agent.router.verdict import Verdict
from agent.router.words import folded, size, words
from agent.tools.base import Request, Tool

CONFIDENCE = 0.9
LONGEST = 80
SHORT = 7
"""In words."""
ELLIPTICAL = 0.4
NEW_SUBJECT = 0.8
"""A classifier this sure of another tool overrules the look of a follow-up."""


def followed_tool(request: Request, tools: Mapping[str, Tool], verdict: Verdict) -> str | None:
    if not request.history or request.attached or len(request.message) > LONGEST:
        return None
    earlier = request.history[-1]
    last = earlier.results[-1]
    tool = tools.get(earlier.decision.calls[-1].tool)
    text = folded(request.message).strip()
    if not tool or words().courtesy.fullmatch(text):
        return None
    if last.asks and not tool.parse and not words().request.match(text):
        return tool.name
    if verdict.tool not in (tool.name, "llm") and verdict.confidence >= NEW_SUBJECT:
        return None
    if tool.name == "rag" and last.ok and verdict.elliptical >= ELLIPTICAL and not words().personal.search(text):
        return tool.name
    if not (ellipsis := words().ellipsis.fullmatch(text)):
        return None
    rest = ellipsis["after"] or ellipsis["before"]
    if (
        any(map(words().request.match, rest.split(",")))
        or words().personal.search(rest)
        or words().courtesy.fullmatch(rest)
    ):
        return None
    # An exact tool's parser has seen the message and declined, so only a bare name can still be meant for it.
    return tool.name if size(rest) <= (SHORT if tool.name in ("rag", "llm") or not tool.parse else 2) else None


def without_thanks(turns: Sequence[Turn]) -> list[Turn]:
    """A thank-you after a tool's answer must not stand between that answer and its follow-up."""
    kept: list[Turn] = []
    for turn in turns:
        after_a_tool = kept and kept[-1].decision.calls[-1].tool != "llm"
        if not (after_a_tool and turn.decision.calls[-1].tool == "llm" and is_courtesy(turn.query)):
            kept.append(turn)
    return kept


def is_courtesy(message: str) -> bool:
    return len(message) <= LONGEST and bool(words().courtesy.fullmatch(folded(message)))
