"""The sentence encoder that the router and the documents share."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from knowledge.common.queue import Queue
from knowledge.common.status import Status
from knowledge.models.loading import Loader, batches, padded, readable

if TYPE_CHECKING:
    from tokenizers import Encoding, Tokenizer

DEFAULT = "ibm-granite/granite-embedding-107m-multilingual"
STAND_IN = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
"""Used where the default cannot be loaded. Whoever ran 0.1.0 has it on disk."""
SPREADS = {DEFAULT: 0.52}
"""How far an encoder's cosines spread below 1, beside the stand-in's."""
MAX_WAITING = 256
BATCH_TOKENS = 1024

Vectors = NDArray[np.float32]
Cosines = TypeVar("Cosines", float, NDArray[np.floating[Any]])


class _SentenceEncoder:
    """A loaded model, without the work that `SentenceTransformer.encode` repeats on each call."""

    def __init__(self, name: str, is_local: bool) -> None:
        from sentence_transformers import SentenceTransformer

        precision = {"dtype": "float32"}  # 16 bits are slow on most processors
        self.model = SentenceTransformer(name, device="cpu", local_files_only=is_local, model_kwargs=precision).eval()
        self.dimension = self.model.get_embedding_dimension() or 0
        self.max_tokens = self.model.max_seq_length or 512
        self.tokenizer: Tokenizer = self.model.tokenizer.backend_tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(self.max_tokens)
        self.padding = self.model.tokenizer.pad_token_id

    def tokens(self, text: str) -> "Encoding":
        return self.tokenizer.encode(readable(text, self.max_tokens))

    def vectors(self, batch: Sequence["Encoding"]) -> Vectors:
        import torch

        with torch.inference_mode():
            ids, mask = padded([row.ids for row in batch], self.padding), padded([row.attention_mask for row in batch])
            return unit(self.model.forward({"input_ids": ids, "attention_mask": mask})["sentence_embedding"].numpy())


@cache
def _loader(names: tuple[str, ...]) -> Loader[_SentenceEncoder]:
    return Loader("encoder", names, _SentenceEncoder)


class Encoder:
    """Turns text into vectors of unit length. It loads on first use, and raises `Unavailable` if it cannot."""

    def __init__(self, *names: str) -> None:
        """The first of `names` that can be loaded is used."""
        self._loader = _loader(names or (DEFAULT, STAND_IN))
        self._questions = Queue("messages", MAX_WAITING)
        self._recent = lru_cache(maxsize=2 * MAX_WAITING)(self._embed)

    @property
    def name(self) -> str:
        """Of the model in use, which this loads."""
        self.load()
        return self._loader.status.name

    @property
    def status(self) -> Status:
        return self._loader.status

    def load(self) -> None:
        self._loader.network()

    @property
    def spread(self) -> float:
        return SPREADS.get(self.name, 1)

    def similarity(self, cosines: Cosines) -> Cosines:
        """Cosines on one scale for all encoders: 1 for the same text, and near 0 for unrelated ones."""
        return 1 - (1 - cosines) / self.spread

    def embed(self, text: str) -> Vectors:
        """One text's vector, which is read-only: the next caller with the same text gets it too."""
        return self._recent(text)

    def embed_all(self, texts: Sequence[str], progress: Callable[[float], None] | None = None) -> Vectors:
        """A row for each text. This runs beside `embed`, so that a question never waits for it."""
        network = self._loader.network()
        tokens = [network.tokens(text) for text in texts]
        vectors = np.empty((len(texts), network.dimension), np.float32)
        done, total = 0, sum(map(len, tokens))
        for rows in batches(tokens, BATCH_TOKENS):
            vectors[rows] = network.vectors([tokens[row] for row in rows])
            done += sum(len(tokens[row]) for row in rows)
            if progress:
                progress(done / total)
        return vectors

    def _embed(self, text: str) -> Vectors:
        network = self._loader.network()
        with self._questions.acquire():
            vector: Vectors = network.vectors([network.tokens(text)])[0]
        vector.flags.writeable = False
        return vector


def unit(vectors: Vectors) -> Vectors:
    """The vector, or each row, at length 1."""
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled
