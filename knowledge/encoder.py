"""The sentence encoder that the router and the documents share."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from knowledge.errors import Unavailable
from knowledge.queue import Queue
from knowledge.status import Status

DEFAULT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MAX_WAITING = 256
BATCH_TOKENS = 1024
RETRY_SECONDS = 30
# No token is longer, so text past this many characters for each token of the model's limit is never read.
TOKEN_CHARACTERS = 16

Vectors = NDArray[np.float32]

ONE_AT_A_TIME = threading.Lock()
"""Held while any model loads: transformers imports lazily and patches torch meanwhile, and neither is thread-safe."""


class _Network:
    """A loaded model, without the work that `SentenceTransformer.encode` repeats on each call."""

    def __init__(self, name: str) -> None:
        from huggingface_hub import model_info
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        try:
            self.model = SentenceTransformer(name, device="cpu", local_files_only=True).eval()
        except (OSError, ValueError):
            model_info(name, timeout=10)  # With no network this fails at once, where a download tries for minutes.
            self.model = SentenceTransformer(name, device="cpu").eval()
        self.dimension = self.model.get_embedding_dimension() or 0
        self.max_tokens = self.model.max_seq_length or 512
        self.tokenizer = self.model.tokenizer.backend_tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(self.max_tokens)
        self.padding = self.model.tokenizer.pad_token_id

    def tokens(self, text: str) -> list[int]:
        # The tokenizer refuses half of a surrogate pair, which a browser can send.
        readable = text.strip()[: self.max_tokens * TOKEN_CHARACTERS].encode(errors="replace").decode()
        return list(self.tokenizer.encode(readable).ids)

    def vectors(self, batch: Sequence[list[int]]) -> Vectors:
        import torch

        width = max(map(len, batch))
        with torch.inference_mode():
            ids = torch.tensor([row + [self.padding] * (width - len(row)) for row in batch])
            mask = torch.tensor([[1] * len(row) + [0] * (width - len(row)) for row in batch])
            pooled = self.model.forward({"input_ids": ids, "attention_mask": mask})["sentence_embedding"]
            return unit(pooled.float().numpy())


class _Loader:
    """Loads one model, however many threads and encoders ask for it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.status = Status(name, "idle")
        self._network: _Network | None = None
        self._lock = threading.Lock()
        self._retry_at = 0.0

    def network(self) -> _Network:
        with self._lock:
            if self._network is None and time.monotonic() >= self._retry_at:
                self._load()
            if self._network is None:
                raise Unavailable(self.status.detail)
            return self._network

    def _load(self) -> None:
        self.status = Status(self.name, "loading")
        try:
            with ONE_AT_A_TIME:
                self._network = _Network(self.name)
            self.status = Status(self.name, "ready")
        except Exception as error:  # the hub, the file system and torch each have their own
            cause = str(error).partition("\n")[0][:200] or type(error).__name__
            advice = "It is downloaded once, at the first start: check the network and the free disk space."
            self.status = Status(self.name, "failed", f"The encoder {self.name} cannot be loaded. {advice} ({cause})")
            self._retry_at = time.monotonic() + RETRY_SECONDS


@cache
def _loader(name: str) -> _Loader:
    return _Loader(name)


class Encoder:
    """Turns text into vectors of unit length. It loads on first use, and raises `Unavailable` if it cannot."""

    def __init__(self, name: str = DEFAULT) -> None:
        self.name = name
        self._loader = _loader(name)
        self._questions = Queue("messages", MAX_WAITING)
        self._recent = lru_cache(maxsize=2 * MAX_WAITING)(self._embed)

    @property
    def status(self) -> Status:
        return self._loader.status

    def load(self) -> None:
        self._loader.network()

    def embed(self, text: str) -> Vectors:
        """One text's vector, which is read-only: the next caller with the same text gets it too."""
        return self._recent(text)

    def embed_all(self, texts: Sequence[str], progress: Callable[[float], None] | None = None) -> Vectors:
        """A row for each text. This runs beside `embed`, so that a question never waits for it."""
        network = self._loader.network()
        tokens = [network.tokens(text) for text in texts]
        vectors = np.empty((len(texts), network.dimension), np.float32)
        done, total = 0, sum(map(len, tokens))
        for rows in _batches(tokens):
            vectors[rows] = network.vectors([tokens[row] for row in rows])
            done += sum(len(tokens[row]) for row in rows)
            if progress:
                progress(done / total)
        return vectors

    def _embed(self, text: str) -> Vectors:
        network = self._loader.network()
        with self._questions.turn():
            vector: Vectors = network.vectors([network.tokens(text)])[0]
        vector.flags.writeable = False
        return vector


def unit(vectors: Vectors) -> Vectors:
    """The vector, or each row, at length 1."""
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def _batches(tokens: Sequence[list[int]]) -> Iterator[list[int]]:
    """Row numbers in groups of like length, so that little is spent on padding."""
    rows = sorted(range(len(tokens)), key=lambda row: -len(tokens[row]))
    start = 0
    while start < len(rows):
        size = max(1, BATCH_TOKENS // len(tokens[rows[start]]))
        yield rows[start : start + size]
        start += size
