"""The rule stage: a tool's own parser reads the whole request."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

from agent.contract import Reading, Request, Tool
from agent.records import Call

log = logging.getLogger(__name__)

CONFIDENCE = 0.99


@dataclass(frozen=True)
class Claim:
    tool: str
    reading: Reading

    def call(self, request: Request) -> Call:
        input = self.reading.expression or request.message
        return Call(tool=self.tool, input=input, span=request.span, follows=self.reading.follows, amends=request.amends)


def claims(tools: Iterable[Tool], request: Request, *, refining: str | None = None) -> list[Claim]:
    """Who can read all of `request.text`.

    Of several, the last in the list of tools wins, as the more particular. Only a follow-up can have several
    readers: "and in Tokyo?" continues both the time and the weather of the turn before.
    """
    found = [claim for tool in tools if tool.refines == refining and (claim := claim_of(tool, request))]
    return [claim for claim in found if not claim.reading.follows][-1:] or found


def claim_of(tool: Tool, request: Request) -> Claim | None:
    try:
        reading = tool.parse(request) if tool.parse else None
    except Exception as error:  # One tool's faulty parser must not stop every message.
        log.error("The parser of %s raised %s", tool.name, type(error).__name__)
        return None
    return Claim(tool.name, reading) if reading else None
