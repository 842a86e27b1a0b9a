"""What a user has taught the router: a corrected message, and its close paraphrases, go to the corrected tool."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Protocol

import numpy as np

from agent.contract import Request
from agent.errors import StoreError
from agent.records import Correction
from agent.router.stages.paraphrases import changes_the_subject, plainly
from agent.router.toolset import Toolset
from agent.text import simplified
from knowledge.models.encoder import Encoder, Vectors

CLOSE = 0.82
"""The least similarity of two messages that ask the same thing."""
USERS_IN_MEMORY = 256
VECTORS_IN_MEMORY = 20_000


def wording(text: str) -> str:
    """A message without what does not change it: case, width, spaces and closing punctuation."""
    return "".join(simplified(unicodedata.normalize("NFKC", text)).casefold().split()).rstrip("?!.。")


def _numbers(text: str) -> list[str]:
    return re.findall(r"\d+", unicodedata.normalize("NFKC", text))


def context_of(request: Request, tools: Toolset) -> str:
    """What a follow-up would continue: the last turn's tool, and for an open question that very question."""
    if not request.history:
        return ""
    before = request.history[-1]
    tool = before.decision.calls[-1].tool if before.decision.calls else tools.fallback
    return f"{tool}:{sha256(wording(before.query).encode()).hexdigest()[:16]}" if tool in tools.open else tool


class Corrections:
    """One user's corrections, as they stood at one moment."""

    def __init__(self, corrections: Sequence[Correction], embed: Callable[[str], Vectors], encoder: Encoder) -> None:
        self._by_gist = {(wording(correction.text), correction.context): correction for correction in corrections}
        self._latest = list(self._by_gist.values())
        self._embed, self._encoder = embed, encoder
        self.overruled = {correction.was for correction in corrections}
        """The tools that messages were taken from."""

    def same(self, message: str, context: str) -> Correction | None:
        gist = wording(message) if self._by_gist else ""
        return self._by_gist.get((gist, context)) or self._by_gist.get((gist, None))

    def close(self, message: str, context: str) -> tuple[Correction, float] | None:
        """The nearest correction and its similarity, if it is close. Other numbers or subjects make another request."""
        message = plainly(message)
        holds = [correction.context in (None, context) for correction in self._latest]
        cosines = np.where(holds, self._vectors @ self._encoder.embed(message), -1)
        nearest = int(cosines.argmax())
        correction, similarity = self._latest[nearest], min(1.0, self._encoder.similarity(float(cosines[nearest])))
        if similarity < CLOSE or _numbers(message) != _numbers(correction.text):
            return None
        is_other = changes_the_subject(plainly(correction.text), message, self._encoder)
        return None if is_other else (correction, similarity)

    @cached_property
    def _vectors(self) -> Vectors:
        return np.stack([self._embed(plainly(correction.text)) for correction in self._latest])


class CorrectionStore(Protocol):
    def corrections(self, user: str) -> list[Correction]: ...
    def corrections_stamp(self, user: str) -> str | None: ...


class CorrectionCache:
    """The store holds the text alone, so corrections outlive a change of encoder."""

    def __init__(self, store: CorrectionStore, encoder: Encoder) -> None:
        self.store, self.encoder = store, encoder
        self._recent = lru_cache(USERS_IN_MEMORY)(self._read)
        self._embed = lru_cache(VECTORS_IN_MEMORY)(encoder.embed)

    def of(self, user: str, tools: Toolset) -> Corrections:
        try:
            stamp = self.store.corrections_stamp(user)
            return self._recent(user, stamp, tuple(tools)) if stamp else Corrections((), self._embed, self.encoder)
        except StoreError:
            return Corrections((), self._embed, self.encoder)

    def _read(self, user: str, stamp: str, tools: tuple[str, ...]) -> Corrections:
        return Corrections([c for c in self.store.corrections(user) if c.tool in tools], self._embed, self.encoder)
