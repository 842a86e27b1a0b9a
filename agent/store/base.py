"""What a store does. Every id is scoped to its user, so nobody can name what is somebody else's."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from datetime import datetime
from uuid import uuid4

from agent.errors import StoreError
from agent.records import Conversation, Correction, Turn
from agent.text import say

FORMAT = 3
"""1 had no routes, and 2 no interrupted turns."""
VERSIONS = 20
"""Of a user's routes, so many are kept to go back to. SQLite keeps them until it is next opened."""
TITLE_LENGTH = 80
BATCH = 200


def check_format(found: int, where: str) -> None:
    if found > FORMAT:
        raise StoreError(say.both("history_newer", where=where, found=found, format=FORMAT))


class Store(ABC):
    """For any thread, but no event loop. A write that has returned survives the death of the process."""

    def __init__(self) -> None:
        self._draft = f'{{"draft":"{uuid4().hex}",'
        """How the records of this store's own drafts begin."""

    def _record(self, turn: Turn, *, is_draft: bool) -> str:
        record = turn.model_dump_json()
        return self._draft + record.removeprefix("{") if is_draft else record

    @abstractmethod
    def save(
        self, user: str, turn: Turn, paused: str | None = None, later: Sequence[str] = (), *, is_draft: bool = False
    ) -> None:
        """Keep a turn, in place of one with the same id, and with it what a waiting turn needs to go on.

        `later` has the ids of turns that were sent after it. Those that were saved first move behind it.
        A draft is what remains of a running turn if this process dies. So every store reads it but this one.
        """

    @abstractmethod
    def turn(self, user: str, id: str) -> Turn | None: ...

    @abstractmethod
    def turns(self, user: str, conversation: str | None = None, last: int | None = None) -> list[Turn]:
        """A conversation's turns, or all of a user's, oldest first."""

    @abstractmethod
    def each_turn(self, user: str) -> Iterator[Turn]:
        """All of a user's turns, oldest first, read a `BATCH` at a time so that few are in memory."""

    @abstractmethod
    def take_paused(self, user: str, id: str) -> str | None:
        """What a waiting turn needs to go on. Only the first caller gets it, whichever replica it is on."""

    @abstractmethod
    def conversations(self, user: str) -> list[Conversation]:
        """The latest first."""

    @abstractmethod
    def delete_conversation(self, user: str, id: str) -> bool:
        """Delete it with its turns and their corrections, and say whether it was there."""

    @abstractmethod
    def add_correction(self, user: str, correction: Correction) -> None:
        """Keep a correction, in place of one with the same id."""

    @abstractmethod
    def corrections(self, user: str) -> list[Correction]:
        """The oldest first."""

    @abstractmethod
    def undo_correction(self, user: str, id: str) -> bool:
        """Forget it, and say whether it was there."""

    @abstractmethod
    def corrections_stamp(self, user: str) -> str | None:
        """A value that changes whenever the user's corrections or routes do, and is cheap to read."""

    @abstractmethod
    def save_routes(self, user: str, record: str, now: datetime) -> None:
        """Keep a new version of all the user's routes."""

    @abstractmethod
    def routes(self, user: str) -> tuple[str, bool]:
        """The latest version, which is empty before the first, and whether there is one to go back to."""

    @abstractmethod
    def undo_routes(self, user: str) -> bool:
        """Go back one version, and say whether there was one."""

    @abstractmethod
    def count(self, key: str, seconds: int, now: datetime) -> int:
        """Count one more use of `key` in the current window of so many seconds, and give the total."""

    @abstractmethod
    def expire(self, before: datetime) -> None:
        """Delete all that belongs to visitors whose last turn is older than this."""

    @abstractmethod
    def close(self) -> None: ...
