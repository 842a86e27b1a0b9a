"""How soon the page is served, and how much memory the loaded app holds."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.measure import medians, report
from knowledge.models.encoder import DEFAULT
from knowledge.models.reranker import MODELS
from tests.support.app import App

BARE = Path(__file__).parent / "baselines" / "bare_gradio.py"
STARTS = 3
DEPENDENCIES = "gradio, langgraph.graph, chromadb, sentence_transformers"
EVERY_TOOL = (
    "3 feet in metres",
    "time in Quito",
    "days until Easter",
    "How many days of annual leave do I get?",
    "年假有多少天",
)


def seconds_to_serve(app: App) -> float:
    began = time.perf_counter()
    app.start()
    seconds = time.perf_counter() - began
    app.kill()
    return seconds


def seconds_to_answer(folder: str) -> float:
    """From the start of a process to its first answer from the documents."""
    began = time.perf_counter()
    with App(folder, SWITCHBOARD_CACHE_DIR=f"{folder}/cache") as app:
        assert app.ask("How many days of annual leave do I get?")["results"][0]["sources"]
        seconds = time.perf_counter() - began
        app.kill()
    return seconds


def import_dependencies() -> None:
    subprocess.run([sys.executable, "-c", f"import os, {DEPENDENCIES}; os._exit(0)"], check=True)


def megabytes(app: App) -> float:
    return psutil.Process(app.process.pid).memory_info().rss / 1e6


def main(folder: str) -> None:
    first, later = seconds_to_answer(folder), seconds_to_answer(folder)
    report("the first answer of a first start, beside a later start's", first, later, "s", at_most=1.5)
    answering, importing = medians(range(STARTS), lambda _: seconds_to_answer(folder), lambda _: import_dependencies())
    report("the first answer from the documents, beside importing the dependencies", answering, importing, "ms")
    pairs = [
        (seconds_to_serve(App(folder, SWITCHBOARD_MODEL="")), seconds_to_serve(App(folder, script=BARE)))
        for _ in range(STARTS)
    ]
    report("page served, beside a bare Gradio app", *map(statistics.median, zip(*pairs, strict=True)), "s", at_most=2)

    models = " ".join([DEFAULT, *MODELS.values()])
    with App(folder) as app, App(folder, script=BARE, LOAD_PARTS=models) as parts:
        app.wait_until_loaded()
        for message in EVERY_TOOL:
            app.ask(message)
        report("memory, beside Gradio, Chroma and the models", megabytes(app), megabytes(parts), "MB", at_most=1.4)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
