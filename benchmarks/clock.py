"""What the time, weather and meeting parsers cost beside one embedding, and what the place data weighs."""

import asyncio
import gc
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import psutil

from agent import Assistant
from agent.contract import Request, Tool
from agent.language import places
from agent.settings import Settings
from agent.tools.time.answering import reply
from benchmarks.measure import medians, report

NOW = datetime(2026, 3, 7, 15, 30, tzinfo=UTC)
TYPICAL = [
    "What time is it?",
    "what time is it in Kathmandu",
    "what's the date three weeks from Friday",
    "how many days until Easter",
    "convert 9am on 9 March in New York to London time",
    "time difference between Lagos and Lima",
    "现在几点",
    "悉尼现在几点",
    "距离中秋节还有多少天",
    "北京时间晚上八点是巴黎几点",
]
RUNS = 20
LOADS_AT_START = """
from agent import Assistant
from agent.language import places
with Assistant():
    print(places.is_ready())
"""


def megabytes() -> float:
    gc.collect()
    return psutil.Process().memory_info().rss / 2**20


def memory(assistant: Assistant) -> None:
    assistant.ask("why is the sky blue")  # loads the encoder, the classifier and the documents
    assert not places.is_ready(), "the baseline must be without the place data"
    app = megabytes()
    places.prepare()
    report("place data beside the rest of the app", megabytes() - app, app, "MB", at_most=0.1)


def start_up(folder: str) -> None:
    command = [sys.executable, "-c", f"import os; os.environ['SWITCHBOARD_DATA_DIR'] = {folder!r}{LOADS_AT_START}"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip() != "False"
    print("MISS the place data loads at start" if loaded else "ok   the place data is not loaded at start")


def speed(assistant: Assistant) -> None:
    # A fresh text each time, since the encoder remembers what it has embedded.
    messages = [message + " " * run for run in range(RUNS) for message in TYPICAL]
    ours, embedding = medians(messages, lambda message: reply(Request(message, NOW)), assistant.encoder.embed)
    report("reading and answering a typical request, beside one embedding", ours, embedding, "ms", at_most=0.05)


def growth(tool: Tool, words: str, lengths: tuple[int, int]) -> None:
    """Within the longest message that the tool reads: beyond it, a message is turned down unread."""
    short, long = (Request((words * length)[:length], NOW) for length in lengths)
    with asyncio.Runner() as runner:
        taken = medians(range(RUNS), *(lambda _, r=r: runner.run(tool.answer(r)) for r in (short, long)))
    per_character = (1000 * time / length for time, length in zip(taken[::-1], lengths[::-1], strict=True))
    report(f"{tool.name}, cost per character at {lengths[1]} and {lengths[0]}", *per_character, "µs", at_most=1.5)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        start_up(folder)
        with Assistant(Settings(data_dir=Path(folder), model="none")) as assistant:
            memory(assistant)
            speed(assistant)
            growth(assistant.tools["time"], "time in New York and 3 days after 5 May, ", (75, 300))
            growth(assistant.tools["weather"], "was it raining in New York on 5 May, ", (250, 1000))
            growth(assistant.tools["meeting"], "meeting with Ann on 5 May at 3pm in Oslo, ", (250, 1000))


if __name__ == "__main__":
    main()
