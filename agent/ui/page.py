"""The routes that the page's scripts call. They are not a public interface."""

from pathlib import Path

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from agent.assistant import Assistant
from agent.text import MAX_MESSAGE
from agent.ui import chat, connecting, conversations, documents, insights, teaching
from agent.ui.callers import Refused
from agent.ui.tickets import Tickets
from agent.ui.uploads import Uploads
from agent.ui.view import WORDS, View
from agent.ui.visit import FAULTS, Reply, Visiting, page_language
from knowledge.phrases import worded
from knowledge.reading import MAX_BYTES, MEGABYTE, SUFFIXES
from knowledge.scopes import MAX_COLLECTION

routes = APIRouter()


class DeclaredSize:
    """Refuses by name, and before a byte is read, what the limit on bodies would refuse with a bare status."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and int((request := Request(scope)).headers.get("content-length", 0)) > MAX_BYTES:
            name, limit = request.query_params.get("name", "…"), MAX_BYTES // MEGABYTE
            error = WORDS("too_large", page_language(request), name=name, limit=limit)
            return await JSONResponse({"error": error}, 413)(scope, receive, send)
        return await self._app(scope, receive, send)


def build_page(assistant: Assistant) -> FastAPI:
    page = FastAPI(openapi_url=None)
    page.state.assistant, page.state.view, page.state.running = assistant, View(assistant), Tickets()
    page.state.uploads = Uploads()
    page.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    page.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BYTES + MEGABYTE)
    page.add_middleware(DeclaredSize)
    for router in (
        routes,
        chat.routes,
        conversations.routes,
        documents.routes,
        insights.routes,
        teaching.routes,
        connecting.routes,
    ):
        page.include_router(router)
    for kind in (Refused, RequestValidationError, ClientDisconnect, *FAULTS):
        page.add_exception_handler(kind, _refusal)
    return page


@routes.post("/shell")
def shell(visit: Visiting) -> Reply:
    days = visit.assistant.settings.visitor_days
    limits = {"message": MAX_MESSAGE, "file": MAX_BYTES, "collection": MAX_COLLECTION, "days": days}
    visit.assistant.routes.of(visit.user)
    return {"html": visit.render("shell", limits=limits, suffixes=SUFFIXES, connection=connecting.connection(visit))}


@routes.post("/status")
async def status(visit: Visiting) -> Reply:
    statuses = visit.assistant.statuses
    loading = any(status.state in ("idle", "loading") for status in statuses.values())
    indexed = statuses["documents"].state == "ready"
    pill = visit.render("status", statuses=statuses, connection=connecting.connection(visit))
    return {"fill": {"status": pill}, "loading": loading, "indexed": indexed}


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        return JSONResponse({"error": f"{fault['loc'][-1]}: {fault['msg']}"}, 400)
    if isinstance(error, Refused):
        return JSONResponse({"error": str(error)}, error.status)
    status = next((status for kind, status in FAULTS.items() if isinstance(error, kind)), 400)
    return JSONResponse({"error": worded(error, page_language(request))}, status)
