"""Reads files in a process of its own, which can be ended when a file takes too much time or memory.

The process starts with the first file and ends when it has been idle for a while, or when this one does. It is no
pool of `multiprocessing`, which would either fork the host's threads or run the host's main script again.
"""

import logging
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath
from typing import IO, Any, TypeVar

import psutil

from knowledge.common.phrases import refused
from knowledge.reading import MEGABYTE, ReadingJob

T = TypeVar("T")
Watch = Callable[[int, int], None]
"""Is told now and then how many pages are done, and of how many: 0 for a file that has none."""

MAX_SECONDS = 120
"""For a file, or for each of its pages."""
MAX_MEMORY = 2000 * MEGABYTE
IDLE_SECONDS = 60
WATCH_SECONDS = 0.1
# -P keeps the working folder, which may hold anything, from the imports.
COMMAND = (
    sys.executable,
    "-P",
    "-c",
    "import sys; sys.path[:0] = sys.argv[1:]; import knowledge.ingest.reader_process as w; w.serve()",
)
PRIVATE = {"ORT_DISABLE_TELEMETRY": "1"}
"""Or onnxruntime, on which OCR runs, would report to Microsoft. It is set for the reader's process alone."""


class ReaderProcess:
    def __init__(self, seconds: float = MAX_SECONDS, memory: int = MAX_MEMORY) -> None:
        self._seconds, self._memory = seconds, memory
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._idle: threading.Timer | None = None

    def run(self, work: Callable[..., T], data: bytes, name: str, *more: object, watch: Watch = lambda *_: None) -> T:
        """What `work(data, name, *more)` gives or raises there. `watch` may raise, to end it."""
        with self._lock:
            if self._idle:
                self._idle.cancel()
            try:
                kind, outcome = self._outcome((work, data, name, *more), name, watch)
            except BaseException:
                self._end()
                raise
            self._idle = threading.Timer(IDLE_SECONDS, self.close)
            self._idle.daemon = True
            self._idle.start()
        if kind == "refused":
            raise ValueError(outcome)
        given: T = outcome
        return given

    def close(self) -> None:
        with self._lock:
            self._end()

    def _outcome(self, job: tuple[Any, ...], name: str, watch: Watch) -> tuple[str, Any]:
        process, deadline = self._started(), time.monotonic() + self._seconds
        pages = (0, 0)
        with suppress(OSError):  # Its end of the replies says that it has died.
            _send(process.stdin, job)
        while True:
            with suppress(queue.Empty):
                if (reply := self._replies.get(timeout=WATCH_SECONDS)) is None:
                    raise refused(name, "damaged", suffix=PurePath(name).suffix.lower())
                if reply[0] != "turned":
                    return reply[0], reply[1]
                pages, deadline = reply[1], time.monotonic() + self._seconds
            watch(*pages)
            if time.monotonic() > deadline:
                raise refused(name, "too_slow", limit=self._seconds)
            if _memory_of(process.pid) > self._memory:
                raise refused(name, "too_costly", limit=self._memory // MEGABYTE)

    def _started(self) -> subprocess.Popen[bytes]:
        if not self._process or self._process.poll() is not None:
            self._end()
            command, pipe = [*COMMAND, str(Path(__file__).parents[2])], subprocess.PIPE
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, env=os.environ | PRIVATE, start_new_session=True
            )
            self._replies = _inbox(self._process.stdout, lambda: None)
        return self._process

    def _end(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.wait()
            with suppress(OSError):
                assert process.stdin
                process.stdin.close()


def serve() -> None:
    logging.getLogger("pdfminer").setLevel(logging.ERROR)  # It remarks on every odd font.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What a library prints must not pass for a reply.
    jobs = _inbox(sys.stdin.buffer, lambda: os._exit(0))

    def turned(done: int, pages: int) -> None:
        _send(replies, ("turned", (done, pages)))

    while job := jobs.get():
        work, data, name, *given = job
        arguments = [replace(each, turned=turned) if isinstance(each, ReadingJob) else each for each in given]
        try:
            _send(replies, ("done", work(data, name, *arguments)))
        except ImportError as error:
            _send(replies, ("refused", str(refused(name, "missing_package", cause=error))))
        except ValueError as refusal:
            _send(replies, ("refused", str(refusal)))


def _memory_of(pid: int) -> int:
    """With its children's: in a Windows venv the process that we start is a launcher, and the reader its child."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
    return 0


def _send(pipe: IO[bytes] | None, value: object) -> None:
    assert pipe
    pickle.dump(value, pipe)
    pipe.flush()


def _inbox(pipe: IO[bytes] | None, closed: Callable[[], None]) -> queue.SimpleQueue[Any]:
    """What comes through a pipe, and None once the other process has gone."""
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def receive() -> None:
        assert pipe
        with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                inbox.put(pickle.load(pipe))
        closed()
        inbox.put(None)

    threading.Thread(target=receive, name="switchboard-pipe", daemon=True).start()
    return inbox
