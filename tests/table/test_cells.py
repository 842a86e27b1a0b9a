"""Spreadsheets that are easily misread, and those past what a schema lists, asked as a user would."""

import io
import zipfile

import openpyxl
import pytest

from agent.contract import Request
from agent.tools.rag.about import holdings
from tests.table.conftest import last
from tests.table.test_layouts import saved

NOTE = "The customer rang twice about the {}, and would like somebody to call back before the end of the week."
SALES = "Region,Category,Revenue\nNorth,Desks,400\nNorth,Lamps,150\nNorth,Subtotal,550\nNA,Desks,30\nİstanbul,Desks,7"
FORMULAS = saved([["Item", "Qty", "Cost"], ["Nail", 10, "=B2*2"], ["Glue", 3, "=B3*5"], ["Post", 1, 9]], ".xlsx")


def with_zeros(workbook):
    """As XlsxWriter stores formulas."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<v></v>", b"<v>0</v>").replace(b"<v/>", b"<v>0</v>"))
    return file.getvalue()


def many_sheets():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for number in range(45):
        sheet = book.create_sheet(f"S{number}")
        for row in (["Boat", "Catch" if number == 44 else "Length"], ["Tern", 5], ["Skua", number]):
            sheet.append(row)
    book.save(file)
    return file.getvalue()


FILES = {
    "sales": SALES,
    "card": "Merchant,Amount\nBooks,45.00\nBooks,20.00 CR\nCafe,10.00",
    "currencies": "Client,Amount,Currency\nAlder,100,USD\nBirch,9000,JPY\nAlder,50,EUR\nCedar,70,USD",
    "commas": "Town;Visitors;Fee\nAlby;1.250;3,50\nBorg;980;4,00",
    "dots": "Town;Visitors\nAlby;1.250\nBorg;980",
    "codes": "Shop,Account,Sales\nElm,0071,10\nOak,71,20",
    "rates": "Class,Attendance\nArt,91.5%\nMusic,64.5%\nDrama,100%",
    "fractions": "Class,Pass rate\nArt,0.915\nMusic,0.645\nDrama,1",
    "tiny": "Sample,Mass\nAsh,2e-10\nElm,0.00000000005",
    "months": "Month,Sales\nNov-24,5\nDec-24,7\nJan-25,11",
    "birthdays": "Name,Birthday\nAda,25/12/65\nBen,13/01/02",
    "units": "Item,Weight,Price\n,kg,-\nFlour,2,3\nSalt,1,4",
    "dashes": "Item,Weight,Price\n,-,-\nFlour,2,3\nSalt,1,4",
    "twice": "Shop,Amount,Amount\nElm,10,1\nOak,20,2",
    "stale": "Item,Cost\nRent,900\nBus,60\nTotal costs,950",
    "stacked": "Income\nItem,Amount\nPay,2000\nTips,30\nExpenses\nItem,Amount\nRent,800\nFood,300",
    "empty": FORMULAS,
    "zeros": with_zeros(FORMULAS),
    "sheets": many_sheets(),
    "orders": "Order,Customer,Amount\n"
    + "".join(f"ORD-{n},Firm {n} Ltd,{n % 97}\n" for n in range(21_000))
    + "ORD-X,Zoë Quill,1234.5\nORD-Y,王小明,77\n",
    "tickets": "Ticket,Status,Hours,Notes\n"
    + "".join(f'T-10{n},Open,{n},"{NOTE.format(thing)}"\n' for n, thing in enumerate(["printer", "door", "printer"])),
    "wide": "\n".join(
        [",".join(["Site", *(f"m{n}" for n in range(510)), "Rainfall"])]
        + [",".join([f"Site {row}", *[str(row * 7919)] * 510, "3"]) for row in range(60)]
    ),
}


@pytest.fixture(scope="module")
def ask(shared_assistant, tmp_path_factory):
    """Each user has the file of that name."""
    folder = tmp_path_factory.mktemp("cells")
    for user, content in FILES.items():
        path = folder / f"{user}.{'csv' if isinstance(content, str) else 'xlsx'}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        shared_assistant.knowledge.add(path, user=user)
    return lambda user, said: last(shared_assistant, said, user=user).results[-1]


@pytest.mark.parametrize(
    ("user", "said", "value"),
    [
        ("sales", "total revenue in NA", "30"),
        ("sales", "total revenue in İstanbul", "7"),
        ("sales", "total revenue in istanbul", "7"),
        ("sales", "How many rows?", "4"),
        ("sales", "有多少行？", "4"),
        ("sales", "what columns does it have?", "Region, Category, Revenue"),
        ("sales", "这个表有哪些列", "Region, Category, Revenue"),
        ("sales", "how many columns are there?", "3"),
        ("card", "total Amount in card.csv", "35"),
        ("card", "how much did I spend in total?", "55"),
        ("currencies", "total amount in USD", "170"),
        ("currencies", "total amount for Cedar", "70"),
        ("commas", "total visitors", "2230"),
        ("codes", "total sales for account 0071", "10"),
        ("codes", "total sales for account 71", "20"),
        ("rates", "how many classes have attendance under 0.7?", "1"),
        ("fractions", "how many classes have a pass rate under 70%?", "1"),
        ("tiny", "total mass of the samples", "0.00000000025"),
        ("months", "total sales in 2024", "12"),
        ("birthdays", "what is the birthday of Ada?", "1965-12-25"),
        ("units", "how many rows?", "2"),
        ("dashes", "how many rows?", "2"),
        ("twice", "total of the second Amount column", "3"),
        ("stacked", "total expenses", "1100"),
        ("empty", "total qty", "14"),
        ("sheets", "what is the total catch?", "49"),
        ("orders", "what is the amount of ORD-20950?", "95"),
        ("orders", "what is the amount of ORD-12?", "12"),
        ("orders", "total amount for Zoe Quill", "1234.5"),
        ("orders", "total amount for 王小明", "77"),
        ("tickets", "total hours of the open tickets", "3"),
        ("tickets", "how many tickets mention the printer?", "2"),
        ("wide", "total rainfall", "180"),
    ],
)
def test_a_cell_is_read_as_a_person_sees_it(ask, user, said, value):
    assert ask(user, said).value == value


@pytest.mark.parametrize(
    ("user", "said", "cause"),
    [
        ("currencies", "total amount", "different currencies"),
        ("currencies", "which client has the highest total amount?", "different currencies"),
        ("dots", "total visitors", "thousands or decimals"),
        ("stale", "average cost", "do not add up"),
        ("empty", "total cost", "never calculated"),
        ("zeros", "total cost", "never calculated"),
        ("orders", "what is the amount of ORD-99999?", "no such column or value"),
        ("tickets", "total hours by status and ticket and notes", "could not fit"),
    ],
)
def test_what_the_file_leaves_open_is_named_and_has_no_value(ask, user, said, cause):
    result = ask(user, said)
    assert (result.value, cause in result.text) == (None, True), result.text


def test_currencies_are_offered_apart(ask):
    [offer] = ask("currencies", "total amount").suggestions
    assert {bar.label: bar.size for bar in ask("currencies", offer).chart} == {"USD": 170, "JPY": 9000, "EUR": 50}


def test_two_columns_are_grouped_by_and_the_rows_left_out_are_shown(ask):
    result = ask("sales", "total revenue by region and category")
    assert [(bar.label, bar.size) for bar in result.chart][:2] == [("North · Desks", 400), ("North · Lamps", 150)]
    assert "headings or notes: 1 (North · Subtotal · 550)" in result.text


def test_a_wide_answer_shows_the_column_that_was_asked_about_and_stores_little(ask):
    result = ask("wide", "total rainfall")
    assert "| Site | Rainfall |" in result.text
    assert result.files and len(result.model_dump_json().encode()) < 50_000


def test_a_tables_long_cells_are_searched_as_prose(ask, shared_assistant):
    [passage, *_] = shared_assistant.knowledge.search("who rang about a door?", user="tickets")
    assert "door" in passage.text and not passage.is_row


def test_a_model_is_told_of_a_spreadsheet_as_a_document_only_if_it_has_prose(ask, shared_assistant):
    told = {user: holdings(shared_assistant.knowledge, Request("", user=user)) for user in ("sales", "tickets")}
    assert "sales.csv" not in told["sales"] and "tickets.csv" in told["tickets"]
