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


def beside_distinct_text(assistant: Assistant, folder: Path) -> None:
    """Unrelated questions, from a user who has a large table and from one who has a short text."""
    chance = random.Random(2)
    words = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(570_000)]
    lines = (",".join(" ".join(words[n : n + 5]) for n in range(at, at + 30, 5)) for at in range(0, len(words), 30))
    (table := folder / "notes.csv").write_text("\n".join(["Title,Author,Topic,Place,Source,Remark", *lines]))
    (text := folder / "notes.txt").write_text(" ".join(words[:600]))
    for user in ("warm", "text"):
        assistant.knowledge.add(text, user=user)
    for thing in THINGS:  # The models' own buffers grow with the first few questions.
        assistant.ask(f"Why is the {thing} not green?", user="warm")
    gc.collect()
    before = psutil.Process().memory_info().rss
    assistant.knowledge.add(table, user="table")
    questions = [question.format(thing) for thing in THINGS for question in UNRELATED]
    # Each is worded its own way, so that neither finds the other's embedding in a cache.
    asking = (lambda said: assistant.ask(said, user="table"), lambda said: assistant.ask(f"So, {said}", user="text"))
    for name, own in (("the first unrelated question", questions[:1]), ("a later one", questions[1:])):
        with_table, without = medians(own, *asking)
        report(f"{name}, beside no table", with_table, without, "ms", at_most=1.5)
    growth = psutil.Process().memory_info().rss - before
    report("the app's growth, beside the file", growth / 2**20, table.stat().st_size / 2**20, "MB", at_most=3)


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
