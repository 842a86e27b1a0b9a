"""Follow-ups in free wording: in "sorry, I meant Lima" or 悉尼也看一下, the parsers are offered the new part alone."""

from dataclasses import replace

from agent.contract import Request
from agent.language.patterns import folded
from agent.router.stages.follow_ups import LONGEST
from agent.router.vocabulary import words


def new_part(request: Request) -> Request | None:
    """The request cut down to what it changes, if the words around that say no more than that it is a change."""
    if not request.history or len(request.message) > LONGEST:
        return None
    found = words().amendment.fullmatch(folded(request.message))
    if not found or not words().amending.search(f"{found['lead']} | {found['tail']}"):
        return None
    return None if words().personal.search(found["part"]) else replace(request, span=found.span("part"), amends=True)
