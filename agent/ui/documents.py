"""The page's routes for documents: listing, adding, moving, removing, searching, and showing a cited page."""

import threading
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Request

from agent.text import check_message
from agent.threads import in_thread
from agent.ui.uploads import Choice, Upload, Uploads
from agent.ui.visit import Id, Names, Reply, Text, Visit, Visiting, received
from knowledge.phrases import worded
from knowledge.reading import MAX_BYTES

RESULTS = 8
SEARCHES_PER_MESSAGE = 2
MOST_PAGES = 3

routes = APIRouter(prefix="/documents")


async def _uploads(request: Request) -> Uploads:
    uploads: Uploads = request.app.state.uploads
    return uploads


Uploading = Annotated[Uploads, Depends(_uploads)]


@routes.post("/list")
def listing(visit: Visiting) -> Reply:
    knowledge = visit.assistant.knowledge
    knowledge.wait_briefly()
    documents = knowledge.documents(user=visit.user)
    skipped = [] if visit.caller.is_visitor else worded(knowledge.status.detail, visit.language).splitlines()
    collections = sorted({document.collection for document in documents if document.collection}, key=str.casefold)
    shown = {"documents": documents, "collections": collections, "skipped": skipped}
    return {"fill": {part: visit.render(part, **shown) for part in ("library", "pin")}}


@routes.post("/add")
async def add(visit: Visiting, uploads: Uploading, request: Request, name: str, collection: str = "") -> Reply:
    await in_thread(visit.admit, "uploads")
    uploads.add(upload := Upload(visit.user, name, collection, await received(request, visit, name, MAX_BYTES)))
    _begin(visit, upload)
    return {"upload": upload.id}


@routes.post("/uploads")
async def progress(visit: Visiting, uploads: Uploading, ids: Names) -> Reply:
    found = (upload for id in ids or () if (upload := uploads.get(visit.user, id)))
    return {"uploads": {u.id: {"state": u.state, "html": visit.render("upload", upload=u)} for u in found}}


@routes.post("/choose")
async def choose(visit: Visiting, uploads: Uploading, upload: Id, choice: Annotated[Choice, Body()]) -> Reply:
    if (found := uploads.get(visit.user, upload)) and found.state == "asks":
        found.state = "working"
        _begin(visit, found, choice)
    return {}


@routes.post("/cancel")
def cancel(visit: Visiting, uploads: Uploading, upload: Id) -> Reply:
    if found := uploads.get(visit.user, upload):
        found.cancel(visit.assistant.knowledge)
    return {}


@routes.post("/page")
def page(visit: Visiting, turn: Id, result: Annotated[int, Body(ge=0)], source: Annotated[int, Body(ge=0)]) -> Reply:
    """The pages that one of an answer's sources stands on."""
    visit.admit("searches", SEARCHES_PER_MESSAGE)
    results = visit.assistant.turns.find(visit.user, turn).results[result : result + 1]
    [cited] = [each for own in results for each in own.sources[source : source + 1]]
    quoted = [cited.text[start:end] for start, end in cited.marks]
    pages = (
        visit.assistant.knowledge.page(cited.address, n, quoted, user=visit.user) for n in cited.pages[:MOST_PAGES]
    )
    return {"html": visit.render("pages", pages=list(filter(None, pages)), name=cited.source)}


@routes.post("/move")
def move(visit: Visiting, document: Text, collection: Text) -> Reply:
    visit.admit("searches", SEARCHES_PER_MESSAGE)
    visit.assistant.knowledge.move(document, collection, user=visit.user)
    return listing(visit)


@routes.post("/remove")
def remove(visit: Visiting, document: Text) -> Reply:
    visit.assistant.knowledge.remove(document, user=visit.user)
    return listing(visit)


@routes.post("/search")
def search(visit: Visiting, query: Text) -> Reply:
    check_message(query)
    visit.admit("searches", SEARCHES_PER_MESSAGE)
    visit.assistant.knowledge.wait_briefly()
    passages = visit.assistant.knowledge.search(query, RESULTS, user=visit.user)
    return {"fill": {"found": visit.render("found", passages=passages)}}


def _begin(visit: Visit, upload: Upload, choice: Choice | None = None) -> None:
    arguments = (visit.assistant.knowledge, choice)
    threading.Thread(target=upload.index, args=arguments, name="switchboard-upload", daemon=True).start()
