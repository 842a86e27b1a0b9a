"""Which documents a request is about: those attached or named, else the pinned ones, else all."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from agent.contract import Request
from agent.text import code, literal
from agent.tools.rag import memory, reading
from agent.tools.rag.naming import NamedFiles, named
from agent.tools.rag.wording import say
from knowledge import Document, Knowledge
from knowledge.common.users import LOCAL
from knowledge.ingest.files import upload_name
from knowledge.storage.entries import UPLOAD

JUST_ADDED = timedelta(minutes=30)
MAX_SUMMED_UP = 5


@dataclass(frozen=True)
class RequestScope:
    names: NamedFiles
    documents: Sequence[Document]
    """All that may be searched, newest first."""
    chosen: Sequence[Document] = ()
    """Those that this very message attaches or names."""
    faults: Sequence[str] = ()
    """A sentence for each file that it means and that cannot be searched."""


def scope_of(knowledge: Knowledge, request: Request) -> RequestScope:
    user, language = request.user, request.language
    everything, absent = knowledge.documents(user=user), knowledge.absent(user=user)
    allowed = knowledge.searched(request.documents, user=user)
    sent = [upload_name(name) for name in request.attached]
    uploads = {document.id: document for document in everything if is_own(request, document)}
    # A refused file must not be answered for by an older one of its name.
    missing = [name for name in sent if name in absent or UPLOAD + name not in uploads]
    attached = [uploads[UPLOAD + name] for name in dict.fromkeys(sent) if name not in missing]

    names = named(request.text, everything, absent)
    if names.unknown and names.unknown not in absent and _is_mentioned(names.unknown, knowledge, request):
        names = NamedFiles(request.text, names.files)
    missing += filter(None, [names.unknown])
    outside = [file for file in names.files if request.documents and file not in (*allowed, *attached)]
    inside = [file for file in names.files if file not in outside]
    faults = [_missing(name, absent.get(name), request) for name in dict.fromkeys(missing)]
    faults += [say("outside", language, name=code(file.name)) for file in outside if not inside]
    chosen = [*inside, *(d for d in attached if d not in inside and set(inside).isdisjoint(attached))]
    return RequestScope(names, attached or allowed, chosen, faults)


def meant(whole: reading.WholeFileRequest, scope: RequestScope, request: Request) -> Sequence[Document]:
    """The files to sum up. A bare "this" is the newest only while nothing else has been talked about since it came."""
    if scope.chosen or whole.files:
        return scope.chosen or whole.files
    before = memory.last(request)
    talked_of = [document for document in scope.documents if before.confined and document.id in before.documents]
    if talked_of and scope.documents[0].added <= request.history[-1].created:
        return talked_of
    if request.documents and len(scope.documents) <= MAX_SUMMED_UP:
        return [] if whole.vague and request.history and not request.earlier("rag") else scope.documents
    newest = next((d for d in scope.documents if not d.in_folder and is_own(request, d)), None)
    if not newest or not whole.vague:
        return [newest] if newest else []
    moved_on = request.history and request.history[-1].created > newest.added and not request.earlier("rag")
    return [] if moved_on or request.now - newest.added > JUST_ADDED else [newest]


def is_own(request: Request, document: Document) -> bool:
    return document.shared == (request.user == LOCAL)


def _is_mentioned(name: str, knowledge: Knowledge, request: Request) -> bool:
    """A manual may speak of a file, which is then the question's subject."""
    best = knowledge.coverage(name, rerank=False, documents=request.documents, user=request.user).passage
    return bool(best and name.casefold() in best.text.casefold())


def _missing(name: str, cause: str | None, request: Request) -> str:
    key = "unknown_file" if cause is None else "refused_file" if cause else "removed_file"
    return say(key, request.language, name=code(name), cause=literal(cause or ""))
