"""Spreadsheets: the time until one is ready, a turn, growth, and what an unrelated question pays for them."""

import gc
import random
import resource
import string
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import duckdb
import psutil

from agent import Assistant, Settings
from benchmarks.measure import medians, report

CITIES = ("Leeds", "Porto", "Graz", "Lyon", "Turku", "Ghent")
UNKNOWN = ("wholesale", "retail", "export", "mail", "urgent", "bulk", "trade", "repeat", "seasonal", "rural")
UNRELATED = ("Why is the {} blue?", "Who painted the {}?", "Tell me a story about the {}")
THINGS = ("sky", "sea", "moon", "harbour", "glacier", "jay", "flame")
SQL = "SELECT sum(Amount) FROM sales WHERE City = ? AND Amount > ?"


def write(path: Path, rows: int) -> None:
    chance = random.Random(1)
    with path.open("w") as file:
        file.write("Order,Day,City,Quantity,Amount\n")
        for number in range(rows):
            day, amount = date(2025, 1, 1) + timedelta(number % 365), chance.uniform(1, 900)
            file.write(f"A{number},{day},{chance.choice(CITIES)},{chance.randint(1, 9)},{amount:.2f}\n")


def measure(assistant: Assistant, path: Path, rows: int) -> tuple[float, float]:
    """Milliseconds until the first answer, and this process's peak megabytes by then."""
    write(path, rows)
    began = time.perf_counter()
    assistant.knowledge.add(path)
    assert assistant.ask("how many sales are there in total?").results[0].value == str(rows)
    ready, peak = (time.perf_counter() - began) * 1000, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    with duckdb.connect() as bare:
        bare.execute("CREATE TABLE sales AS SELECT * FROM read_csv(?)", [str(path)])
        turn, embedding, query = medians(
            [(CITIES[number % 6], rows % 97 + number) for number in range(40)],
            lambda asked: assistant.ask("total amount of sales in {} over {}".format(*asked), conversation=str(asked)),
            lambda asked: assistant.knowledge.retriever.encoder.embed("sum of the sales in {} above {}".format(*asked)),
            lambda asked: bare.execute(SQL, asked).fetchall(),
        )
    if rows == 1000:
        offering, declining = medians(
            [f"{word} {CITIES[number % 6]}" for number, word in enumerate(UNKNOWN)],
            lambda words: assistant.ask(f"total amount for {words}"),
            lambda words: assistant.ask(f"median amount for {words}"),
        )
        report("an offer, beside declining and 2 embeddings", offering, declining + 2 * embedding, "ms", at_most=1)
    if rows == 100_000:
        report(f"{rows:,} rows are ready, in embeddings", ready, embedding, "ms", at_most=500)
    report(f"a turn on {rows:,} rows, beside 3 embeddings and the query", turn, 3 * embedding + query, "ms", at_most=1)
    assistant.knowledge.remove(path.name)
    return ready, peak


def write_distinct_text(path: Path, chance: random.Random) -> None:
    with path.open("w") as file:
        file.write("Title,Author,Topic,Place,Source,Remark\n")
        for _ in range(19_000):
            cells = (" ".join("".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(5)) for _ in range(6))
            file.write(",".join(cells) + "\n")


def beside_distinct_text(assistant: Assistant, folder: Path) -> None:
    """Unrelated questions, from users who each have a large table and from as many who have a short text."""
    chance, tables = random.Random(2), {thing: folder / f"notes{at}.csv" for at, thing in enumerate(THINGS)}
    for thing, table in tables.items():
        write_distinct_text(table, chance)
        (text := folder / "notes.txt").write_text(table.read_text()[:4800].replace(",", " "))
        for user in (f"warm {thing}", f"text {thing}"):
            assistant.knowledge.add(text, user=user)
        assistant.ask(f"Why is the {thing} not green?", user=f"warm {thing}")  # The models' own buffers grow at first.
    gc.collect()
    before = psutil.Process().memory_info().rss
    for thing, table in tables.items():
        assistant.knowledge.add(table, user=f"table {thing}")
    for name, questions in (("the first unrelated question", UNRELATED[:1]), ("a later one", UNRELATED[1:])):
        with_table, without = medians(
            [(thing, question.format(thing)) for thing in THINGS for question in questions],
            lambda asked: assistant.ask(asked[1], user=f"table {asked[0]}"),
            lambda asked: assistant.ask(f"So, {asked[1]}", user=f"text {asked[0]}"),  # The encoder remembers texts.
        )
        report(f"{name}, beside no table", with_table, without, "ms", at_most=1.5)
    growth, size = psutil.Process().memory_info().rss - before, sum(table.stat().st_size for table in tables.values())
    report("the app's growth, beside the files", growth / 2**20, size / 2**20, "MB", at_most=3)


def wide_beside_long(assistant: Assistant, folder: Path) -> None:
    """Two tables of 500,000 cells, and what an answer from the wide one stores."""
    chance, taken = random.Random(3), []
    for name, width in (("long", 5), ("wide", 500)):
        rows = [[f"m{at}" for at in range(width - 1)] + ["Rainfall"]]
        rows += [[f"{chance.uniform(0, 999):.2f}" for _ in range(width)] for _ in range(500_000 // width)]
        (path := folder / f"{name}.csv").write_text("\n".join(map(",".join, rows)))
        began = time.perf_counter()
        assistant.knowledge.add(path, user=name)
        taken.append((time.perf_counter() - began) * 1000)
    report("adding 500 columns, beside 5 with as many cells", taken[1], taken[0], "ms", at_most=2)
    turn = assistant.ask("total rainfall", user="wide")
    assert turn.results[0].value
    report("a stored answer, beside 50 KB", len(turn.model_dump_json().encode()) / 1000, 50, "KB", at_most=1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Assistant(Settings(data_dir=Path(folder), model="none")) as assistant:
        assistant.router.prepare()
        beside_distinct_text(assistant, Path(folder))
        wide_beside_long(assistant, Path(folder))
        _, small, large = (measure(assistant, Path(folder, "sales.csv"), rows) for rows in (1000, 100_000, 1_000_000))
        report("time until 1,000,000 rows are ready, beside 100,000", large[0], small[0], "ms", at_most=12)
        report("the app's peak memory with 1,000,000 rows, beside 100,000", large[1], small[1], "MB", at_most=2)
