"""One table, laid out in the ways that people keep it, gives the same totals."""

import csv
import io
from collections import Counter
from decimal import Decimal
from itertools import groupby

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.reading import read
from knowledge.tables import QueryPlan, packing
from knowledge.tables.database import Database

HEADER = ["Region", "Supplier", "Amount"]
ROWS = st.lists(
    st.tuples(
        st.sampled_from(["East", "NA", "İzmir"]),
        st.sampled_from(["Acme", "Total Fitness", "Average", "榆树"]),
        st.integers(1, 9_000_000).map(lambda cents: Decimal(cents * 10 + 1) / 100),
    ),
    min_size=4,
    max_size=12,
    unique_by=lambda row: row[2],
).map(lambda rows: sorted([*rows, ("West", "Acme", Decimal("7.03")), ("West", "Bolt", Decimal("5.50"))]))
SUBTOTALS = {
    "none": None,
    "beside its group": lambda region: [region, "Subtotal"],
    "named": lambda region: [f"{region} Total", ""],
}
SPELLINGS = {
    "plain": str,
    "money": lambda size: f"${size:,}",
    "decimal comma": lambda size: f"{size:,}".translate(str.maketrans(",.", ".,")),
}


def saved(grid, suffix, merged=()):
    if suffix == ".xlsx":
        book, file = openpyxl.Workbook(), io.BytesIO()
        for row in grid:
            book.active.append([None if cell == "" else cell for cell in row])
        for cells in merged:
            book.active.merge_cells(cells)
        book.save(file)
        return file.getvalue()
    text = io.StringIO()
    csv.writer(text, delimiter="\t" if suffix == ".tsv" else ",").writerows(grid)
    return text.getvalue().encode()


@pytest.fixture(scope="module")
def totals():
    """Of the first table that has an Amount: its schema, and the sums by its first column."""
    database, versions = Database(), iter(range(10**6))

    def run(data, suffix=".csv"):
        blobs = packing.packed(read(data, f"a{suffix}").tables, "a")
        tables = enumerate(packing.schemas_in(blobs["tables"], str(next(versions))))
        at, table = next((at, table) for at, table in tables if table.names[-1].endswith("Amount"))
        plan = QueryPlan(operation="sum", column=len(table.columns) - 1, group=0)
        return table, dict(database.run(table, plan, lambda _: blobs[f"table{at}"]).results)

    yield run
    database.close()


@settings(max_examples=80, derandomize=True, deadline=None)
@given(
    rows=ROWS,
    suffix=st.sampled_from([".csv", ".tsv", ".xlsx"]),
    subtotals=st.sampled_from(list(SUBTOTALS)),
    spelling=st.sampled_from(list(SPELLINGS)),
    grand_total=st.sampled_from([None, "Total", "合计", "All regions", ""]),
    is_label_once=st.booleans(),
    above=st.sampled_from([[], [["Purchases"], []], [["Who", "", "How much"]]]),
    neighbour=st.sampled_from([None, "beside", "below"]),
)
def test_every_layout_gives_the_same_totals(
    totals, rows, suffix, subtotals, spelling, grand_total, is_label_once, above, neighbour
):
    spelt, body, wanted = SPELLINGS[spelling], [], Counter()
    for region, own in groupby(rows, key=lambda row: row[0]):
        for at, (_, supplier, size) in enumerate(own):
            body.append(["" if at and is_label_once else region, supplier, spelt(size)])
            wanted[region] += size
        if label := SUBTOTALS[subtotals]:
            body.append([*label(region), spelt(wanted[region])])
    if grand_total is not None:
        body.append([grand_total, "", spelt(wanted.total())])
    grid, other = [*above, HEADER, *body], [["Van", "Miles"], ["Red", "12"], ["Blue", "30"]]
    if neighbour == "beside":
        left = [*[["", ""]] * len(above), *other, *[["", ""]] * (len(body) - 2)]
        grid = [[*beside, "", *row] for beside, row in zip(left, grid, strict=True)]
    elif neighbour == "below":
        grid += [[], ["Refunds"], HEADER, ["East", "Acme", spelt(Decimal("9.99"))]]
    table, found = totals(saved(grid, suffix), suffix)
    assert found == wanted
    assert (table.rows, table.left_out) == (len(rows), len(body) - len(rows))


@pytest.mark.parametrize(
    ("lines", "total"),
    [
        ("Rent,900|Total housing,900|Bus,60|Fuel,140|Total travel,200|Total costs,1100", 1100),
        ("Pay,900|Tips,50|Total in,950|Bus,60|Fuel,140|Total out,200|Net total,750", 1150),
        ("Total costs,1100|Rent,900|Bus,60|Fuel,140", 1100),
        ("Rent,900|Bus,60|Fuel,145|Gesamt,1105", 1105),
        ("Rent,900|Bus,60|Fuel,141|Total,1101|Average,367", 1101),
        ("Good,5|Poor,2|Average,9", 16),
        ("Acme,40|Bolt,35|Total Fitness,55", 130),
        ("Ash,10|Elm,20|Oak,30|Yew,60", 120),
    ],
)
def test_a_total_is_a_row_that_adds_up_others(totals, lines, total):
    assert sum(totals("\n".join(["Item,Amount", *lines.split("|")]).encode())[1].values()) == total


def test_a_payment_that_happens_to_equal_those_before_it_counts(totals):
    text = "Payee,Day,Amount\nAsh,2025-01-02,101.5\nTotal,2025-01-03,20\nElm,2025-01-04,3\nYew,2025-01-05,124.5"
    assert totals(text.encode())[0].rows == 4


def test_a_merged_amount_counts_once_and_a_merged_label_holds_for_each_row(totals):
    grid = [["Order", "Item", "Amount"], [701, "Mug", 6], ["", "Jug", ""], [702, "Cup", 8], ["", "Pot", 1]]
    assert totals(saved(grid, ".xlsx", ["A2:A3", "C2:C3", "A4:A5"]), ".xlsx")[1] == {"701": 6, "702": 9}


def test_an_empty_column_within_a_table_does_not_part_it(totals):
    table, found = totals(b"Shop,Staff,,Town,Amount\nElm,2,,York,10\nOak,3,,Hull,20")
    assert (table.names, found) == (["Shop", "Staff", "Town", "Amount"], {"Elm": 10, "Oak": 20})
