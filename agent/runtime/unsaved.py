"""Turns that have been sent and are not in the store yet: they are running, or wait for another program's lock."""

import json
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from agent.errors import StoreError, StoreLocked
from agent.records import Turn
from agent.runtime.run import Run
from agent.store import Store

RETRY_SECONDS = 0.5
MOST_LOCKED_OUT = 1000


@dataclass(eq=False)
class UnsavedTurn:
    user: str
    conversation: str | None
    id: str
    run: Run = field(init=False)
    turn: Turn | None = None
    """Once it has ended."""
    later: list[str] = field(default_factory=list)
    """The ids of the turns that were sent after it, in its conversation."""
    draft: Turn | None = None
    """What the store has of it, in case the process dies."""
    is_deleted: bool = False
    saving: threading.Lock = field(default_factory=threading.Lock)

    @property
    def so_far(self) -> Turn | None:
        progress = self.run.monitor.progress()
        return self.turn or (progress.turn if progress else None)


class UnsavedTurns:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._sent: list[UnsavedTurn] = []
        self._locked_out: list[UnsavedTurn] = []
        self._closing = threading.Event()
        self.lock = threading.RLock()
        """Held while a turn joins, until it has its `run`."""

    def add(self, sent: UnsavedTurn, *, is_new: bool) -> None:
        with self.lock:
            for earlier in self.of(sent.user, sent.conversation) if is_new else ():
                earlier.later.append(sent.id)
            self._sent.append(sent)

    def discard(self, sent: UnsavedTurn) -> None:
        with self.lock:
            if sent in self._sent and sent not in self._locked_out:
                self._sent.remove(sent)

    def all(self) -> list[UnsavedTurn]:
        with self.lock:
            return [sent for sent in self._sent if not sent.is_deleted]

    def of(self, user: str, conversation: str | None) -> list[UnsavedTurn]:
        """In the order sent."""
        return [s for s in self.all() if conversation is not None and (s.user, s.conversation) == (user, conversation)]

    def save(self, sent: UnsavedTurn) -> None:
        """Raises StoreLocked where it will go on trying, and StoreError where it will not."""
        try:
            self._save(sent)
        except StoreLocked as error:
            with self.lock:
                if len(self._locked_out) >= MOST_LOCKED_OUT:
                    raise StoreError(str(error)) from error
                self._locked_out.append(sent)
                if len(self._locked_out) == 1:
                    threading.Thread(target=self._retry, name="switchboard-saving", daemon=True).start()
            raise

    def save_draft(self, sent: UnsavedTurn, draft: Turn) -> None:
        with sent.saving, suppress(StoreError):  # The user is told if the turn itself fails to be saved.
            if not (sent.turn or sent.is_deleted or draft == sent.draft):
                self._store.save(sent.user, draft, later=sent.later.copy(), is_draft=True)
                sent.draft = draft

    def delete_conversation(self, user: str, conversation: str) -> bool:
        """Its turns under way are stopped, and never saved."""
        for sent in (unsaved := self.of(user, conversation)):
            with sent.saving:
                sent.is_deleted = True
            sent.run.stop()
        return self._store.delete_conversation(user, conversation) or bool(unsaved)

    def close(self) -> None:
        self._closing.set()
        for sent in self._locked_out.copy():
            with suppress(StoreError):
                self._save(sent)

    def _save(self, sent: UnsavedTurn) -> None:
        assert sent.turn
        paused = {result.call: result.paused for result in sent.turn.results if result.paused}
        with sent.saving:
            if not sent.is_deleted:
                self._store.save(sent.user, sent.turn, json.dumps(paused) if paused else None, sent.later.copy())

    def _retry(self) -> None:
        while not self._closing.is_set():
            try:
                self._save(self._locked_out[0])
            except StoreError:
                self._closing.wait(RETRY_SECONDS)
                continue
            with self.lock:
                self.discard(self._locked_out.pop(0))
                if not self._locked_out:
                    return


def in_order(stored: Sequence[Turn], unsaved: Sequence[UnsavedTurn]) -> list[Turn]:
    """The stored turns, with each unsaved one, as far as it has come, where it was sent."""
    turns = list(stored)
    for sent in unsaved:
        if (turn := sent.so_far) and all(other.id != sent.id for other in turns):
            turns.insert(next((at for at, other in enumerate(turns) if other.id in sent.later), len(turns)), turn)
    return turns
