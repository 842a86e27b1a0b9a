"""Ledgers, orders and stock: what is proved, what is only offered, and what travels to the next turn."""

import pytest

from tests.table.conftest import last

ENTRIES = [
    ("2024-11-03", "Norby Ltd", "Sales", 3000),
    ("2024-12-30", "Quay Estates", "Rent", -800),
    ("2025-01-30", "Quay Estates", "Rent", -850),
    ("2025-03-04", "Gale Fuels", "Fuel", -60),
    ("2025-03-04", "Norby Ltd", "Sales", 1200),
    ("2025-03-21", "Pike Tools", "Equipment", -1400),
    ("2025-06-09", "Gale Fuels", "Fuel", -10),
    ("2025-08-15", "Aster Cafe", "Sales", 500),
]
LAYOUTS = {
    "signed": ("Amount", str),
    "newest first": ("Amount", str),
    "marked": ("Amount,Type", lambda size: f"{abs(size)},{'Debit' if size < 0 else 'Credit'}"),
    "two columns": ("Money out,Money in", lambda size: f"{-size}," if size < 0 else f",{size}"),
}
FILES = {
    "orders": {
        "orders.csv": "Order ID,Date,Customer,Region,Product,Quantity,Total,Status\n"
        "A-101,2025-01-04,Ibis,North,Lamp,2,300,Paid\nA-102,2025-02-11,Ibis,North,Desk,1,900,Cancelled\n"
        "A-103,2025-02-19,Wren,South,Cable,40,200,Paid\nA-104,2025-03-02,Teal,South,Lamp,1,150,Cancelled\n"
        "A-105,2025-03-08,Teal,South,Cable,3,15,Paid\nA-106,2025-03-09,Teal,North,Cable,1,5,Paid\n"
    },
    "gifts": {
        "contributions.csv": "Date,Donor,Note,Amount\n2024-05-01,Ann,Year end gift,10\n"
        "2024-09-01,Bo,Raffle,20\n2025-02-01,Ann,New year appeal,45\n"
    },
    "stock": {
        "库存.csv": "品名,库存,单价,入库日期\n显示器,12,899,2026-01-05\n"
        "洗手液,30,16,2026-02-01\n键盘,7,120,2026-02-11\n",
        "开销.csv": "日期,项目,金额\n2026-03-01,午饭,30\n2026-03-18,打车,45\n2026-04-02,午饭,28\n",
    },
    "years": {"rents.csv": "Average rent (£),,,\nTown,2023,2024,2025\nAshby,700,720,790\nBexley,810,705,760\n"},
}


def ledger(layout):
    header, cells = LAYOUTS[layout]
    balances = [1000 + sum(entry[-1] for entry in ENTRIES[: at + 1]) for at in range(len(ENTRIES))]
    rows = [
        f"{day},Main,{payee},{category},{cells(size)},{balance}"
        for (day, payee, category, size), balance in zip(ENTRIES, balances, strict=True)
    ]
    ordered = rows[::-1] if layout == "newest first" else rows
    return "\n".join([f"Date,Account Name,Payee,Category,{header},Balance", *ordered])


@pytest.fixture(scope="module")
def ask(shared_assistant, tmp_path_factory):
    """Each user has the files of that name. It gives the last turn's last result."""
    folder = tmp_path_factory.mktemp("tables")
    for user, files in (FILES | {layout: {"ledger.csv": ledger(layout)} for layout in LAYOUTS}).items():
        for name, text in files.items():
            (folder / name).write_text(text)
            shared_assistant.knowledge.add(folder / name, user=user.replace(" ", "-"))
    return lambda user, said: last(shared_assistant, said, user=user.replace(" ", "-")).results[-1]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("what's our current balance?", "2580"),
        ("what was the balance on 4 March 2025", "3490"),
        ("our balance at the end of 2024", "3200"),
        ("how much did we spend in 2025?", "2320"),
        ("total income in 2025 >> and the year before?", "3000"),
        ("biggest expense", "1400"),
        ("how many expenses over $300", "3"),
        ("total for Fuel", "70"),
        ("how much did Norby pay in total", "4200"),
        ("who got the biggest payment?", "Pike Tools"),
        ("who got the biggest payment? >> when was that?", "2025-03-21"),
        ("which supplier did we pay most? >> how much altogether to them", "1650"),
    ],
)
def test_a_ledger_answers_alike_however_it_is_laid_out(ask, layout, said, value):
    assert ask(layout, said).value == value


@pytest.mark.parametrize(
    ("user", "said", "value"),
    [
        ("orders", "how many orders were cancelled? >> how much were they worth?", "1050"),
        ("orders", "total revenue in February 2025 >> what's 10% of that?", "110"),
        ("orders", "total revenue in February 2025 >> 10% of that total", "110"),
        ("stock", "显示器的库存一共值多少钱", "10788"),
        ("stock", "显示器多少钱", "899"),
        ("stock", "哪个商品库存最多 >> 它的单价是多少", "16"),
        ("stock", "3月一共花了多少钱", "75"),
        ("years", "what was the rent in Ashby in 2024", "720"),
        ("years", "what was the rent in Ashby in 2024 >> and in 2025?", "790"),
        ("years", "what was the rent in Ashby in 2023 >> which town was cheapest that year?", "Ashby"),
    ],
)
def test_a_proved_question_gets_its_value(ask, user, said, value):
    assert ask(user, said).value == value


@pytest.mark.parametrize(
    ("user", "said", "bars"),
    [
        ("gifts", "show contributions by year", [("2024", 30), ("2025", 45)]),
        ("orders", "total revenue >> by region", [("North", 1205), ("South", 365)]),
        ("orders", "top 2 products >> by quantity", [("Cable", 44), ("Lamp", 3)]),
        ("orders", "top 2 products by revenue >> by quantity", [("Cable", 44), ("Lamp", 3)]),
    ],
)
def test_groups_are_summed_and_ranked_as_asked(ask, user, said, bars):
    assert [(bar.label, bar.size) for bar in ask(user, said).chart] == bars


def test_the_top_expenses_are_sorted(ask):
    rows = ask("signed", "what are my top three expenses?").files[0].content.splitlines()[1:]
    assert [row.split(",")[-1] for row in rows] == ['"1400"', '"850"', '"800"']


@pytest.mark.parametrize(
    ("user", "said", "values"),
    [
        ("orders", "which customer bought the most?", {"Ibis", "Wren"}),
        ("signed", "how much is my rent?", {"1650", "850"}),
        ("signed", "how much did we spend on equipment for the workshop", {"1400"}),
        ("signed", "how much did we spend on petroleum", {"70"}),
    ],
)
def test_what_is_not_proved_is_offered_and_each_offer_answers_by_itself(ask, user, said, values):
    result = ask(user, said)
    assert result.value is None
    assert values <= {ask(user, offer).value for offer in result.suggestions}


@pytest.mark.parametrize(
    ("user", "said"),
    [
        ("orders", "how many people work in IT?"),
        ("orders", "how many orders were shipped"),
        ("orders", "how much were they worth?"),
        ("stock", "洗手液什么时候过期"),
        ("signed", "at $21.50 an hour, what do we owe him?"),
        ("signed", "how much can I spend on fuel?"),
        ("signed", "what is a balance sheet"),
        ("signed", "how much do you earn?"),
    ],
)
def test_a_guess_is_never_a_value(ask, user, said):
    assert ask(user, said).value is None


@pytest.mark.parametrize(
    "said",
    ["why is the sky blue?", "what's the most I can spend on fuel?", "what did we spend on blood tests at the quay"],
)
def test_an_unrelated_message_gets_no_offer(ask, said):
    assert ask("signed", said).suggestions == ()


def test_a_result_carries_its_amount_period_and_rows_and_says_what_it_took(ask):
    result = ask("years", "what was the rent in Ashby in 2024 >> and Bexley?")
    values = {value.kind: value for value in result.values}
    assert (values["amount"].value, values["amount"].unit, values["amount"].origin) == ("705", "GBP", "rents.csv")
    assert values["amount"].context == "2024 where Town is Bexley"
    assert values["period"].value == "2024-01-01/2024-12-31"
    assert [value.kind for value in result.taken] == ["rows"]
    winner = ask("signed", "which supplier did we pay most?")
    assert [value.value for value in winner.values if value.kind == "amount"] == ["1650"]


def test_a_lease_or_an_attached_letter_is_not_answered_from_a_ledger(shared_assistant, tmp_path):
    (tmp_path / "ledger.csv").write_text(ledger("signed"))
    (tmp_path / "lease.txt").write_text("Lease of Flat 2. The rent is $910 a month, payable on the first day.")
    (tmp_path / "letter.txt").write_text("Dear Ms Ode, we can mend your roof in May. The work will cost $2,340.")
    for name in ("ledger.csv", "lease.txt"):
        shared_assistant.knowledge.add(tmp_path / name, user="tenant")
    assert last(shared_assistant, "how much is my rent?", user="tenant").results[0].tool == "rag"
    options = {"user": "tenant", "conversation": "letter"}
    shared_assistant.knowledge.add(tmp_path / "letter.txt", user="tenant")
    shared_assistant.ask("who is this to?", attached=["letter.txt"], **options)
    for said in ("how much will it cost?", "what's the total cost?"):
        [result] = shared_assistant.ask(said, **options).results
        assert not (result.tool == "table" and result.value)
