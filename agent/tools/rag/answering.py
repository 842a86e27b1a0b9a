"""Which requests the documents claim, and what they give for those that they are sent."""

from dataclasses import replace

from agent.contract import Reading, Request
from agent.models.base import Model
from agent.proposals import is_trusted
from agent.records import Result
from agent.runtime.threads import in_thread
from agent.text import literal
from agent.tools.rag import about, clauses, reading
from agent.tools.rag.scope import meant, scope_of
from agent.tools.rag.searching import look_up
from agent.tools.rag.wording import Citations, say
from agent.tools.rag.writing import written
from knowledge import Knowledge, Unavailable
from knowledge.common.status import Busy


def parse(knowledge: Knowledge, request: Request) -> Reading | None:
    """Claims a request that names a file, asks for a clause or a whole file, or is about the documents themselves."""
    language = request.language
    if (kind := reading.request_kind(request.text)) and about.applies(kind, request):
        return Reading(say(f"about_{kind}", language), follows=kind != "listing")
    if not (request.attached or reading.may_mean_a_file(request.text) or clauses.may_cite(request)):
        return None
    if request.is_draft and knowledge.status.state != "ready":
        return None
    try:
        if not request.waits:
            knowledge.wait_briefly()
        scope = scope_of(knowledge, request)
    except (Unavailable, Busy):
        return None
    if (cited := clauses.look_up(knowledge, request, scope)) and cited.is_ours and cited.is_bare:
        return Reading(
            say("about_clause", language, clause=cited.written),
            follows=not cited.cited.is_worded and bool(request.earlier("rag")),
        )
    whole = reading.whole(scope.names, scope.documents, is_attached=bool(request.attached))
    if whole and (files := meant(whole, scope, request)):
        return Reading(say("about_whole", language, name=", ".join(file.name for file in files)))
    if names := [*(file.name for file in scope.names.files), *filter(None, [scope.names.unknown])]:
        return Reading(say("about_file", language, name=", ".join(names)))
    return None


async def answer(knowledge: Knowledge, model: Model, leaves_rows: bool, request: Request) -> Result:
    try:
        if not request.waits and knowledge.status.state != "ready":
            await in_thread(knowledge.wait_briefly)
        if (kind := reading.request_kind(request.text)) and about.applies(kind, request):
            return await in_thread(about.answer, kind, knowledge, request)
        found = await in_thread(look_up, knowledge, request)
    except (Unavailable, Busy) as error:
        text = say("unavailable", request.language, cause=literal(str(error)))
        return Result(tool="rag", ok=False, text=text, offers="llm")
    if leaves_rows := leaves_rows and not (request.forced or found.is_overview):
        found = replace(found, to_read=[passage for passage in found.to_read if not passage.is_row])
    if found.to_read and await is_trusted(model, request):
        return await written(model, request, found)
    changes: dict[str, object] = {"needs_model": bool(found.to_read) and not found.quotes}
    if leaves_rows and found.passages and found.passages[0].is_row:
        found = replace(found, unsure=say("only_a_row", request.language), quotes=())
        changes["offers"] = "table"
    return found.result(found.text(request, citations := Citations()), citations).model_copy(update=changes)
