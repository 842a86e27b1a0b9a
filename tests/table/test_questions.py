import csv
import io

import pytest

from knowledge.reading import read
from knowledge.tables.packing import columns_in, packed
from tests.table.conftest import last


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("what do the claims come to in total?", "1735"),
        ("how many claims are there", "6"),
        ("how many different employees have claims", "3"),
        ("average amount in the Sales team", "448.333333333"),
        ("what's the smallest amount", "45.25"),
        ("who filed C-104?", "Cleo Marsh"),
        ("when was claim 103 filed", "2025-02-02"),
        ("how much did Ada spend on hotels", "1299.75"),
        ("how many claims were between $50 and $400", "3"),
        ("how many claims were not approved", "3"),
        ("total amount in Q1 2025", "1635.75"),
        ("which department spent the most", "Sales"),
        ("which month had the highest total amount", "2025-01"),
        ("how many claims from Sales? >> and Support?", "2"),
        ("total amount in January 2025 >> what about February", "355.25"),
        ("in claims.csv, what is the largest amount?", "1200.5"),
        ("饮料的库存一共多少 >> 那零食呢", "7"),
        ("最贵的商品是哪个", "饼干"),
        ("单价低于9块的有几种", "2"),
    ],
)
def test_a_question_gets_its_exact_value(books, said, value):
    [result] = last(books, said).results
    assert (result.tool, result.value) == ("table", value)


@pytest.mark.parametrize(
    ("said", "named"),
    [
        ("total amount of the Sales claims that were disputed", "disputed"),
        ("what is the average mileage of Ada Obi's claims", "mileage"),
        ("what is the median amount of the claims", "median"),
    ],
)
def test_a_word_with_no_place_in_the_plan_is_named_and_there_is_no_value(books, said, named):
    [result] = last(books, said).results
    assert (result.tool, result.value) == ("table", None)
    assert f"`{named}`" in result.text


@pytest.mark.parametrize(("said", "tool"), [("17*23", "calculator"), ("how many moons does Mars have?", "llm")])
def test_other_questions_stay_with_their_tools(books, said, tool):
    assert books.route(said).calls[0].tool == tool


def test_the_answer_shows_its_reading_the_skipped_cells_and_the_rows(books):
    [result] = last(books, "total amount for Support").results
    assert "total Amount where Dept is Support. 2 rows" in result.text
    assert "Skipped: 1 " in result.text
    assert [row[0] for row in csv.reader(io.StringIO(result.files[0].content))][1:] == ["C-102", "C-105"]


def test_groups_are_drawn_and_have_no_single_value(books):
    [result] = last(books, "total amount by department").results
    assert [(bar.label, bar.size) for bar in result.chart] == [("Sales", 1345), ("Design", 310), ("Support", 80)]
    assert result.value is None


def test_a_total_by_a_column_is_grouped_though_no_cell_repeats(books):
    [result] = last(books, "total amount by note").results
    assert (result.value, len(result.chart)) == (None, 5)


def test_tables_keep_to_their_owner_and_scope_and_go_with_their_file(books, tmp_path):
    for name, amount in (("north.csv", 5), ("south.csv", 7)):
        (tmp_path / name).write_text(f"Boat,Catch\nTern,{amount}\nSkua,10\n")
        books.knowledge.add(tmp_path / name, user="ann")
    question = "what is the total catch"
    [asked] = last(books, question, user="ann").results
    assert (asked.value, asked.asks) == (None, True)
    assert last(books, f"{question} >> the south one", user="ann").results[0].value == "17"
    assert last(books, question, user="ann", documents=["north.csv"]).results[0].value == "15"
    assert last(books, question, user="bob").results[0].value is None
    books.knowledge.remove("north.csv", user="ann")
    assert last(books, question, user="ann").results[0].value == "17"


def test_headers_and_cells_stay_text_in_the_query_the_answer_and_the_download(books, tmp_path):
    (tmp_path / "odd.csv").write_text('"Kite""; DROP TABLE table1; --",Span\n=1+1,3\n<img src=x>|[a](b),4\n')
    books.knowledge.add(tmp_path / "odd.csv", user="cy")
    [result] = last(books, "what is the total span", user="cy").results
    assert result.value == "7"
    assert "<img" not in result.text.replace("\\<", "")
    assert "'=1+1" in result.files[0].content


@pytest.mark.parametrize(
    "text",
    [
        "Shop,City,Sales,\nQuay,Oslo,1200.5,\nDock,Bergen,80.25,",
        "Shop,City,Sales\n,-,$\nQuay,Oslo,1200.5\nDock,Bergen,80.25",
        "Where,,Sums\nShop,City,Sales\nQuay,Oslo,1200.5\nDock,Bergen,80.25",
        "Shop,City,Sales\nQuay,Oslo,1.2005E+03\nDock,Bergen,8.025E+01",
        "Shop,City,Sales\nQuay,Oslo,１２００．５\nDock,Bergen,80.25",
    ],
)
def test_a_table_as_people_save_it_has_the_same_columns_and_values(text):
    columns = columns_in(packed(read(text.encode(), "a.csv").tables, "a.csv")["table0"])
    assert (len(columns), list(map(float, columns[2][1]))) == (3, [1200.5, 80.25])
