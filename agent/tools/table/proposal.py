"""A model may propose a plan for what code could not read. It writes neither SQL nor the answer."""

import json
from decimal import Decimal
from pathlib import Path
from string import Template

import json_repair
from langchain_core.messages import HumanMessage, SystemMessage

from agent.contract import Request
from agent.models.base import Model, ModelError
from agent.tools.table.planning import TableReading
from knowledge.status import Busy
from knowledge.tables import Filter, Plan

MAX_TOKENS = 2000
SHOWN_VALUES = 15


async def proposed(model: Model, request: Request, reading: TableReading) -> Plan | None:
    if not model.is_server or any(mention.cue == "beyond" for mention in reading.mentions):
        return None
    columns = [
        f"{at}: "
        + json.dumps({"name": c.name, "kind": c.kind, "cells": c.values[:SHOWN_VALUES]}, ensure_ascii=False)[:500]
        for at, c in enumerate(reading.table.columns[:60])
    ]
    template = Template(Path(__file__).with_name("prompt.txt").read_text(encoding="utf-8"))
    prompt = template.substitute(columns="\n".join(columns), unplaced=json.dumps(reading.unplaced, ensure_ascii=False))
    try:
        messages = [SystemMessage(prompt), HumanMessage(request.message)]
        reply = await model.write(messages, user=request.user, max_tokens=MAX_TOKENS, queued=request.queued)
        return _checked(json_repair.loads(reply.text), reading)
    except (ModelError, Busy, ValueError, ArithmeticError):
        return None


def _checked(proposal: object, reading: TableReading) -> Plan | None:
    """It must keep every condition that code found, place every word that code could not, and invent no value."""
    if not (isinstance(proposal, dict) and isinstance(words := proposal.pop("words", {}), dict)):
        return None
    plan = Plan.model_validate(proposal)
    plan.check(reading.table)
    used = [plan.column, plan.group, plan.by, *(each.column for each in plan.filters)]
    is_placed = all(words.get(word) is not None and words[word] in used for word in reading.unplaced)
    is_kept = all(each in plan.filters for each in reading.filters)
    return plan if is_placed and is_kept and all(_is_given(each, reading) for each in plan.filters) else None


def _is_given(test: Filter, reading: TableReading) -> bool:
    column, said = reading.table.columns[test.column], " ".join(mention.text for mention in reading.mentions).casefold()
    if test in reading.filters or test.test in ("is", "contains"):
        return test in reading.filters or all(
            value in column.values or value.casefold() in said for value in test.values
        )
    numbers = {mention.number for mention in reading.mentions}
    return column.kind == "number" and all(Decimal(value) in numbers for value in test.values)
