"""The page's routes for connecting a model server. They are the local user's alone."""

from typing import Annotated

from fastapi import APIRouter, Body

from agent.models.connection import Connectable
from agent.ui.callers import Refused
from agent.ui.visit import Reply, Visit, Visiting

routes = APIRouter(prefix="/model")
Field = Annotated[str, Body(embed=True, max_length=2000)]


def connection(visit: Visit) -> Connectable | None:
    model = visit.assistant.model
    return model if isinstance(model, Connectable) and not visit.caller.is_visitor else None


@routes.post("/list")
def listing(visit: Visiting, address: Field, key: Field = "") -> Reply:
    models = _permitted(visit).models(address, key)
    return {"models": models, "said": visit.say("models_listed", count=len(models))}


@routes.post("/test")
async def test(visit: Visiting, address: Field, model: Field = "", key: Field = "") -> Reply:
    server = await _permitted(visit).test(address, model, key, visit.language)
    return {"said": visit.say("model_works", name=server.status.name)}


@routes.post("/connect")
async def connect(visit: Visiting, address: Field, model: Field = "", key: Field = "") -> Reply:
    await _permitted(visit).connect(address, model, key, visit.language)
    return {}


@routes.post("/disconnect")
def disconnect(visit: Visiting) -> Reply:
    _permitted(visit).disconnect()
    return {}


def _permitted(visit: Visit) -> Connectable:
    if not (model := connection(visit)):
        raise Refused(403, visit.say("only_local"))
    return model
