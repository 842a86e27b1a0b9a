"""What routing costs beside one embedding, and a calculator turn beside an empty graph."""

import asyncio
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import psutil
from sentence_transformers import SentenceTransformer

from agent import Assistant, Router, Settings
from agent.labelled import read_labelled
from agent.records import Correction
from benchmarks.baselines.empty_graph import empty_graph
from benchmarks.measure import medians, report
from knowledge.models.encoder import STAND_IN

LABELLED = Path(__file__).parents[1] / "tests" / "data" / "routing.jsonl"
PAGE = "The committee met again on the 3rd to discuss the harbour, and nothing of note was decided. "
CORRECTIONS = 1000


def classifier_memory(assistant: Assistant) -> None:
    import gradio  # noqa: F401  (a part of the app's memory)

    assistant.knowledge.search("warm up")
    before = psutil.Process().memory_info().rss
    assistant.route("tell me about warming up")
    after = psutil.Process().memory_info().rss
    report("the classifier's memory, beside the app's", (after - before) / 1e6, after / 1e6, "MB", at_most=0.1)


def beside_an_embedding(assistant: Assistant, requests: list[str], questions: list[str]) -> None:
    """The targets are set beside the MiniLM that embedding routers commonly use. Our own encoder is half as deep."""
    common, own = (
        SentenceTransformer(name, device="cpu", model_kwargs={"dtype": "float32"})
        for name in (STAND_IN, assistant.encoder.name)
    )
    for name, texts, target in (("tool requests", requests, 10), ("open questions", questions, 1.5)):
        ours, embedding, own_embedding = medians(texts, assistant.route, common.encode, own.encode)
        report(f"one embedding, beside routing {name}", embedding, ours, "ms", at_least=target)
        print(f"     with our own encoder: {own_embedding / ours:.2f}x")


def fitting(assistant: Assistant) -> None:
    encoder = SentenceTransformer(assistant.encoder.name, device="cpu", model_kwargs={"dtype": "float32"})
    texts = list({" ".join(text.casefold().split()): text for text in assistant.tools["llm"].examples[::4]}.values())
    for count, size in ((150, 10), (5, 300)):
        routes = {str(number): texts[number * size : (number + 1) * size] for number in range(count)}
        ours, embedding = medians([routes], Router, lambda _: encoder.encode(texts[:1500]))
        report(f"fitting {count} routes, beside embedding their examples", ours, embedding, "ms", at_most=2)


def long_messages(assistant: Assistant, questions: list[str]) -> None:
    long, short = medians(
        questions[:50],
        lambda question: assistant.route((PAGE * 250 + question)[-20_000:]),
        lambda question: assistant.route(f"{question}?!"),
    )
    report("20,000 characters, beside an open question", long, short, "ms", at_most=10)


def many_corrections(assistant: Assistant, questions: list[str]) -> None:
    for number, text in enumerate(assistant.tools["llm"].examples[:CORRECTIONS]):
        correction = Correction(id=str(number), text=text, tool="rag", was="llm", created=datetime.now(UTC))
        assistant.store.add_correction("teacher", correction)
    assistant.route("warm up the corrections", user="teacher")
    # The wordings differ a little, or the second call would find the first one's embedding.
    taught, untaught = medians(
        questions, lambda text: assistant.route(f"{text}.", user="teacher"), lambda text: assistant.route(f"{text}!")
    )
    report(f"an open question with {CORRECTIONS:,} corrections, beside none", taught, untaught, "ms", at_most=1.2)


def calculator_turn(assistant: Assistant) -> None:
    graph = empty_graph()
    with asyncio.Runner() as runner:
        turn, bare = medians(
            (f"what is {number}*23" for number in range(500)),
            lambda message: assistant.ask(message, conversation="sums"),
            lambda message: runner.run(graph.ainvoke({"message": message})),
        )
    report("a calculator turn, beside an empty graph", turn, bare, "ms", at_most=5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Assistant(Settings(data_dir=folder, model="none")) as assistant:
        rows = read_labelled(LABELLED, assistant.tools)
        questions = [row.text for row in rows if row.tool == "llm"][:200]
        classifier_memory(assistant)
        beside_an_embedding(assistant, [row.text for row in rows if row.tool not in ("llm", "rag")], questions)
        fitting(assistant)
        long_messages(assistant, questions)
        many_corrections(assistant, questions)
        calculator_turn(assistant)
