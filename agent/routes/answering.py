"""A route as a tool."""

from dataclasses import replace
from functools import partial

from agent.contract import Request, Tool
from agent.records import Result, Turn
from agent.routes.route import Route, say
from agent.runtime.threads import in_thread
from agent.text import literal
from agent.tools.llm.answering import answer as answer_by_model
from agent.tools.rag.answering import answer as answer_from_documents
from agent.tools.registry import Services

ICONS = {"reply": "📌", "prompt": "✨", "documents": "📖"}


def tool_of(route: Route, services: Services) -> Tool:
    description = route.description or f"Messages such as {route.examples[0]!r}."
    answer = partial(_answer, route, services)
    tool = Tool(name="route", description=description, icon=ICONS[route.kind], answer=answer, examples=route.examples)
    # Unlike a program's tool, it may be called anything.
    return tool.model_copy(update={"name": route.name, "reads_history": not route.reply})


async def _answer(route: Route, services: Services, request: Request) -> Result:
    if route.reply:
        return Result(text=literal(route.reply), value=route.reply)
    if route.prompt:
        result = await answer_by_model(services.model, request, route.prompt, route.model)
    else:
        try:
            await in_thread(services.knowledge.searched, route.scope, user=request.user)
        except ValueError as cause:
            return Result(ok=False, text=literal(say("no_documents", request.language, name=route.name, cause=cause)))
        confined = replace(request, documents=request.documents or route.scope, history=_as_rag(request, route))
        result = await answer_from_documents(services.knowledge, services.model, False, confined)
    return result.model_copy(update={"tool": route.name})


def _as_rag(request: Request, route: Route) -> list[Turn]:
    """The history with this route's answers under `rag`'s name, which is where a follow-up finds its subject."""

    def renamed(result: Result) -> Result:
        return result.model_copy(update={"tool": "rag"}) if result.tool == route.name else result

    return [turn.model_copy(update={"results": tuple(map(renamed, turn.results))}) for turn in request.history]
