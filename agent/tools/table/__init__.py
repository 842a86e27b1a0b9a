"""Exact answers from spreadsheets.

A question is cut into mentions of a table's columns and cells (lexicon.py, mentions.py), which become a typed plan
(conditions.py, planning.py). `knowledge.tables` turns the plan into SQL.
"""

from functools import partial

from agent.contract import Reading, Relevance, Request, Tool
from agent.decorator import tool as declared
from agent.models.base import Model
from agent.records import Result
from agent.text import code, literal
from agent.threads import in_thread
from agent.tools.rag.grammar import FILE
from agent.tools.rag.scope import scope_of
from agent.tools.table import wording
from agent.tools.table.choosing import LONGEST, Understood, understand
from agent.tools.table.proposal import proposed
from agent.tools.table.wording import say
from knowledge import Knowledge
from knowledge.status import Busy

SURE, PROBABLE, LIKELY = 0.99, 0.9, 0.7
LEAST_EVIDENCE, AMPLE_EVIDENCE = 0.55, 1.3
MOST_COLUMNS = 30


def tool(knowledge: Knowledge, model: Model) -> Tool:
    async def table(request: Request) -> Result:
        """Counts, sums, means, extremes and look-ups in the user's spreadsheets, as in "total sales by month"."""
        return await answer(knowledge, model, request)

    return declared(
        table,
        description_zh="对你的表格计数、求和、求平均、找最值或查某一项，例如“每月的销售额合计”。",
        icon="📊",
        relevance=partial(relevance, knowledge),
        parse=partial(parse, knowledge),
        refines="rag",
        timeout=None,
    )


def relevance(knowledge: Knowledge, request: Request) -> Relevance | None:
    """Sure of a question that it can read whole. One that only points into a table is its own sooner than `llm`'s."""
    if not (understood := _if_ready(knowledge, request)):
        return None
    reading = understood.reading
    if _is_ours(understood, request):
        return Relevance(SURE if _is_plain(understood) else PROBABLE, follows=float(len(understood.said) > 1))
    is_pointed = reading.asks and reading.evidence >= 0.5 + 0.5 * len(reading.unplaced)
    return Relevance(LIKELY if is_pointed else 0, is_weak=True)


def parse(knowledge: Knowledge, request: Request) -> Reading | None:
    """Of the requests that went to `rag`, such as those that name a file, it takes the ones that it can read whole."""
    understood = _if_ready(knowledge, request)
    return Reading(understood.reading.table.name) if understood and _is_ours(understood, request) else None


async def answer(knowledge: Knowledge, model: Model, request: Request) -> Result:
    language = request.language
    if not (understood := await in_thread(_understood, knowledge, request)):
        return Result(
            ok=False, text=say("too_long" if len(request.text) > LONGEST else "no_tables", language, limit=LONGEST)
        )
    reading, note = understood.reading, ""
    table, memo = reading.table, {"table": reading.table.key, "said": list(understood.said)}
    if reading.doubt and not reading.unplaced:
        names = say("comma", language).join(map(code, reading.doubt.names))
        return Result(
            ok=False,
            asks=reading.doubt.key.startswith("which"),
            text=say(reading.doubt.key, language, names=names),
            memo=memo,
        )
    if not (plan := None if reading.unplaced else reading.plan):
        plan, note = await proposed(model, request, reading), say("by_model", language)
    if not plan:
        words = say("comma", language).join(map(code, reading.unplaced))
        columns = say("comma", language).join(literal(column.name) for column in table.columns[:MOST_COLUMNS])
        text = say(
            "unplaced" if words else "no_question", language, words=words, table=wording.origin(table), columns=columns
        )
        return Result(ok=False, text=text, offers="llm")
    result = wording.result(table, plan, await in_thread(knowledge.query, table, plan, user=request.user), language)
    return result.model_copy(update={"memo": memo, "text": "\n\n".join(filter(None, [result.text, note]))})


def _is_ours(understood: Understood, request: Request) -> bool:
    is_named = understood.reading.table.name.casefold() in request.text.casefold()
    is_pointed = understood.reading.evidence >= LEAST_EVIDENCE or request.attached or request.documents or is_named
    return understood.is_whole and bool(is_pointed)


def _is_plain(understood: Understood) -> bool:
    """A sum that nothing narrows or asks for may be a question of policy: "how many days off do staff get?"."""
    reading = understood.reading
    is_implied = reading.plan and reading.plan.operation == "sum" and not (reading.filters or reading.plan.group)
    is_implied = is_implied and not any(mention.cue == "sum" for mention in reading.mentions)
    return reading.evidence >= AMPLE_EVIDENCE and not is_implied


def _if_ready(knowledge: Knowledge, request: Request) -> Understood | None:
    if request.is_draft and knowledge.status.state != "ready":
        return None
    try:
        return _understood(knowledge, request)
    except Busy:
        return None


def _understood(knowledge: Knowledge, request: Request) -> Understood | None:
    if not request.waits:
        knowledge.wait_briefly()
    if not (tables := knowledge.tables(None if request.attached else request.documents, user=request.user)):
        return None
    scope, text = scope_of(knowledge, request), request.text
    if scope.chosen or scope.faults:
        tables = [table for table in tables if table.name in (document.name for document in scope.chosen)]
        text = scope.names.rest.replace(FILE, " ") if "." in request.text else text
    return understand(request, text, tables, knowledge.finder.encoder)
