"""The rule stage: a tool's own parser reads the whole request."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

from agent.contract import Reading, Request, Tool
from agent.records import Call

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Claim:
    """A tool, and its parser's reading of a request."""

    tool: str
    reading: Reading

    def call(self, request: Request) -> Call:
        return Call(
            tool=self.tool,
            input=self.reading.expression or request.message,
            span=request.span,
            follows=self.reading.follows,
            amends=request.amends,
            proved=self.reading.is_proved,
        )


def claims(tools: Iterable[Tool], request: Request, *, refining: str | None = None) -> list[Claim]:
    """Who can read all of `request.text`.

    Of several, the last in the list of tools wins, as the more particular. Only a follow-up can have several
    readers: "and in Tokyo?" continues both the time and the weather of the turn before. The tools of that turn
    come before one that only takes up their values.
    """
    found = [claim for tool in tools if tool.refines == refining and (claim := claim_of(tool, request))]
    standing = [claim for claim in found if not claim.reading.follows]
    return standing[-1:] or [claim for claim in found if request.earlier(claim.tool)] or found[-1:]


def claim_of(tool: Tool, request: Request) -> Claim | None:
    try:
        reading = tool.parse(request) if tool.parse else None
    except Exception as error:  # One tool's faulty parser must not stop every message.
        log.error("The parser of %s raised %s", tool.name, type(error).__name__)
        return None
    return Claim(tool.name, reading) if reading else None


def extraction(tool: Tool, request: Request) -> Claim | None:
    """What code can give a tool for a request that was routed to it: its parser's reading, or else its arguments."""
    if (claim := claim_of(tool, request)) or not (tool.input_check and tool.input_check.extract):
        return claim
    return Claim(tool.name, tool.input_check.extract(request))


def is_proved(tool: Tool, request: Request) -> bool:
    return bool((claim := claim_of(tool, request)) and claim.reading.is_proved)
