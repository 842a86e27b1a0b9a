"""Whether a number in a message means a clause of the user's documents. "Chapter 11" and "section 8" often do not."""

from agent.contract import Request
from agent.tools.rag import memory
from agent.tools.rag.clauses.owners import owner_in
from agent.tools.rag.clauses.references import ClauseRequest, citing
from knowledge.clauses import Label
from knowledge.clauses.labels import PROVISIONS, marker_of
from knowledge.clauses.outline import LISTED, NAMED
from knowledge.search.terms import phrases


def may_cite(request: Request) -> bool:
    """A test on the words alone, so that other messages, and sums above all, never wait for the index."""
    before = memory.last(request).labels[-1:]
    if not (cited := citing(request.text, *before)):
        return False
    if cited.is_worded or cited.is_telling or before:
        return True
    owner = owner_in(cited.rest)
    is_only_number = len(cited.references) == 1 and not any(map(str.isdigit, cited.rest))
    return is_only_number and (cited.is_bare() or cited.is_text or bool(owner and owner.is_certain))


def when_pointed_at(cited: ClauseRequest, name: str, *, is_found: bool) -> bool:
    """Where the user has said which documents to look in."""
    if cited.is_bare(name) or cited.is_telling or cited.is_text:
        return True
    return is_found and cited.is_worded and cited.stands_alone


def when_found(cited: ClauseRequest, fit: int, request: Request) -> bool:
    """Where no document is named, and one has such a clause."""
    before, label, is_bare = memory.last(request), cited.label, cited.is_bare()
    is_unnamed, is_asking = not owner_in(cited.rest), bool(phrases("asking").search(request.text))
    is_text, has_strayed = cited.is_text and is_unnamed, bool(request.history and not before.documents)
    if has_strayed and _has_item(request.history[-1].answer, label):
        return False  # "explain step 3" means the list that the model has just written
    if cited.is_telling or (cited.is_worded and cited.is_compound):
        return is_bare or is_text or is_asking
    if not cited.is_worded:
        return is_text or (is_bare and (bool(before.labels) or (cited.is_compound and not has_strayed)))
    is_likely = bool(before.documents) or fit <= (LISTED if label.kind in PROVISIONS else NAMED)
    if is_bare:
        return is_likely or is_text
    is_question = fit == NAMED and is_asking and is_unnamed and cited.stands_alone
    return not has_strayed and ((is_likely and is_text) or is_question)


def when_missing(cited: ClauseRequest, request: Request) -> bool:
    """Where no document is named, and none has such a clause: "clause 99", but not "what is Section 230?"."""
    before, is_bare = memory.last(request), cited.is_bare()
    is_text = cited.is_text and not owner_in(cited.rest)
    if cited.is_telling or len(cited.references[0].labels) > 1:
        return is_text or is_bare
    if is_text and "(" in str(cited.label):
        return True
    if before.documents:
        return is_bare and bool(cited.is_worded or before.labels or is_text)
    is_first = not request.history and cited.label.kind not in ("step", "item")
    return is_bare and is_first and (is_text or (cited.is_worded and request.language == "zh"))


def _has_item(answer: str, label: Label) -> bool:
    markers = (marker_of(line.replace("*", "").lstrip("# ")) for line in answer.splitlines())
    return any(marker.label.number == label.number for marker in markers if marker)
