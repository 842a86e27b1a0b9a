"""The page's routes for turns: sending, correcting, confirming, stopping, and the hint while typing."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Request, Response
from starlette.background import BackgroundTask

from agent.progress import Progress
from agent.run import Run
from agent.ui.visit import Id, Names, OptionalId, Reply, Text, Visit, Visiting, streamed

FRAME_SECONDS = 0.05
"""The least time between two pictures of a growing answer."""
FRAMES_A_SECOND = 30
"""For all answers together, so that drawing a crowd's streams leaves time for quick turns."""
HINTS_PER_MESSAGE = 20

routes = APIRouter()
Runs = dict[tuple[str, str], Run]


async def _running(request: Request) -> Runs:
    """The turns under way, by their user and the ticket that the page gave them."""
    runs: Runs = request.app.state.running
    return runs


Running = Annotated[Runs, Depends(_running)]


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
    )
    return _watched(visit, running, ticket, run)


@routes.post("/correct")
def correct(visit: Visiting, running: Running, ticket: Id, turn: Id, tool: Id) -> Response:
    visit.admit()
    run = visit.assistant.begin_correction(turn, tool, user=visit.user, loop=visit.loop)
    return _watched(visit, running, ticket, run)


@routes.post("/confirm")
def confirm(visit: Visiting, running: Running, ticket: Id, turn: Id, approve: Annotated[bool, Body()]) -> Response:
    visit.admit()
    run = visit.assistant.begin_confirmation(turn, approve, user=visit.user, loop=visit.loop)
    return _watched(visit, running, ticket, run)


@routes.post("/stop")
async def stop(visit: Visiting, running: Running, ticket: Id) -> Reply:
    if run := running.get((visit.user, ticket)):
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
    if not (found := visit.assistant.store.turn(visit.user, turn)):
        raise ValueError(visit.say("no_turn"))
    return {"panel": visit.render("panel", progress=Progress(found, done=True))}


def _watched(visit: Visit, running: Runs, ticket: str, run: Run) -> Response:
    """The turn lasts as long as the browser listens."""

    async def end() -> None:
        running.pop((visit.user, ticket), None)
        run.stop()

    running[visit.user, ticket] = run
    return streamed(_pictures(visit, running, run), BackgroundTask(end))


async def _pictures(visit: Visit, running: Runs, run: Run) -> AsyncIterator[Reply]:
    """This turn alone, whenever it changes; and its panel, whenever more than its text does."""
    drawn = None
    async for progress in run:
        reply = {"turn": visit.render("turns", turns=[progress]), "done": progress.done}
        state = (progress.running, progress.queued, progress.done)
        if state != drawn:
            reply["panel"] = visit.render("panel", progress=progress)
        yield reply
        if state == drawn:
            await asyncio.sleep(max(FRAME_SECONDS, len(running) / FRAMES_A_SECOND))
        drawn = state
