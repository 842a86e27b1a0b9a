"""Typing, and plans beside pandas."""

import operator
from datetime import date
from decimal import Decimal

import duckdb
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge import Unavailable
from knowledge.reading.tables import Table
from knowledge.tables import Filter, QueryPlan, packing
from knowledge.tables.cells import typed
from knowledge.tables.database import CONFIG, Database

TESTS = {"=": operator.eq, ">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
NAMES, DAYS = st.sampled_from(["ash", "o'ak", "榆树"]), st.dates(date(2024, 11, 1), date(2025, 2, 28))
SIZES = st.integers(-500, 500)
FILTERS = st.one_of(
    st.builds(Filter, column=st.just(0), test=st.just("is"), values=st.tuples(NAMES), negated=st.booleans()),
    st.builds(Filter, column=st.just(1), test=st.sampled_from(list(TESTS)), values=st.tuples(SIZES.map(str))),
    st.builds(Filter, column=st.just(2), test=st.just("between"), values=st.tuples(DAYS.map(str), DAYS.map(str))),
)


def run(header, rows, plan, seconds=10):
    blobs = packing.packed([Table([], header, rows, "")], "a.csv")
    database = Database(seconds)
    try:
        return database.run(packing.schemas_in(blobs["tables"], "v")[0], plan, lambda _: blobs["table0"])
    finally:
        database.close()


@settings(max_examples=80)
@given(
    st.lists(st.tuples(NAMES, SIZES, DAYS), min_size=2, max_size=25),
    st.sampled_from(["count", "distinct", "sum", "mean", "min", "max"]),
    st.lists(FILTERS, max_size=2),
    st.sampled_from([None, 0, 2]),
)
def test_a_plan_gives_what_pandas_gives(rows, operation, filters, group):
    frame = pd.DataFrame([(name, size, str(day)) for name, size, day in rows])
    for test in filters:
        column = frame[test.column]
        if test.test == "is":
            frame = frame[column.isin(test.values) != test.negated]
        else:
            frame = frame[
                TESTS[test.test](column, int(test.values[0])) if test.column == 1 else column.between(*test.values)
            ]
    keys = frame[0].map(lambda _: "") if group is None else frame[group].map(lambda cell: cell[:7])
    wanted = frame[1].groupby(keys).agg("nunique" if operation == "distinct" else operation).to_dict()

    column, period = None if operation == "count" else 1, "month" if group == 2 else None
    plan = QueryPlan(operation=operation, column=column, filters=filters, group=group, period=period)
    outcome = run(["Tree", "Size", "Day"], [list(map(str, row)) for row in rows], plan)
    assert outcome.matched == len(frame)
    assert {label or "": float(size) for label, size in outcome.results if outcome.matched} == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["$1,200.50", "($3.00)", "$7"], ["1200.5", "-3", "7"]),
        (["1.200,50 €", "3,5 €"], ["1200.5", "3.5"]),
        (["12%", "7.5%"], ["12", "7.5"]),
        (["1.5万", "300"], ["15000", "300"]),
    ],
)
def test_numbers_are_typed_as_people_write_them(cells, values):
    column, _, found = typed("Amount", cells)
    assert (column.kind, list(map(Decimal, found))) == ("number", list(map(Decimal, values)))


@pytest.mark.parametrize(
    "cells", [["03/04/2025", "25/04/2025"], ["4/3/2025", "4/25/2025"], ["2025年4月3日", "2025年4月25日"]]
)
def test_a_column_shows_the_order_of_its_dates(cells):
    assert list(typed("Day", cells)[2]) == ["2025-04-03", "2025-04-25"]


def test_serial_dates_and_other_spellings_of_a_value_are_recognised():
    assert typed("Date", ["45750", "45772"]).values == ["2025-04-03", "2025-04-25"]
    assert typed("City", ["Zürich", "Zu\u0308rich", "ＺÜＲＩＣＨ", "Zürich"]).column.values == ("Zürich",)


@pytest.mark.parametrize(("cells", "doubt"), [(["03/04/2025", "05/06/2025"], "order"), (["$5", "€6"], "units")])
def test_what_a_column_leaves_open_is_not_guessed(cells, doubt):
    assert typed("Paid", cells)[0].doubt == doubt


def test_the_database_reaches_no_file_and_cannot_be_set_to(tmp_path):
    (tmp_path / "own.csv").write_text("a\n1\n")
    with duckdb.connect(config=CONFIG) as connection:
        with pytest.raises(duckdb.PermissionException):
            connection.execute("SELECT * FROM read_csv(?)", [str(tmp_path / "own.csv")])
        with pytest.raises(duckdb.InvalidInputException):
            connection.execute("SET enable_external_access = true")


def test_a_query_is_stopped_at_its_bound():
    rows = [[f"name {number}", str(number)] for number in range(200_000)]
    with pytest.raises(Unavailable, match="seconds"):
        run(["Name", "Size"], rows, QueryPlan(operation="mean", column=1, group=0, rank="most"), seconds=0.01)
