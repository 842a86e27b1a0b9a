"""How slow work tells the rest of the app where it stands."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Status:
    """Where the loading of a model, or the indexing of documents, has come to."""

    name: str
    state: Literal["off", "idle", "loading", "ready", "failed"]
    detail: str = ""
    progress: float | None = None


class Busy(RuntimeError):
    """A queue is full or a rate limit is reached; the same request may succeed shortly."""
