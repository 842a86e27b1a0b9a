"""Indexing and quoted answers beside the bare encoder.

python -m benchmarks.documents [--passages 20000]
"""

import argparse
import multiprocessing
import random
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import psutil
from sentence_transformers import SentenceTransformer
from wordfreq import get_frequency_dict

from agent import Assistant, Settings
from benchmarks.measure import medians, report
from knowledge import Knowledge
from knowledge.calibration.material import written_libraries
from knowledge.ingest.splitting import split
from knowledge.models.encoder import DEFAULT, Encoder, Vectors, unit
from knowledge.reading import read

FILE_PASSAGES = 100
REAL_FILES = 3
SMALL_FILES = 15
QUESTIONS = 25


class Prose:
    """Endless text whose words are as frequent as in English, a paragraph to a passage."""

    def __init__(self, folder: Path) -> None:
        frequencies = {word: share for word, share in get_frequency_dict("en", "small").items() if word.isalpha()}
        self._words, self._running = list(frequencies), np.cumsum(list(frequencies.values())).tolist()
        self._chance, self._folder = random.Random(0), folder

    def sentence(self, least: int = 16, most: int = 30) -> str:
        count = self._chance.randint(least, most)
        return " ".join(self._chance.choices(self._words, cum_weights=self._running, k=count)).capitalize() + "."

    def paragraph(self) -> str:
        return " ".join(self.sentence() for _ in range(5))

    def file(self, passages: int) -> Path:
        path = self._folder / f"{self._chance.getrandbits(48):x}.txt"
        path.write_text("\n\n".join(self.paragraph() for _ in range(passages)))
        return path


class Random(Encoder):
    """Gives documents random vectors. The real ones would take an hour, and hide how all the rest grows."""

    def embed_all(self, texts: Sequence[str], progress: Callable[[float], None] | None = None) -> Vectors:
        return unit(np.random.default_rng().standard_normal((len(texts), len(self.embed(""))), np.float32))


@contextmanager
def library_in(folder: Path, encoder: Encoder) -> Iterator[Knowledge]:
    with closing(Knowledge(folder / "documents", encoder, documents_dir=folder / "none")) as library:
        library.documents()
        yield library


def indexing(folder: Path, prose: Prose, bare: SentenceTransformer) -> None:
    paths = [prose.file(FILE_PASSAGES) for _ in range(REAL_FILES)]
    pieces = {path: split(read(path.read_bytes(), path.name).sections) for path in paths}
    with library_in(folder / "real", Encoder()) as library:
        library.add(prose.file(1))
        ours, baseline = medians(paths, library.add, lambda path: bare.encode([piece.text for piece in pieces[path]]))
    report("indexing, to the encoder on the same passages", ours, baseline, "ms", at_most=1.3)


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
    [encoding] = medians([[prose.paragraph() for _ in range(20)] for _ in range(3)], Encoder().embed_all)
    ours, baseline = large_time / passages + encoding / 20, small_time / few + encoding / 20
    report(f"indexing time a passage, {sizes}", ours, baseline, "ms", at_most=1.1)
    print(f"     without the encoder: {large_time / passages:.2f} / {small_time / few:.2f} ms")
    report(f"memory a passage, {sizes}", large_memory / passages, small_memory / few, "KB", at_most=1.1)
    with library_in(folder / "small", Encoder()) as small, library_in(folder / "large", Encoder()) as large:
        ours, baseline = medians([prose.file(3) for _ in range(SMALL_FILES)], large.add, small.add)
        report(f"adding a small file, {sizes}", ours, baseline, "ms", at_most=1.25)
    for size, count in (("small", few), ("large", passages)):
        answering(folder / size, bare, count)


def answering(folder: Path, bare: SentenceTransformer, passages: int) -> None:
    """Whole turns, with a real library in each language among the filler."""
    written = list(written_libraries())
    with Assistant(Settings(data_dir=folder, model="none")) as assistant:
        for language in ("English", "Chinese"):
            library = next(library for library in written if library.is_chinese == (language == "Chinese"))
            for name, text in library.files.items():
                (folder / name).write_text(text, encoding="utf-8")
                assistant.knowledge.add(folder / name)
            questions = [asked.say[0] for asked in library.questions if asked.answers and len(asked.say) == 1]
            quoted = [q for q in questions[:QUESTIONS] if assistant.ask(q).results[0].sources]
            # The wording differs a little, because the models remember recent texts.
            answer, embedding = medians(quoted, lambda question: assistant.ask(f"{question}?"), bare.encode)
            name = f"a quoted answer in {language} among {passages:,} passages, to one embedding"
            report(name, answer, embedding, "ms", at_most=15 if language == "English" else 25)
        embedding, routing = medians(assistant.tools["llm"].examples[::40], bare.encode, assistant.route)
        report(f"one embedding, to an open question among {passages:,}", embedding, routing, "ms", at_least=0.8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--passages", type=int, default=20_000, help="the larger index: a multiple of 1000")
    options = parser.parse_args()
    if options.passages <= 0 or options.passages % (10 * FILE_PASSAGES):
        parser.error("--passages must be a multiple of 1000")
    bare = SentenceTransformer(DEFAULT, device="cpu", model_kwargs={"dtype": "float32"})
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        prose = Prose(folder)
        indexing(folder, prose, bare)
        growth(folder, prose, bare, options.passages)


if __name__ == "__main__":
    main()
