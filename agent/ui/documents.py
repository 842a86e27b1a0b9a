"""The page's routes for documents: listing, adding, moving, removing and searching."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from agent.text import check_message
from agent.ui.visit import FAULTS, Reply, Text, Visiting, received, streamed
from knowledge.phrases import worded
from knowledge.reading import MAX_BYTES

RESULTS = 8
SEARCHES_PER_MESSAGE = 2
PROGRESS_SECONDS = 0.2

routes = APIRouter(prefix="/documents")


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
async def add(visit: Visiting, request: Request, name: str, collection: str = "") -> Response:
    await run_in_threadpool(visit.admit, "uploads")
    file, fractions = await received(request, visit, name, MAX_BYTES), [0.0]

    async def index() -> Reply:
        with file:  # It outlives a browser that leaves, until the indexing is over.
            try:
                add = partial(visit.assistant.knowledge.add, name=name, collection=collection, user=visit.user)
                document = await run_in_threadpool(add, file, progress=fractions.append)
            except tuple(FAULTS) as fault:
                return {"error": worded(fault, visit.language)}
        return {"added": visit.say("added", passages=document.passages)}

    return streamed(visit, _reports(asyncio.create_task(index()), fractions))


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


async def _reports(indexing: asyncio.Task[Reply], fractions: list[float]) -> AsyncIterator[Reply]:
    while not indexing.done():
        yield {"progress": fractions[-1]}
        await asyncio.wait([indexing], timeout=PROGRESS_SECONDS)
    yield indexing.result()
