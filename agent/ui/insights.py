"""The page's routes for the Insights tab: the figures, the corrections, the exports and the evaluation."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Request
from starlette.concurrency import run_in_threadpool

from agent.evaluation import evaluate
from agent.labelled import MAX_BYTES, labelled_in
from agent.ui import exports
from agent.ui.figures import figures_of
from agent.ui.visit import Id, Reply, Visiting, received

VISITOR_ROWS = 300
ROWS_PER_MESSAGE = 30
"""So many rows of an eval file count as one message against a visitor's limit."""

routes = APIRouter(prefix="/insights")


@routes.post("/show")
def show(visit: Visiting) -> Reply:
    visit.admit("reports", 2)
    store = visit.assistant.store
    figures, corrections = figures_of(store.each_turn(visit.user)), store.corrections(visit.user)
    return {"fill": {"figures": visit.render("figures", figures=figures, corrections=corrections[::-1])}}


@routes.post("/undo")
def undo(visit: Visiting, correction: Id) -> Reply:
    if not visit.assistant.store.undo_correction(visit.user, correction):
        raise ValueError(visit.say("no_correction"))
    return show(visit)


@routes.post("/export")
def export(visit: Visiting, kind: Annotated[Literal["jsonl", "csv", "corrections"], Body(embed=True)]) -> Reply:
    visit.admit("reports", 2)
    if kind == "corrections":
        return {"file": exports.labelled(visit.assistant.store.corrections(visit.user))}
    turns = visit.assistant.store.each_turn(visit.user)
    return {"file": exports.table(turns) if kind == "csv" else exports.lines(turns)}


@routes.post("/evaluate")
async def measure(visit: Visiting, request: Request, name: str) -> Reply:
    await run_in_threadpool(visit.admit, "uploads")
    with await received(request, visit, name, MAX_BYTES) as file:
        rows = await run_in_threadpool(labelled_in, file, name, visit.tools)
    if visit.caller.is_visitor and len(rows) > VISITOR_ROWS:
        raise ValueError(visit.say("too_many_rows", name=name, rows=len(rows), limit=VISITOR_ROWS))
    for _ in range(0, len(rows), ROWS_PER_MESSAGE):
        await run_in_threadpool(visit.admit)
    report = await run_in_threadpool(evaluate, visit.assistant, rows, user=visit.user)
    return {"fill": {"report": visit.render("report", report=report, name=name)}}
