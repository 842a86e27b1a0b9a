"""Exact answers from spreadsheets.

A question is read into typed plans (reading/). One that is proved is run by `knowledge.tables`; others are offered
(restating.py). Where nothing is proved, a model may write a SELECT for code to check (proposed/).
"""

from functools import partial

from agent import decorator
from agent.contract import Request, Tool
from agent.models.base import Model
from agent.records import Result
from agent.tools.table.answering import answer, parse, relevance, suggest, tables_in_scope
from agent.tools.table.proposed import describing
from agent.tools.table.vocabulary import vocabulary
from knowledge import Knowledge

RESTATING = (
    "Restate it as one whole question about the rows, with every name, period and condition that it takes from earlier "
    "turns. It works out shares, differences, medians and joins of the tables' own figures by itself."
)


def tool(knowledge: Knowledge, model: Model) -> Tool:
    async def table(request: Request) -> Result:
        """Counts, sums, means, extremes and look-ups in the user's spreadsheets, as in "total sales by month"."""
        return await answer(knowledge, model, request)

    return decorator.tool(
        table,
        description_zh="对你的表格计数、求和、求平均、找最值或查某一项，例如“每月的销售额合计”。",
        icon="📊",
        relevance=partial(relevance, knowledge),
        parse=partial(parse, knowledge),
        suggest=partial(suggest, knowledge),
        prepare=vocabulary,
        looks_up=True,
        restating=RESTATING,
        replays=True,
        holdings=lambda request: describing.holdings(tables_in_scope(knowledge, request)),
        refines="rag",
        timeout=None,
    )
