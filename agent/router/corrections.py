"""What a user has taught the router: a corrected message, and its close paraphrases, go to the corrected tool."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Protocol

import numpy as np

from agent.errors import StoreError
from agent.records import Correction
from agent.text import simplified
from knowledge.encoder import Encoder, Vectors

CLOSE = 0.82
"""The least likeness of two messages that ask the same thing."""
USERS_IN_MEMORY = 256
VECTORS_IN_MEMORY = 20_000


def _gist(text: str) -> str:
    """A message without what does not change it: case, width, spaces and closing punctuation."""
    return "".join(simplified(unicodedata.normalize("NFKC", text)).casefold().split()).rstrip("?!.。")


def _numbers(text: str) -> list[str]:
    return re.findall(r"\d+", unicodedata.normalize("NFKC", text))


class Corrections:
    """One user's corrections, as they stood at one moment."""

    def __init__(
        self, corrections: Sequence[Correction], embed: Callable[[str], Vectors], likeness: Callable[[float], float]
    ) -> None:
        self._by_gist = {_gist(correction.text): correction for correction in corrections}
        self._latest = list(self._by_gist.values())
        self._embed, self._likeness = embed, likeness
        self.overruled = {correction.was for correction in corrections}
        """The tools that messages were taken from."""

    def same(self, message: str) -> Correction | None:
        return self._by_gist.get(_gist(message)) if self._by_gist else None

    def close(self, message: str, vector: Vectors) -> tuple[Correction, float] | None:
        """The nearest correction and its cosine, if it is close. Other numbers make another request."""
        cosines = self._vectors @ vector
        nearest = int(cosines.argmax())
        correction, cosine = self._latest[nearest], min(1.0, self._likeness(float(cosines[nearest])))
        return (correction, cosine) if cosine >= CLOSE and _numbers(message) == _numbers(correction.text) else None

    @cached_property
    def _vectors(self) -> Vectors:
        return np.stack([self._embed(correction.text) for correction in self._latest])


class CorrectionStore(Protocol):
    @property
    def is_at_hand(self) -> bool: ...
    def corrections(self, user: str) -> list[Correction]: ...
    def corrections_stamp(self, user: str) -> str | None: ...


class CorrectionCache:
    """The store holds the text alone, so corrections outlive a change of encoder."""

    def __init__(self, store: CorrectionStore, encoder: Encoder, tools: Sequence[str]) -> None:
        self.store, self.encoder, self._tools = store, encoder, tools
        self._recent = lru_cache(USERS_IN_MEMORY)(self._read)
        self._embed = lru_cache(VECTORS_IN_MEMORY)(encoder.embed)

    def of(self, user: str) -> Corrections:
        try:
            stamp = self.store.corrections_stamp(user)
            return self._recent(user, stamp) if stamp else Corrections((), self._embed, self.encoder.likeness)
        except StoreError:
            return Corrections((), self._embed, self.encoder.likeness)

    def _read(self, user: str, stamp: str) -> Corrections:
        return Corrections(
            [c for c in self.store.corrections(user) if c.tool in self._tools], self._embed, self.encoder.likeness
        )
