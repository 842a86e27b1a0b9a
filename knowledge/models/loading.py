"""What the encoder and the reranker have in common: loading once, and reading tokens in batches."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence, Sized
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from knowledge.common.errors import Unavailable
from knowledge.common.phrases import refusal
from knowledge.common.status import Status

if TYPE_CHECKING:
    from torch import Tensor

TOKEN_CHARACTERS = 16
"""No token is longer, so text past this many characters for each token of a model's limit is never read."""
PADDING = 0.15
"""The share of a batch's width by which its shortest row may fall short."""

ONE_AT_A_TIME = threading.Lock()
"""Held while any model loads: transformers imports lazily and patches torch meanwhile, and neither is thread-safe."""

Network = TypeVar("Network")


class Loader(Generic[Network]):
    """Loads the first of some models that can be had, once, however many threads ask for it."""

    def __init__(
        self, role: str, names: Sequence[str], load: Callable[[str, bool], Network], retry_seconds: float = 30
    ) -> None:
        """`load` takes a model's name or folder, and whether to look on this machine alone."""
        self.status = Status(names[0], "idle")
        self._role, self._names, self._load = role, names, load
        self._network: Network | None = None
        self._lock = threading.Lock()
        self._retry_seconds, self._retry_at = retry_seconds, 0.0

    def network(self) -> Network:
        with self._lock:
            if self._network is None and time.monotonic() >= self._retry_at:
                self._load_first()
            if self._network is None:
                raise Unavailable(self.status.detail)
            return self._network

    def _load_first(self) -> None:
        trouble = ""
        for name in self._names:
            self.status = Status(name, "loading")
            try:
                self._network = self._from_disk_or_hub(name)
            except Exception as error:  # the hub, the file system and torch each have their own
                cause = str(error).partition("\n")[0][:200] or type(error).__name__
                trouble = trouble or refusal("unloaded", role=self._role, name=name, cause=cause)
            else:
                self.status = Status(name, "ready", trouble and refusal("stands_in", trouble=trouble, name=name))
                return
        self.status = Status(self._names[0], "failed", trouble)
        self._retry_at = time.monotonic() + self._retry_seconds

    def _from_disk_or_hub(self, name: str) -> Network:
        from huggingface_hub import model_info, try_to_load_from_cache

        with ONE_AT_A_TIME:
            # Given a name, the Hub's client calls home for its telemetry, even when told to use local files alone.
            with suppress(Exception):  # The name is a folder's, or the download was cut short.
                if isinstance(config := try_to_load_from_cache(name, "config.json"), str):
                    return self._load(str(Path(config).parent), True)
            try:
                return self._load(name, True)
            except (OSError, ValueError):
                model_info(name, timeout=10)  # With no network this fails at once, where a download tries for minutes.
                return self._load(name, False)


def readable(text: str, tokens: int) -> str:
    """The tokenizers refuse half of a surrogate pair, which a browser can send."""
    return text.strip()[: tokens * TOKEN_CHARACTERS].encode(errors="replace").decode()


def batches(rows: Sequence[Sized], tokens: int) -> Iterator[list[int]]:
    """Row numbers in groups of like length and at most so many tokens, so that little is spent on padding."""
    batch: list[int] = []
    for number in sorted(range(len(rows)), key=lambda number: -len(rows[number])):
        width = len(rows[batch[0]]) if batch else 0
        if batch and (width * (len(batch) + 1) > tokens or width - len(rows[number]) > max(PADDING * width, 8)):
            yield batch
            batch = []
        batch.append(number)
    if batch:
        yield batch


def padded(rows: Sequence[Sequence[int]], padding: int = 0) -> "Tensor":
    import torch

    width = max(map(len, rows))
    return torch.tensor([[*row, *[padding] * (width - len(row))] for row in rows])
