"""How often the quote answers, beside plain Chroma search, and what each economy of the reranker costs.

python -m benchmarks.quotes QUESTIONS LIBRARIES [--economies]

QUESTIONS is JSON Lines with `set` (a folder in LIBRARIES), `say` (the messages of a conversation), `answers` (of which
the last message's quote must hold one), and where there are none, `kind` ("unanswerable" or "general").
"""

import argparse
import json
import math
import statistics
import tempfile
import time
import uuid
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import chromadb
from chromadb.config import Settings as ChromaSettings

from agent import Assistant, Settings
from knowledge.calibration.material import LabelledQuestion
from knowledge.ingest.splitting import split
from knowledge.models.encoder import Encoder
from knowledge.models.reranker import MODELS, Reranker
from knowledge.reading import read
from knowledge.search.pipeline import Effort
from knowledge.search.retriever import Retriever
from knowledge.search.terms import is_chinese

MORE = Effort(candidates=12, characters=4500)

Quoter = Callable[[LabelledQuestion], tuple[str, list[str]]]
"""Gives the quote, and the passages that come with it or in its place."""


def retrievers(encoder: Encoder) -> dict[str, Retriever]:
    def retriever(effort: Effort | None = None, *, dtype: str | None = None) -> Retriever:
        return Retriever(encoder, *(Reranker(kind, dtype=dtype) for kind in MODELS), effort=effort)

    return {
        "Switchboard": retriever(),
        "at 32 bits": retriever(dtype="float32"),
        "12 candidates": retriever(MORE),
        "12, with no early stop": retriever(replace(MORE, sure=math.inf)),
        "6 candidates": retriever(replace(MORE, candidates=6)),
        "no reranker": Retriever(encoder, None, None),
    }


def our_quote(assistant: Assistant, retriever: Retriever, asked: LabelledQuestion) -> tuple[str, list[str]]:
    assistant.knowledge.retriever, conversation = retriever, uuid.uuid4().hex
    *_, turn = (assistant.ask(message, conversation=conversation) for message in asked.say)
    quote = "\n".join(result.value for result in turn.results if result.tool == "rag" and result.value)
    return quote, [source.text for result in turn.results for source in result.sources]


def plain_chroma(paths: list[Path], encoder: Encoder) -> Quoter:
    """It gets the same passages and encoder, and a follow-up's earlier messages. It quotes the nearest passage."""
    texts = [chunk.text for path in paths for chunk in split(read(path.read_bytes(), path.name).sections)]
    client = chromadb.EphemeralClient(ChromaSettings(anonymized_telemetry=False))
    passages = client.create_collection(uuid.uuid4().hex, embedding_function=None)
    for number, vector in enumerate(encoder.embed_all(texts)):
        passages.add(str(number), vector)

    def nearest(asked: LabelledQuestion) -> tuple[str, list[str]]:
        found = [texts[int(id)] for id in passages.query(encoder.embed(" ".join(asked.say)), n_results=3)["ids"][0]]
        return found[0], found

    return nearest


def tally(quote_for: Quoter, questions: list[LabelledQuestion], figures: dict[str, list[float]]) -> None:
    for asked in questions:
        began = time.perf_counter()
        quote, shown = quote_for(asked)
        quote = quote[: 420 if is_chinese(asked.say[0]) else 1100]
        if asked.answers:
            figures["right"].append(100 * asked.is_in(quote))
            figures["quoted or shown"].append(100 * any(map(asked.is_in, [quote, *shown[:3]])))
            figures["wrong"].append(100 * (bool(quote) and not asked.is_in(quote)))
            figures["ms"].append(1000 * (time.perf_counter() - began) / len(asked.say))
        else:
            figures[f"no quote for {asked.kind}"].append(100 * (not quote))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("questions", type=Path)
    parser.add_argument("libraries", type=Path)
    parser.add_argument("--economies", action="store_true", help="also with more and less effort")
    options = parser.parse_args()
    sets: dict[str, list[LabelledQuestion]] = defaultdict(list)
    for row in map(json.loads, options.questions.read_text(encoding="utf-8").splitlines()):
        sets[row["set"]].append(LabelledQuestion(row["say"], row.get("kind", "answerable"), row["answers"]))
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for name, questions in sets.items():
        paths = sorted((options.libraries / name).iterdir())
        with tempfile.TemporaryDirectory() as folder, Assistant(Settings(data_dir=folder, model="none")) as assistant:
            for path in paths:
                assistant.knowledge.add(path)
            tally(plain_chroma(paths, assistant.encoder), questions, figures["plain Chroma"])
            for method, retriever in list(retrievers(assistant.encoder).items())[: None if options.economies else 1]:
                our_quote(
                    assistant, retriever, LabelledQuestion([f"{questions[0].say[0]}!"], "answerable")
                )  # loads the models
                tally(partial(our_quote, assistant, retriever), questions, figures[method])
    for method, means in figures.items():
        print(f"{method}:", ", ".join(f"{name} {statistics.fmean(values):.1f}" for name, values in means.items()))


if __name__ == "__main__":
    main()
