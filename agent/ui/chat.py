"""The page's routes for turns: sending, correcting, confirming, stopping, and the hint while typing."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated

from fastapi import APIRouter, Body, Response
from starlette.background import BackgroundTask

from agent.progress import Progress
from agent.run import Run
from agent.text import say
from agent.ui.tickets import Running, Tickets
from agent.ui.view import seen
from agent.ui.visit import Id, Names, OptionalId, Reply, Text, Visit, Visiting, streamed

FRAME_SECONDS = 0.05
"""The least time between two pictures of a growing answer."""
FRAMES_A_SECOND = 30
"""For all answers together, so that drawing a crowd's streams leaves time for quick turns."""
HINTS_PER_MESSAGE = 20

routes = APIRouter()
Number = Annotated[int, Body()]
Answers = Annotated[list[bool], Body()]


@routes.post("/send")
def send(
    visit: Visiting,
    running: Running,
    ticket: Id,
    message: Text,
    conversation: Id,
    tool: OptionalId = None,
    documents: Names = None,
    attached: Names = None,
) -> Response:
    visit.admit()
    run = visit.assistant.begin(
        message,
        conversation=conversation,
        timezone=visit.zone.key,
        tool=tool or None,
        loop=visit.loop,
        documents=documents,
        user=visit.user,
        attached=attached or (),
        waits=False,
    )
    return _watched(visit, running, ticket, run)


@routes.post("/correct")
def correct(visit: Visiting, running: Running, ticket: Id, turn: Id, tool: Id) -> Response:
    visit.admit()
    run = visit.assistant.begin_correction(turn, tool, user=visit.user, loop=visit.loop)
    return _watched(visit, running, ticket, run)


@routes.post("/confirm")
def confirm(
    visit: Visiting, running: Running, ticket: Id, turn: Id, call: Number, approved: Answers, shown: Id
) -> Response:
    """The answers to one call's actions. `shown` stands for what the page showed, which may be out of date."""
    visit.admit()
    results = visit.assistant.turns.find(visit.user, turn).results
    if all((result.call, seen(result)) != (call, shown) for result in results):
        raise ValueError(say.both("not_waiting"))
    run = visit.assistant.begin_confirmation(turn, {call: approved}, user=visit.user, loop=visit.loop)
    return _watched(visit, running, ticket, run)


@routes.post("/watch")
async def watch(visit: Visiting, running: Running, ticket: Id) -> Response:
    """Take up a turn again, after a reload."""
    if not (run := running.get(visit.user, ticket)):
        raise ValueError(visit.say("no_turn"))
    return _watched(visit, running, ticket, run)


@routes.post("/stop")
async def stop(visit: Visiting, running: Running, ticket: Id) -> Reply:
    if run := running.get(visit.user, ticket):
        run.stop()
    return {"found": bool(run)}


@routes.post("/hint")
def hint(visit: Visiting, message: Text, conversation: Id, documents: Names = None, attached: Names = None) -> Reply:
    visit.admit("hints", HINTS_PER_MESSAGE)
    tools = visit.assistant.hint(
        message,
        conversation=conversation,
        timezone=visit.zone.key,
        documents=documents,
        user=visit.user,
        attached=attached or (),
    )
    return {"fill": {"hint": visit.render("hint", names=tools)}}


@routes.post("/decision")
def decision(visit: Visiting, turn: Id) -> Reply:
    found = visit.assistant.turns.find(visit.user, turn)
    return {"panel": visit.render("panel", progress=Progress(found, done=True))}


def _watched(visit: Visit, running: Tickets, ticket: str, run: Run) -> Response:
    """The turn lasts as long as a browser listens, and a little longer."""
    running.add(visit.user, ticket, run)
    return streamed(visit, _pictures(visit, running, run), BackgroundTask(running.left, visit.user, ticket))


async def _pictures(visit: Visit, running: Tickets, run: Run) -> AsyncIterator[Reply]:
    """This turn alone, whenever it changes; and its panel, whenever more than its text does."""
    drawn = None
    async with aclosing(run.watch()) as states:
        async for progress in states:
            reply = {"turn": visit.render("turns", turns=[progress]), "done": progress.done}
            state = (progress.running, progress.queued, progress.done)
            if state != drawn:
                reply["panel"] = visit.render("panel", progress=progress)
            yield reply
            if state == drawn:
                await asyncio.sleep(max(FRAME_SECONDS, running.running / FRAMES_A_SECOND))
            drawn = state
