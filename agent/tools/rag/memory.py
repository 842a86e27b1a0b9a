"""What an answer from the documents leaves for the next turn."""

from agent.contract import Request
from agent.records import Record
from knowledge.clauses import Label

MAX_SUBJECT = 300


class Memo(Record):
    subject: str = ""
    documents: tuple[str, ...] = ()
    """The ids of those that it came from."""
    confined: bool = False
    """The user chose them, so a follow-up looks nowhere else."""
    addresses: tuple[str, ...] = ()
    """Of its sources."""
    labels: tuple[Label, ...] = ()
    """Of the clause that was asked for by its number."""


def last(request: Request) -> Memo:
    before = request.earlier("rag")
    return Memo.model_validate(before.memo) if before else Memo()


def in_play(request: Request) -> Memo:
    """The last answer's, also past turns that only worked something out from it."""
    for turn in reversed(request.history):
        if before := next((result for result in reversed(turn.results) if result.tool == "rag"), None):
            return Memo.model_validate(before.memo)
        if not any(result.taken for result in turn.results):
            break
    return Memo()


def subject_before(request: Request) -> str:
    """What a follow-up leans on."""
    if not (request.follows and request.history):
        return ""
    return (in_play(request).subject or request.history[-1].query)[-MAX_SUBJECT:]
