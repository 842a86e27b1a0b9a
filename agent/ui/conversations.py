"""The page's routes for the history: listing, opening, exporting and deleting conversations."""

from fastapi import APIRouter

from agent.progress import Progress
from agent.records import Turn
from agent.ui import exports
from agent.ui.visit import Id, Reply, Visit, Visiting

routes = APIRouter(prefix="/conversations")


@routes.post("/list")
def listing(visit: Visiting) -> Reply:
    conversations = visit.assistant.store.conversations(visit.user)
    return {"fill": {"conversations": visit.render("conversations", conversations=conversations)}}


@routes.post("/resume")
def resume(visit: Visiting, conversation: Id) -> Reply:
    """The browser's open conversation, which may have no turns yet."""
    return _shown(visit, _as_asked(visit, conversation))


@routes.post("/open")
def reopen(visit: Visiting, conversation: Id) -> Reply:
    return _shown(visit, _turns(visit, conversation))


@routes.post("/find")
def find(visit: Visiting, turn: Id) -> Reply:
    """A turn among the others of its conversation, or alone if a program asked it with none."""
    if not (found := visit.assistant.store.turn(visit.user, turn)):
        raise ValueError(visit.say("no_turn"))
    return _shown(visit, _turns(visit, found.conversation) if found.conversation else [found], found)


@routes.post("/export")
def export(visit: Visiting, conversation: Id) -> Reply:
    return {"file": exports.transcript(_turns(visit, conversation))}


@routes.post("/delete")
def delete(visit: Visiting, conversation: Id) -> Reply:
    if not visit.assistant.store.delete_conversation(visit.user, conversation):
        raise ValueError(visit.say("no_conversation"))
    return listing(visit)


def _as_asked(visit: Visit, conversation: str) -> list[Turn]:
    """The store has the turns as they ended, and a quick one may have overtaken a slow one."""
    return sorted(visit.assistant.store.turns(visit.user, conversation), key=lambda turn: turn.created)


def _turns(visit: Visit, conversation: str) -> list[Turn]:
    if not (turns := _as_asked(visit, conversation)):
        raise ValueError(visit.say("no_conversation"))
    return turns


def _shown(visit: Visit, turns: list[Turn], chosen: Turn | None = None) -> Reply:
    if not turns:
        return {}
    chosen = chosen or turns[-1]
    return {
        "conversation": chosen.conversation,
        "turns": visit.render("turns", turns=[Progress(turn, done=True) for turn in turns]),
        "chosen": chosen.id,
        "panel": visit.render("panel", progress=Progress(chosen, done=True)),
    }
