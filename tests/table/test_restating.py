"""An offer is read back to the plan that it was written from, whatever the table holds."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.tools.table.restating import read_back, restated, titles
from knowledge.tables import Column, Filter, QueryPlan, Schema

AWKWARD = [
    "rows",
    "total",
    "a",
    "a or b",
    "b",
    "not a",
    "a by a",
    "a where a is a",
    "filled",
    '"a"',
    "行数",
    "的",
    "是",
    "2025",
]
WORDS = st.sampled_from(AWKWARD) | st.text(min_size=1, max_size=6)
DAYS = st.dates().filter(lambda day: 1900 < day.year < 2100).map(str) | st.sampled_from(["2025-01-01", "2025-12-31"])
NUMBERS = st.decimals(-999, 999, places=2).map(str)
TEXT, NUMBER, DATE, BALANCE = range(4)


@st.composite
def questions(draw):
    cells = tuple(draw(st.lists(WORDS, min_size=1, max_size=4, unique=True)))
    columns = (
        Column(draw(WORDS), "text", 1, 1, cells),
        Column(draw(WORDS), "number", 1, 1),
        Column(draw(WORDS), "date", 1, 1),
        Column(draw(WORDS), "number", 1, 1, role="balance"),
    )

    def condition(column, tests, values):
        return st.builds(
            Filter, column=st.just(column), test=st.sampled_from(tests), values=values, negated=st.booleans()
        )

    conditions = st.one_of(
        condition(TEXT, ["is", "contains"], st.lists(st.sampled_from(cells) | WORDS, min_size=1, max_size=3)),
        condition(TEXT, ["filled"], st.just(())),
        *(condition(at, ["=", ">", ">=", "<", "<="], st.tuples(own)) for at, own in ((NUMBER, NUMBERS), (DATE, DAYS))),
        *(condition(at, ["between"], st.tuples(own, own)) for at, own in ((NUMBER, NUMBERS), (DATE, DAYS))),
    )
    operation, column = draw(
        st.sampled_from(
            [("lookup", None), ("lookup", TEXT), ("count", None), ("distinct", TEXT), ("latest", BALANCE)]
            + [(operation, NUMBER) for operation in ("sum", "mean", "min", "max")]
        )
    )
    ranked = {"rank": draw(st.sampled_from(["most", "least"])), "limit": draw(st.sampled_from([1, 5]))}
    groups = [{"group": TEXT}, {"group": DATE, "period": draw(st.sampled_from(["year", "quarter", "month", "day"]))}]
    shapes = [*groups, *(group | ranked for group in groups)]
    if operation == "lookup":
        shapes = [ranked | {"by": by} for by in (NUMBER, DATE)]
    shape, filters = draw(st.sampled_from([{}, *shapes])), draw(st.lists(conditions, max_size=3))
    return Schema("a.csv", "", "", 1, columns), QueryPlan(operation=operation, column=column, filters=filters, **shape)


@settings(max_examples=400)
@given(questions(), st.sampled_from(["en", "zh"]))
def test_an_offer_is_read_back_to_its_plan(question, language):
    table, plan = question
    tables = [Schema("a.csv", "", "", 1, table.columns), table]
    assert read_back(restated(table, titles(tables)[1], plan, language), tables) == (table, plan)


@pytest.mark.parametrize(
    ("language", "message"),
    [
        ("en", "total Amount where Category is Fuel and Date is in 2025 in ledger.csv"),
        ("zh", "ledger.csv 中Category是Fuel且Date在2025的Amount合计"),
    ],
)
def test_an_offer_reads_plainly(language, message):
    columns = (
        Column("Category", "text", 1, 1, ("Fuel",)),
        Column("Amount", "number", 1, 1),
        Column("Date", "date", 1, 1),
    )
    fuel, year = (
        Filter(column=0, test="is", values=["Fuel"]),
        Filter(column=2, test="between", values=["2025-01-01", "2025-12-31"]),
    )
    plan = QueryPlan(operation="sum", column=1, filters=[fuel, year])
    assert restated(Schema("ledger.csv", "", "", 1, columns), "ledger.csv", plan, language) == message
