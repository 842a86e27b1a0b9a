"""Reaching Chroma, in a folder or on a server, and saying what is wrong when that fails.

Chroma has no public way to set a time-out, to bypass a proxy, to forget one client that failed to start, or to blank
an index's spare rows. The private parts that do so are used here alone, and pyproject.toml bounds its version tightly.
"""

import json
import os
import shutil
import struct
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import chromadb
import httpx
from chromadb.api import ClientAPI
from chromadb.api.client import Client
from chromadb.auth import UserIdentity
from chromadb.config import Settings
from filelock import FileLock, Timeout

from knowledge.common.errors import Unavailable
from knowledge.common.phrases import refusal

FORMAT = 2
TIMEOUT = httpx.Timeout(10, connect=2)
# After one write that fails on a full disk, Chroma may hang for good at the next. So writing stops short of that.
SPARE_BYTES = 20 * 1024 * 1024
COMPACT = "nothing-deleted"
"""An empty file among Chroma's own, until the first deletion. Chroma's log and indexes keep what is deleted."""


def check_format(found: int, where: object) -> None:
    if found > FORMAT:
        raise Unavailable(refusal("newer", where=where, found=found, format=FORMAT))


class Folder:
    """Embedded Chroma, which is safe for one process only."""

    is_shared = False

    def __init__(self, path: Path) -> None:
        self.path = path
        self._live, self._copy, self._scrap = (path / name for name in ("chroma", "chroma.new", "chroma.scrap"))

    def __str__(self) -> str:
        return str(self.path)

    @contextmanager
    def connect(self) -> Iterator[ClientAPI]:
        self.path.mkdir(parents=True, exist_ok=True)
        marker = self.path / "format.json"
        found = json.loads(marker.read_bytes())["format"] if marker.exists() else 0
        check_format(found, self)
        with self._held():
            if found < FORMAT:
                self.check_room(0)
                marker.with_suffix(".new").write_text(json.dumps({"format": FORMAT}))
                marker.with_suffix(".new").replace(marker)
            self._finish_compaction()
            is_new = not self._live.exists()
            with _embedded(self._live) as client:  # type: ignore[attr-defined]
                if is_new:
                    (self._live / COMPACT).touch()
                yield client

    @property
    def holds_deleted(self) -> bool:
        return not (self._live / COMPACT).exists()

    def note_deletion(self) -> None:
        (self._live / COMPACT).unlink(missing_ok=True)

    @contextmanager
    def replacement(self) -> Iterator[ClientAPI]:
        """An empty Chroma to fill. Once that has gone well, it takes this one's place at the next `connect`."""
        self.check_room(sum(file.stat().st_size for file in self._live.rglob("*")))
        try:
            with _embedded(self._scrap) as client:  # type: ignore[attr-defined]
                yield client
            for header in self._scrap.glob("*/header.bin"):
                _blank_unused_rows(header)
            (self._scrap / COMPACT).touch()
            for path in filter(Path.is_file, self._scrap.rglob("*")):
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
            self._scrap.rename(self._copy)
        finally:
            shutil.rmtree(self._scrap, ignore_errors=True)

    def check_room(self, size: int) -> None:
        if shutil.disk_usage(self.path).free < size + SPARE_BYTES:
            raise Unavailable(self._full())

    def explain(self, error: BaseException) -> str:
        cause = str(error).lower()
        if "no space" in cause or "disk is full" in cause or "quota" in cause:
            return self._full()
        if any(sign in cause for sign in ("readonly", "read-only", "permission denied", "unable to open")):
            return refusal("read_only", where=self)
        return refusal("disk_failed" if "disk i/o" in cause else "store_damaged", where=self, cause=error)

    def _finish_compaction(self) -> None:
        """Wherever a process is killed, the scrap is of no use, and the copy is whole if it is there at all."""
        shutil.rmtree(self._scrap, ignore_errors=True)
        if self._copy.exists():
            if self._live.exists():
                self._live.rename(self._scrap)
            self._copy.rename(self._live)
            shutil.rmtree(self._scrap, ignore_errors=True)

    def _full(self) -> str:
        return refusal("disk_full", where=self)

    @contextmanager
    def _held(self) -> Iterator[None]:
        holder = self.path / "holder.txt"
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(self.path / "documents.lock", timeout=1, thread_local=False))
            except Timeout:
                who = holder.read_text(encoding="utf-8") if holder.exists() else ""
                raise Unavailable(refusal("in_use", where=self, who=who or "another process")) from None
            with suppress(OSError):  # on a full disk the documents can still be read
                holder.write_text(f"process {os.getpid()} ({Path(sys.argv[0]).name})", encoding="utf-8")
            yield


def _embedded(folder: Path) -> ClientAPI:
    database = folder / "chroma.sqlite3"
    # Chroma would start afresh, as if there had never been any documents.
    if not (database.exists() and database.stat().st_size) and any(folder.glob("*/")):
        raise LookupError(f"{database.name} is missing or empty")
    try:
        return chromadb.PersistentClient(folder, Settings(anonymized_telemetry=False))
    except BaseException:
        # Chroma keeps what it failed to start, and would fail on it again after the folder is mended.
        Client._identifier_to_system.pop(str(folder), None)
        raise


def _blank_unused_rows(header: Path) -> None:
    """hnswlib fills the spare rows of a new index from freed memory, which may hold the very text that was deleted."""
    version, _, _, rows, row_bytes = struct.unpack_from("<iQQQQ", header.read_bytes())
    if version != 1:
        return
    for name, used in (("data_level0.bin", rows * row_bytes), ("length.bin", rows * struct.calcsize("f"))):
        path = header.with_name(name)
        size = path.stat().st_size
        os.truncate(path, min(used, size))
        os.truncate(path, size)


class _Client(Client):
    """Chroma's own session waits for ever, and would send the documents through any proxy in the environment."""

    def __init__(self, settings: Settings, session: httpx.Client) -> None:
        self._session = session
        super().__init__(settings=settings)

    def get_user_identity(self) -> UserIdentity:
        # This is the first request, and the constructor makes it.
        self._server._session = self._session  # type: ignore[attr-defined]
        return super().get_user_identity()

    def _validate_tenant_database(self, tenant: str, database: str) -> None:
        """Chroma would ask through a second session of its own. The default tenant and database always exist."""


class ChromaServer:
    """A Chroma server, which other replicas may be writing to."""

    is_shared = True

    def __init__(self, url: str) -> None:
        self.url = url

    def __str__(self) -> str:
        address = urlsplit(self.url)
        return f"{address.scheme}://{address.netloc.rpartition('@')[2]}"

    @contextmanager
    def connect(self) -> Iterator[ClientAPI]:
        address = httpx.URL(self.url)
        settings = Settings(
            chroma_api_impl="chromadb.api.fastapi.FastAPI",
            chroma_server_host=str(address.copy_with(username=None, password=None)).rstrip("/") + "/api/v2",
            chroma_server_http_port=address.port or 0,
            anonymized_telemetry=False,
        )
        login = (address.username, address.password) if address.username else None
        headers = {"Content-Type": "application/json"}
        with (
            httpx.Client(timeout=TIMEOUT, trust_env=False, headers=headers, auth=login) as session,
            _Client(settings, session) as client,
        ):
            yield client

    def check_room(self, size: int) -> None:
        """The server's disk is its own affair."""

    def note_deletion(self) -> None:
        """So is what its files keep."""

    def explain(self, error: BaseException) -> str:
        return refusal("server_away", where=self, cause=str(error)[:200])
