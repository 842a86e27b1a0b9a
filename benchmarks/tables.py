"""Spreadsheets: the time until one is ready, a turn beside one embedding and the bare query, and growth."""

import random
import resource
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import duckdb

from agent import Assistant, Settings
from benchmarks.measure import medians, report

CITIES = ("Leeds", "Porto", "Graz", "Lyon", "Turku", "Ghent")
UNKNOWN = ("wholesale", "retail", "export", "mail", "urgent", "bulk", "trade", "repeat", "seasonal", "rural")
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
            lambda asked: assistant.knowledge.finder.encoder.embed("sum of the sales in {} above {}".format(*asked)),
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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Assistant(Settings(data_dir=Path(folder), model="none")) as assistant:
        assistant.router.prepare()
        _, small, large = (measure(assistant, Path(folder, "sales.csv"), rows) for rows in (1000, 100_000, 1_000_000))
        report("time until 1,000,000 rows are ready, beside 100,000", large[0], small[0], "ms", at_most=12)
        report("the app's peak memory with 1,000,000 rows, beside 100,000", large[1], small[1], "MB", at_most=2)
