"""The page's routes for the Routes tab."""

from typing import Annotated

from fastapi import APIRouter, Body, Request
from starlette.concurrency import run_in_threadpool

from agent import contract
from agent.records import Correction, File, Turn
from agent.router.examples import gist
from agent.routes import files, inspection
from agent.routes.route import LONGEST, OWNER, VISITOR, Route, tidied
from agent.ui.visit import Id, Reply, Visit, Visiting, received

LEAST_EXAMPLES = 3
PAST_TURNS, REPLAYED, REPLAYED_FOR_VISITORS = 1000, 150, 40

routes = APIRouter(prefix="/routes")
Removed = Annotated[list[str], Body()]
Added = Annotated[list[Route], Body()]
IsTyped = Annotated[bool, Body()]


@routes.post("/show")
def show(visit: Visiting) -> Reply:
    visit.admit("reports", 2)
    book, taught = visit.assistant.routes, visit.assistant.routes.of(visit.user)
    allowance, accuracies = VISITOR if visit.caller.is_visitor else OWNER, inspection.accuracies(taught.cascade)
    listed = visit.render("route_list", shared=book.shared, taught=taught, accuracies=accuracies, allowance=allowance)
    return {"fill": {"route-list": listed, "picker": visit.render("picker")}}


@routes.post("/map")
def draw(visit: Visiting, message: Annotated[str, Body(embed=True, max_length=LONGEST["example"])] = "") -> Reply:
    """With this message on it, or else the user's last."""
    visit.admit("reports", 2)
    assistant, cascade = visit.assistant, visit.assistant.routes.cascade_of(visit.user)
    drawn, here = inspection.map_of(cascade, assistant.routes.embed), None
    last = (turn.query[: LONGEST["example"]] for turn in assistant.store.turns(visit.user, last=1))
    if (message := message.strip() or next(last, "")) and drawn.points:
        went = cascade.guess(_draft(visit, message))
        here = drawn.place(next(iter(went), ""), message, assistant.encoder.embed(message))
    return {"fill": {"route-map": visit.render("route_map", points=drawn.points, here=here)}}


@routes.post("/unsure")
def unsure(visit: Visiting) -> Reply:
    visit.admit("reports", 2)
    assistant = visit.assistant
    corrected = (gist(correction.text) for correction in assistant.store.corrections(visit.user))
    labelled = {*assistant.routes.register(visit.user).owners, *corrected}
    offered = inspection.least_sure(_past(visit), _draft(visit), assistant.routes.cascade_of(visit.user), labelled)
    return {"fill": {"route-unsure": visit.render("route_unsure", offered=offered)}}


@routes.post("/label")
def label(visit: Visiting, turn: Id, tool: Id) -> Reply:
    """A message becomes an example of the user's own route, or else a correction."""
    visit.admit("reports", 2)
    assistant, found = visit.assistant, visit.assistant.turns.find(visit.user, turn)
    taught = assistant.routes.of(visit.user)
    if tool not in taught.cascade.tools:
        raise ValueError(visit.say("no_route", name=tool))
    if route := next((route for route in taught.own if route.name == tool), None):
        longer = route.model_copy(update={"examples": (*route.examples, " ".join(found.query.split()))})
        assistant.routes.save(visit.user, [tool], [tidied(longer)])
    else:
        was = next((call.tool for call in found.decision.calls), tool)
        correction = Correction(id=found.id, text=found.query, tool=tool, was=was, created=assistant.clock())
        assistant.store.add_correction(visit.user, correction)
    return {}


@routes.post("/preview")
def preview(visit: Visiting, removed: Removed, added: Added, typed: IsTyped = True) -> Reply:
    visit.admit("uploads")
    book = visit.assistant.routes
    added = [tidied(route, least=LEAST_EXAMPLES if typed else 1) for route in added]
    for route in added if typed else ():
        if route.scope:
            visit.assistant.knowledge.searched(route.scope, user=visit.user)
    after = book.cascade_with(book.changed(visit.user, removed, added))
    turns = _past(visit)[: REPLAYED_FOR_VISITORS if visit.caller.is_visitor else REPLAYED]
    moves = inspection.moves(turns, _draft(visit), book.cascade_of(visit.user), after)
    values = {"moves": moves, "replayed": len(turns), "removed": removed, "added": [route.name for route in added]}
    shown = visit.view.render("route_preview", visit.language, {**visit.tools, **after.tools}, **values)
    return {"fill": {"route-moves": shown}}


@routes.post("/save")
def save(visit: Visiting, removed: Removed, added: Added, typed: IsTyped = True) -> Reply:
    visit.admit("uploads")
    visit.assistant.routes.save(visit.user, removed, [tidied(r, least=LEAST_EXAMPLES if typed else 1) for r in added])
    return {}


@routes.post("/undo")
def undo(visit: Visiting) -> Reply:
    visit.admit("uploads")
    visit.assistant.routes.undo(visit.user)
    return {}


@routes.post("/export")
def export(visit: Visiting) -> Reply:
    book = visit.assistant.routes
    content = files.written([*book.shared, *book.of(visit.user).own])
    return {"file": File(name="routes.json", media_type="application/json", content=content)}


@routes.post("/import")
async def read_routes(visit: Visiting, request: Request, name: str) -> Reply:
    """The change that the file would make, for the page to preview."""
    data = await _uploaded(visit, request, name)
    removed, added = await run_in_threadpool(visit.assistant.routes.imported, visit.user, data, name)
    return {"change": {"removed": removed, "added": added, "typed": False}}


@routes.post("/examples")
async def read_examples(visit: Visiting, request: Request, name: str, route: str = "", was: str = "") -> Reply:
    data = await _uploaded(visit, request, name)
    register = await run_in_threadpool(visit.assistant.routes.register, visit.user, [was])
    return {"examples": await run_in_threadpool(files.examples_in, data, name, route, register)}


async def _uploaded(visit: Visit, request: Request, name: str) -> bytes:
    await run_in_threadpool(visit.admit, "uploads")
    with await received(request, visit, name, files.MAX_BYTES) as file:
        return await run_in_threadpool(file.read)


def _past(visit: Visit) -> list[Turn]:
    return inspection.past_messages(visit.assistant.store.turns(visit.user, last=PAST_TURNS))


def _draft(visit: Visit, message: str = "") -> contract.Request:
    """Waits for the router, whose guesses would otherwise be its parsers' alone."""
    visit.assistant.router.prepare()
    now = visit.assistant.clock().astimezone(visit.zone)
    return contract.Request(message, now, visit.user, is_draft=True, waits=False)
