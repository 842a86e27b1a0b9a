"""Which questions the tables claim, what is offered for others, and the answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from agent import proposals
from agent.contract import PROVED, Offer, Reading, Relevance, Request
from agent.models.base import Model
from agent.records import Result
from agent.runtime.threads import in_thread
from agent.text import Language, code, literal
from agent.tools.rag.scope import scope_of
from agent.tools.rag.vocabulary import FILE
from agent.tools.table import wording
from agent.tools.table.proposed.proposal import proposed
from agent.tools.table.reading import choosing
from agent.tools.table.reading.choosing import LEAST_EVIDENCE, LONGEST, PLAIN_EVIDENCE, TableReading
from agent.tools.table.reading.planning import LINKING
from agent.tools.table.restating import read_back, restated, titles
from agent.tools.table.subject import NAME
from agent.tools.table.wording import say
from knowledge import Knowledge
from knowledge.common.status import Busy
from knowledge.tables import QueryPlan, Schema

EVEN_EVIDENCE, STEEPNESS = 0.3, 4.5
"""A proved reading with this much evidence is as likely to be meant as not."""
UNPROVED, WORD_EVIDENCE = 0.8, 0.4
"""The most that an unproved question is the table's, and the evidence that each word without a place cancels."""
MOST_COLUMNS = 30


@dataclass(frozen=True)
class ParsedQuestion:
    tables: Sequence[Schema]
    """All that are in scope."""
    searched: Sequence[Schema]
    """Those of the files that the message names or attaches, or else all."""
    readings: Sequence[TableReading] = ()
    proved: TableReading | None = None


def relevance(knowledge: Knowledge, request: Request) -> Relevance | None:
    """It grows with how much of the question points into a table. An unproved one is taken from `llm` alone."""
    if not ((parsed := _if_ready(knowledge, request)) and parsed.readings):
        return None
    if reading := parsed.proved:
        return Relevance(_probability(reading.evidence), follows=float(reading.follows), is_proved=True)
    reading = parsed.readings[0]
    asks = reading.plan or any(m.cue not in ("", *LINKING, "row", "single", "not", "beyond") for m in reading.mentions)
    has_figures = any(mention.number is not None for mention in reading.unplaced)
    evidence = min(reading.evidence, PLAIN_EVIDENCE) - WORD_EVIDENCE * (len(reading.unplaced) + has_figures)
    is_possible = any(each.evidence >= LEAST_EVIDENCE for each in parsed.readings) or bool(request.earlier(NAME))
    return Relevance(UNPROVED * _probability(evidence) if asks else 0, is_possible=is_possible, is_weak=True)


def parse(knowledge: Knowledge, request: Request) -> Reading | None:
    """Of the requests that went to `rag`, such as those that name a file, it takes those that it can prove."""
    if not ((parsed := _if_ready(knowledge, request)) and parsed.readings):
        return None
    if (reading := parsed.proved or parsed.readings[0]).evidence < PLAIN_EVIDENCE:
        return None
    if not parsed.proved:  # No quote of a few rows answers what has to be worked out from all of them.
        return Reading(reading.table.name, confidence=UNPROVED, is_proved=False) if reading.aggregates_notes else None
    return Reading(reading.table.name, follows=reading.follows, confidence=_probability(reading.evidence))


def suggest(knowledge: Knowledge, request: Request) -> list[Offer]:
    if not (parsed := _if_ready(knowledge, request)) or parsed.proved or not parsed.readings:
        return []
    names = dict(zip(parsed.tables, titles(parsed.tables), strict=True))
    run = partial(knowledge.query, user=request.user)
    return [
        Offer(
            restated(each.table, names[each.table], each.plan, request.language),
            each.probability * _probability(max(each.evidence, EVEN_EVIDENCE)),
        )
        for each in choosing.offered(parsed.readings, request, knowledge.retriever.encoder, run)
        if each.plan
    ]


async def answer(knowledge: Knowledge, model: Model, request: Request) -> Result:
    parsed, language = await in_thread(_parsed, knowledge, request), request.language
    if parsed and (reading := parsed.proved) and reading.plan:
        outcome = await in_thread(knowledge.query, reading.table, reading.plan, user=request.user)
        if outcome.is_mixed:
            return _by_currency(parsed, reading.table, reading.plan, language)
        result = await in_thread(wording.result, reading.table, reading.plan, outcome, language)
        return result.model_copy(update={"taken": reading.taken})
    if not parsed:
        return Result(ok=False, text=say("no_tables", language))
    declined = _declined(parsed.readings, request)
    if not await proposals.is_trusted(model, request):
        return declined.model_copy(update={"needs_model": not model.is_server})
    try:
        if found := await proposed(knowledge, model, request, parsed.searched):
            return found
        return Result(ok=False, text=say("model_cannot", language), offers="llm")
    except proposals.Refused as refusal:
        note = proposals.say("note", language, cause=literal(str(refusal)))
        return declined.model_copy(update={"text": f"{declined.text}\n\n{note}"})


def _by_currency(parsed: ParsedQuestion, table: Schema, plan: QueryPlan, language: Language) -> Result:
    """Declines to add or compare across currencies, and offers a figure for each."""
    at = next(own for n in plan.columns if (own := table.columns[n].currency) is not None)
    apart = plan.model_copy(update={"group" if plan.group is None else "subgroup": at, "rank": None, "limit": 1})
    title = titles(parsed.tables)[parsed.tables.index(table)]
    offers = () if plan.operation == "lookup" else (restated(table, title, apart, language),)
    return Result(ok=False, text=say("currencies", language, name=code(table.columns[at].name)), suggestions=offers)


def _declined(readings: Sequence[TableReading], request: Request) -> Result:
    """Says why nothing is proved, and keeps the likely readings for a follow-up to amend."""
    language, comma = request.language, say("comma", request.language)
    if not readings:
        return Result(ok=False, text=say("too_long", language, limit=LONGEST))
    best, table = readings[0], wording.origin(readings[0].table)
    if best.fault and not best.unplaced:
        return Result(ok=False, text=say(best.fault.key, language, name=code(best.fault.name)))
    likely = [each for each in choosing.rivals(readings) if each.can_be_offered or not each.unplaced]
    offered = [subject.model_dump_json(exclude_defaults=True) for each in likely if (subject := each.subject)]
    if best.plan and not best.unplaced:
        text = say("several_readings" if len(offered) > 1 else "assumed", language, table=table)
        return Result(ok=False, asks=len(offered) > 1, text=text, memo={"offered": offered})
    unknown = [mention for mention in best.unplaced if mention.is_unknown]
    words = comma.join(code(mention.text) for mention in unknown or best.unplaced)
    columns = comma.join(literal(column.name) for column in best.table.columns[:MOST_COLUMNS] if not column.sources)
    cause = "unplaced" if unknown else "unused" if words else "no_question"
    text = say(cause, language, words=words, table=table, columns=columns)
    return Result(ok=False, text=text, offers="llm", memo={"offered": offered})


def _probability(evidence: float) -> float:
    return min(PROVED, 1 / (1 + math.exp(STEEPNESS * min(EVEN_EVIDENCE - evidence, 100))))


def _if_ready(knowledge: Knowledge, request: Request) -> ParsedQuestion | None:
    if request.is_draft and knowledge.status.state != "ready":
        return None
    try:
        return _parsed(knowledge, request)
    except Busy:
        return None


def _parsed(knowledge: Knowledge, request: Request) -> ParsedQuestion | None:
    if not request.waits:
        knowledge.wait_briefly()
    if not (everything := tables_in_scope(knowledge, request)):
        return None
    if stated := read_back(request.text.strip(), everything):
        reading = TableReading(stated[0], (), stated[1], evidence=math.inf)
        return ParsedQuestion(everything, [reading.table], [reading], reading)
    if len(text := request.text) > LONGEST:
        return ParsedQuestion(everything, everything)
    scope, tables = scope_of(knowledge, request), everything
    if scope.chosen or scope.faults:
        tables = [table for table in tables if table.name in (document.name for document in scope.chosen)]
        text = scope.names.rest.replace(FILE, " ") if "." in request.text else text
    is_named, search = bool(scope.chosen or request.documents), partial(knowledge.cells, user=request.user)
    if not (readings := choosing.readings(request, text, tables, is_named, search)):
        return None
    proved = choosing.proved(readings, partial(knowledge.query, user=request.user))
    return ParsedQuestion(everything, tables, readings, proved)


def tables_in_scope(knowledge: Knowledge, request: Request) -> list[Schema]:
    return knowledge.tables(None if request.attached else request.documents, user=request.user)
