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


def subject_before(request: Request) -> str:
    """What a follow-up leans on."""
    if not (request.follows and request.history):
        return ""
    return (last(request).subject if request.earlier("rag") else request.history[-1].query)[:MAX_SUBJECT]
