"""Long, repetitive messages beside an ordinary question to the documents. None may cost more than three of those.

python -m benchmarks.messages [--random 100]
"""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from agent import Assistant, Settings
from agent.text import MAX_MESSAGE
from benchmarks.documents import Prose
from benchmarks.measure import report
from knowledge.calibration.material import written_libraries

LENGTHS = (290, 500, 2000, MAX_MESSAGE)
"""Many parsers give up at 300 characters, so just under that is their worst."""
ORDINARY = ["How many days of annual leave do I get?", "When must I hand in my expenses?", "Can I work from home?"]
SHAPES = [
    ("", "report{}.pdf "),
    ("summarise ", "lease.txt, "),
    ("compare ", "a{}.pdf and "),
    ("", "a.txt."),
    ("", "(a{}).pdf"),
    ("根据", "合同{}.pdf、"),
    ("clause ", "{}."),
    ("what does clause 1.1 say about ", "{}."),
    ("clauses ", "{}, "),
    ("", "第{}条"),
    ("", "第一条、"),
    ("rent", "\n"),
    ("what is the rent", " "),
    ("", "my notes "),
    ("", "What is the rent? "),
    ("", "文件"),
    ("", "十"),
    ("", "{},"),
    ("", "{} km "),
    ("total ", "，$"),
    ("meeting ", ")to第"),
    ("translate ", "a-"),
    ("total Amount by ", "Region and "),
]
"""A start, and what is repeated after it, with a rising number in the braces."""
STARTS = [
    "",
    "clause ",
    "according to ",
    "what is ",
    "time in ",
    "translate ",
    "total ",
    "meeting ",
    "weather ",
    "请问",
]
PIECES = [*'1a.,-()+%$:/?"《的第条一，。  \n\t', "{}", "{}", ".pdf", "and ", "the ", "in ", "to ", "May ", "pm "]


def message(start: str, piece: str, length: int) -> str:
    numbers = count(1)
    while len(start) < length:
        start += piece.replace("{}", str(next(numbers)))
    return start[: length - 1] + "?"


def random_shapes(number: int) -> Iterator[tuple[str, str]]:
    chance = random.Random(0)
    for _ in range(number):
        yield chance.choice(STARTS), "".join(chance.choices(PIECES, k=chance.randint(1, 3)))


def cost(assistant: Assistant, text: str) -> float:
    """In milliseconds of the processor, which other work on the machine disturbs less than the clock."""
    began = time.process_time()
    assistant.ask(text)
    return (time.process_time() - began) * 1000


def prepare(assistant: Assistant, folder: Path) -> dict[str, float]:
    """Adds documents to the samples, and gives what an ordinary question costs in each language."""
    prose = Prose(folder)
    (folder / "lease.txt").write_text("\n\n".join(f"1.{number} {prose.paragraph()}" for number in range(1, 30)))
    (folder / "sales.csv").write_text("Region,Amount\nNorth,5\nSouth,7\nEast,9\n")
    chinese = next(library for library in written_libraries() if library.is_chinese)
    for name, text in chinese.files.items():
        (folder / name).write_text(text, encoding="utf-8")
    for name in ("lease.txt", "sales.csv", *chinese.files):
        assistant.knowledge.add(folder / name)
    for text in ("what is the hotel limit?", "住宿标准是多少？", "time in Quito", "3 feet in metres", "total Amount"):
        assistant.ask(text)  # Each loads a model or a table.
    ordinary = {"en": ORDINARY, "zh": [asked.say[0] for asked in chinese.questions if asked.answers][:6]}
    return {key: statistics.mean(cost(assistant, text) for text in texts) for key, texts in ordinary.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--random", type=int, default=0, help="how many seeded random shapes to add")
    shapes = [*SHAPES, *random_shapes(parser.parse_args().random)]
    with tempfile.TemporaryDirectory() as folder, Assistant(Settings(data_dir=Path(folder), model="none")) as assistant:
        ordinary = prepare(assistant, Path(folder))
        for start, piece in shapes:
            worst, length = max((cost(assistant, message(start, piece, length)), length) for length in LENGTHS)
            baseline = ordinary["en" if (start + piece).isascii() else "zh"]
            report(f"{length} characters of {start + piece!r}", worst, baseline, "ms", at_most=3)


if __name__ == "__main__":
    main()
