"""Follow-ups that no tool's parser has read: the message leans on the turn before, so it keeps that turn's tool."""

from collections.abc import Sequence
from dataclasses import replace

from agent.contract import Request
from agent.language.patterns import folded
from agent.records import Turn
from agent.router.classify.tool_scores import Classification
from agent.router.stages.rules import claims
from agent.router.toolset import Toolset
from agent.router.vocabulary import is_courtesy, size, words

LONGEST = 80
SHORT = 7
"""In words."""
ELLIPTICAL = 0.4
NEW_SUBJECT = 0.8
"""A classifier this sure of another tool overrules the look of a follow-up."""


def followed_tool(request: Request, tools: Toolset, found: Classification) -> tuple[str, float] | None:
    """With the confidence: the tool's own score, and as much of the fallback's as the message leans back."""
    if not request.history or request.attached or len(request.message) > LONGEST:
        return None
    if not (earlier := request.history[-1]).results:
        return None
    last, tool = earlier.results[-1], tools.get(earlier.decision.calls[-1].tool)
    text = folded(request.message).strip()
    if not (tool and tool.reads_history) or words().courtesy.fullmatch(text):
        return None

    def following(name: str, leaning: float = 1) -> tuple[str, float]:
        return name, found.scores[name] + leaning * found.scores[tools.fallback] * (name != tools.fallback)

    if last.asks and not tool.parse and not words().request.match(text):
        return following(tool.name)
    # A tool's subject stays in play while the turns since have only worked on its values.
    for name, relevance in found.relevance.items():
        is_in_play = (name == tool.name or last.taken) and last.ok and not words().personal.search(text)
        if is_in_play and relevance.follows >= ELLIPTICAL and not _is_new_subject(found, name, tools):
            return following(name, relevance.follows)
    if _is_new_subject(found, tool.name, tools) or not (ellipsis := words().ellipsis.fullmatch(text)):
        return None
    rest = ellipsis["after"] or ellipsis["before"]
    if (
        any(map(words().request.match, rest.split(",")))
        or words().personal.search(rest)
        or words().courtesy.fullmatch(rest)
    ):
        return None
    # An exact tool's parser has seen the message and declined, so only a bare name can still be meant for it.
    return following(tool.name) if size(rest) <= (SHORT if tool.name in tools.open or not tool.parse else 2) else None


def _is_new_subject(found: Classification, tool: str, tools: Toolset) -> bool:
    return found.tool not in (tool, tools.fallback) and found.confidence >= NEW_SUBJECT


def leans_back(request: Request, tools: Toolset) -> bool:
    """Whether a message needs the turn before it, as far as its own words show."""
    text, patterns = folded(request.message).strip(), words()
    if len(text) > LONGEST * 2 or patterns.courtesy.fullmatch(text):
        return False
    if patterns.referring.search(text):
        return True
    marked = patterns.ellipsis.fullmatch(text) or patterns.qualifier.match(text) or patterns.amending.match(f"{text}|")
    is_whole = claims(tools.values(), replace(request, history=())) if not marked else False
    return bool(marked) or not (is_whole or (patterns.request.match(text) and size(text) > 2) or size(text) > SHORT)


def without_thanks(turns: Sequence[Turn], fallback: str) -> list[Turn]:
    """A thank-you after a tool's answer must not stand between that answer and its follow-up."""

    def is_talk(turn: Turn) -> bool:
        return all(call.tool == fallback for call in turn.decision.calls[-1:])

    kept: list[Turn] = []
    for turn in turns:
        if not (kept and not is_talk(kept[-1]) and is_talk(turn) and is_courtesy(turn.query)):
            kept.append(turn)
    return kept
