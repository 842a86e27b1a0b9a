"""The page's routes for the history: listing, opening, exporting and deleting conversations."""

from fastapi import APIRouter

from agent.progress import Progress
from agent.records import Turn
from agent.ui import exports
from agent.ui.tickets import Running, Tickets
from agent.ui.visit import Id, Reply, Visit, Visiting
from agent.unsaved import in_order

routes = APIRouter(prefix="/conversations")


@routes.post("/list")
def listing(visit: Visiting) -> Reply:
    conversations = visit.assistant.store.conversations(visit.user)
    return {"fill": {"conversations": visit.render("conversations", conversations=conversations)}}


@routes.post("/resume")
def resume(visit: Visiting, running: Running, conversation: Id) -> Reply:
    """The browser's open conversation, which may have no turns yet."""
    under_way = _under_way(visit, running, conversation)
    shown = _shown(visit, _as_asked(visit, conversation))
    return shown | ({"conversation": conversation, "running": under_way} if under_way else {})


@routes.post("/open")
def reopen(visit: Visiting, running: Running, conversation: Id) -> Reply:
    under_way = _under_way(visit, running, conversation)
    return _shown(visit, _turns(visit, conversation)) | {"running": under_way}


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
    if not visit.assistant.turns.unsaved.delete_conversation(visit.user, conversation):
        raise ValueError(visit.say("no_conversation"))
    return listing(visit)


def _under_way(visit: Visit, running: Tickets, conversation: str) -> list[Reply]:
    """The turns for the page to watch, each with the ids of those that were sent after it."""
    return [
        {"ticket": ticket, "turn": sent.id, "message": sent.run.monitor.state.request.message, "later": sent.later}
        for sent in visit.assistant.turns.unsaved.of(visit.user, conversation)
        if not sent.turn and (ticket := running.of(sent.run))
    ]


def _as_asked(visit: Visit, conversation: str) -> list[Turn]:
    """Those that have ended. 0.1.0 stored them in the order in which they did."""
    ended = [sent for sent in visit.assistant.turns.unsaved.of(visit.user, conversation) if sent.turn]
    turns = in_order(visit.assistant.store.turns(visit.user, conversation), ended)
    return sorted(turns, key=lambda turn: turn.created)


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
