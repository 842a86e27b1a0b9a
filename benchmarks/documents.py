"""Indexing and search beside the bare encoder; or, given labelled questions, our search beside plain Chroma's.

python -m benchmarks.documents [--passages 20000]
python -m benchmarks.documents --labelled FILE
"""

import argparse
import asyncio
import json
import multiprocessing
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import chromadb
import numpy as np
import psutil
from chromadb.config import Settings
from sentence_transformers import SentenceTransformer
from wordfreq import get_frequency_dict

from agent.models.absent import Absent
from agent.tools import rag
from agent.tools.base import Request
from benchmarks.measure import medians, report
from knowledge import Knowledge
from knowledge.encoder import DEFAULT, Encoder, Vectors, unit
from knowledge.reading import read
from knowledge.splitting import split

FILE_PASSAGES = 100
REAL_FILES = 3
QUESTIONS = 100
SMALL_FILES = 15


class Prose:
    """Endless text whose words are as frequent as in English, a paragraph to a passage."""

    def __init__(self, folder: Path) -> None:
        frequencies = {word: share for word, share in get_frequency_dict("en", "small").items() if word.isalpha()}
        self._words, self._running = list(frequencies), np.cumsum(list(frequencies.values())).tolist()
        self._chance, self._folder = random.Random(0), folder

    def sentence(self, least: int = 16, most: int = 30) -> str:
        count = self._chance.randint(least, most)
        return " ".join(self._chance.choices(self._words, cum_weights=self._running, k=count)).capitalize() + "."

    def file(self, passages: int) -> Path:
        path = self._folder / f"{self._chance.getrandbits(48):x}.txt"
        path.write_text("\n\n".join(" ".join(self.sentence() for _ in range(5)) for _ in range(passages)))
        return path


class Random(Encoder):
    """Gives documents random vectors. The real ones would take an hour, and hide how all the rest grows."""

    def embed_all(self, texts: Sequence[str], progress: Callable[[float], None] | None = None) -> Vectors:
        return unit(np.random.default_rng().standard_normal((len(texts), len(self.embed(""))), np.float32))


@contextmanager
def library_in(folder: Path, encoder: Encoder) -> Iterator[Knowledge]:
    with closing(Knowledge(folder / "data", encoder, documents_dir=folder / "none")) as library:
        library.documents()
        yield library


def indexing(folder: Path, prose: Prose, bare: SentenceTransformer) -> None:
    paths = [prose.file(FILE_PASSAGES) for _ in range(REAL_FILES)]
    pieces = {path: split(read(path, path.name)) for path in paths}
    with library_in(folder / "real", Encoder()) as library:
        library.add(prose.file(1))
        ours, sentences, passages = medians(
            paths,
            library.add,
            lambda path: bare.encode([part for piece in pieces[path] for part in piece.parts]),
            lambda path: bare.encode([piece.text for piece in pieces[path]]),
        )
    report("indexing, to the encoder on the same texts", ours, sentences, "ms", at_most=1.3)
    report("indexing, to the encoder on the passages", ours, passages, "ms", at_most=3)


def filled(folder: Path, prose: Prose, passages: int) -> tuple[float, float]:
    """The milliseconds and kilobytes that indexing takes, but for the encoder's, in a process of its own."""
    paths = [prose.file(FILE_PASSAGES) for _ in range(passages // FILE_PASSAGES)]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(fill, folder, prose.file(1), paths).result()


def fill(folder: Path, first: Path, paths: Sequence[Path]) -> tuple[float, float]:
    with library_in(folder, Random()) as library:
        library.add(first)
        memory, start = psutil.Process().memory_info().rss, time.perf_counter()
        for path in paths:
            library.add(path)
        return (time.perf_counter() - start) * 1000, (psutil.Process().memory_info().rss - memory) / 1024


def growth(folder: Path, prose: Prose, bare: SentenceTransformer, passages: int) -> None:
    few, sizes = passages // 10, f"{passages:,} passages to {passages // 10:,}"
    small_time, small_memory = filled(folder / "small", prose, few)
    large_time, large_memory = filled(folder / "large", prose, passages)
    # The encoder's time is the same for each passage, and is most of the whole.
    [encoding] = medians([[prose.sentence() for _ in range(5 * 20)] for _ in range(3)], Encoder().embed_all)
    ours, baseline = large_time / passages + encoding / 20, small_time / few + encoding / 20
    report(f"indexing time a passage, {sizes}", ours, baseline, "ms", at_most=1.1)
    print(f"     without the encoder: {large_time / passages:.2f} / {small_time / few:.2f} ms")
    report(f"memory a passage, {sizes}", large_memory / passages, small_memory / few, "KB", at_most=1.1)
    with library_in(folder / "small", Encoder()) as small, library_in(folder / "large", Encoder()) as large:
        ours, baseline = medians([prose.file(3) for _ in range(SMALL_FILES)], large.add, small.add)
        report(f"adding a small file, {sizes}", ours, baseline, "ms", at_most=1.25)
        searching(large, prose, bare, passages)


def searching(library: Knowledge, prose: Prose, bare: SentenceTransformer, passages: int) -> None:
    # Each call gets a question of its own, since the encoder remembers recent ones.
    questions = [(prose.sentence(10, 10), prose.sentence(10, 10)) for _ in range(QUESTIONS)]
    with asyncio.Runner() as runner:
        search, answer, embedding = medians(
            questions,
            lambda pair: library.search(pair[0]),
            lambda pair: runner.run(rag.answer(library, Absent(), Request(pair[1], forced=True))),
            lambda pair: bare.encode(pair[0]),
        )
    report(f"search in {passages:,} passages, to one embedding", search, embedding, "ms", at_most=2)
    report("search and quote, to one embedding", answer, embedding, "ms", at_most=5)


def accuracy(name: str, articles: list[dict[str, Any]], folder: Path, bare: SentenceTransformer) -> None:
    """Plain Chroma gets the same passages and encoder, with one vector for each passage."""
    asked = [(article["name"], question) for article in articles for question in article["questions"]]
    questions = [question["text"] for _, question in asked]
    passages: list[tuple[str, str]] = []
    with library_in(folder, Encoder()) as library:
        for article in articles:
            path = folder / Path(article["name"]).name
            path.write_text(article["text"], encoding="utf-8")
            library.add(path)
            passages += [(path.name, piece.text) for piece in split(read(path, path.name))]
        ours = [[(passage.source, passage.text) for passage in library.search(question)] for question in questions]
    client = chromadb.PersistentClient(folder / "plain", Settings(anonymized_telemetry=False))
    plain = client.create_collection("plain", embedding_function=None, configuration={"hnsw": {"space": "cosine"}})
    for row, vector in enumerate(bare.encode([text for _, text in passages])):
        plain.add(str(row), vector)
    theirs = [[passages[int(row)] for row in rows] for rows in plain.query(bare.encode(questions), n_results=4)["ids"]]
    for method, results in (("Switchboard", ours), ("plain Chroma", theirs)):
        hits = [
            [source == wanted and question["answer"] in text for source, text in found]
            for (wanted, question), found in zip(asked, results, strict=True)
        ]
        first, in_four = (np.mean([any(row[:k]) for row in hits]) for k in (1, 4))
        print(f"{name}, {len(asked)} questions, {method}: right passage first {first:.1%}, in four {in_four:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--passages", type=int, default=20_000, help="the larger index: a multiple of 1000")
    parser.add_argument("--labelled", type=Path, help="JSON Lines of set, name, text and questions (text, answer)")
    options = parser.parse_args()
    if options.passages <= 0 or options.passages % (10 * FILE_PASSAGES):
        parser.error("--passages must be a multiple of 1000")
    bare = SentenceTransformer(DEFAULT, device="cpu")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        if options.labelled:
            sets = defaultdict(list)
            for article in map(json.loads, options.labelled.read_text(encoding="utf-8").splitlines()):
                sets[article.get("set", options.labelled.stem)].append(article)
            for number, (name, articles) in enumerate(sets.items()):
                accuracy(name, articles, folder / str(number), bare)
        else:
            prose = Prose(folder)
            indexing(folder, prose, bare)
            growth(folder, prose, bare, options.passages)


if __name__ == "__main__":
    main()
