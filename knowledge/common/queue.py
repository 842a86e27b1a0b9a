"""Work that takes turns, with a bound on how much may wait."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from knowledge.common.phrases import refusal
from knowledge.common.status import Busy


class Queue:
    """Lets one thread work at a time, and turns away those that find no place."""

    def __init__(self, work: str, places: int) -> None:
        self._work = work
        self._places = threading.Semaphore(places)
        self._working = threading.Lock()

    @contextmanager
    def acquire(self) -> Iterator[None]:
        if not self._places.acquire(blocking=False):
            raise Busy(refusal("busy", work=self._work))
        try:
            with self._working:
                yield
        finally:
            self._places.release()
