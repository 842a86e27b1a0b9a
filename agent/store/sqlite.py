"""The store of one machine: a SQLite file in the data folder."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from agent.errors import StoreError, StoreLocked
from agent.records import Conversation, Correction, Turn
from agent.store.base import BATCH, FORMAT, TITLE_LENGTH, VERSIONS, Store, check_format
from agent.text import say
from knowledge.common.users import LOCAL

ADVICE = {
    sqlite3.SQLITE_FULL: "history_full",
    sqlite3.SQLITE_CORRUPT: "history_damaged",
    sqlite3.SQLITE_NOTADB: "history_damaged",
    sqlite3.SQLITE_BUSY: "history_locked",
}
LATEST_ROUTES = "FROM routes WHERE user = ? ORDER BY version DESC LIMIT"
ENDED = "instr(record, ?) != 1"
"""Given how this store's drafts begin, it leaves them out."""
WAIT_SECONDS = 0.3
"""For another program's lock. Requests share one connection, so each would wait for all before it."""
REST_SECONDS = 1
"""After such a wait, writes fail at once for this long."""


class SqliteStore(Store):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._locked_until = 0.0
        self._has_expired = False

    def save(
        self, user: str, turn: Turn, paused: str | None = None, later: Sequence[str] = (), *, is_draft: bool = False
    ) -> None:
        with self._transaction() as db:
            db.execute(
                "INSERT INTO users VALUES (?, ?, NULL) ON CONFLICT DO UPDATE SET seen = max(seen, excluded.seen)",
                (user, turn.created.timestamp()),
            )
            [(number,)] = db.execute(
                "INSERT INTO turns (user, id, conversation, record, paused) VALUES (?, ?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET record = excluded.record, paused = excluded.paused RETURNING number",
                (user, turn.id, turn.conversation, self._record(turn, is_draft=is_draft), paused),
            )
            if turn.conversation is not None:
                db.execute(
                    "INSERT INTO conversations VALUES (?, ?, ?, ?, ?) "
                    "ON CONFLICT DO UPDATE SET updated = excluded.updated, last_turn = excluded.last_turn",
                    (user, turn.conversation, turn.query.strip()[:TITLE_LENGTH], turn.created.isoformat(), number),
                )
            db.executemany(
                "UPDATE turns SET number = (SELECT max(number) + 1 FROM turns) WHERE user = ? AND id = ?",
                [(user, id) for id in later],
            )

    def turn(self, user: str, id: str) -> Turn | None:
        rows = self._rows(f"SELECT record FROM turns WHERE {ENDED} AND user = ? AND id = ?", self._draft, user, id)
        return Turn.model_validate_json(rows[0][0]) if rows else None

    def turns(self, user: str, conversation: str | None = None, last: int | None = None) -> list[Turn]:
        where, values = ("", ()) if conversation is None else ("AND conversation = ?", (conversation,))
        query = f"SELECT record FROM turns WHERE {ENDED} AND user = ? {where} ORDER BY number DESC LIMIT ?"
        rows = self._rows(query, self._draft, user, *values, last or -1)
        return [Turn.model_validate_json(record) for (record,) in reversed(rows)]

    def each_turn(self, user: str) -> Iterator[Turn]:
        query = f"SELECT number, record FROM turns WHERE {ENDED} AND user = ? AND number > ? ORDER BY number LIMIT ?"
        after = 0
        while rows := self._rows(query, self._draft, user, after, BATCH):
            yield from (Turn.model_validate_json(record) for _, record in rows)
            after = rows[-1][0]

    def take_paused(self, user: str, id: str) -> str | None:
        with self._transaction() as db:
            db.execute("BEGIN IMMEDIATE")
            row = db.execute("SELECT paused FROM turns WHERE user = ? AND id = ?", (user, id)).fetchone()
            db.execute("UPDATE turns SET paused = NULL WHERE user = ? AND id = ?", (user, id))
        return row[0] if row else None

    def conversations(self, user: str) -> list[Conversation]:
        rows = self._rows(
            "SELECT id, title, updated FROM conversations AS c WHERE user = ? AND EXISTS "
            f"(SELECT 1 FROM turns WHERE user = c.user AND conversation = c.id AND {ENDED}) ORDER BY last_turn DESC",
            user,
            self._draft,
        )
        return [Conversation(id=id, title=title, updated=updated) for id, title, updated in rows]

    def delete_conversation(self, user: str, id: str) -> bool:
        with self._transaction() as db:
            turns = "FROM turns WHERE user = ?1 AND conversation = ?2"
            if db.execute(
                f"DELETE FROM corrections WHERE user = ?1 AND id IN (SELECT id {turns})", (user, id)
            ).rowcount:
                db.execute("UPDATE users SET corrections_stamp = ? WHERE user = ?", (uuid4().hex, user))
            db.execute(f"DELETE {turns}", (user, id))
            existed = db.execute("DELETE FROM conversations WHERE user = ? AND id = ?", (user, id)).rowcount > 0
        self._rows("PRAGMA wal_checkpoint(TRUNCATE)")  # The log has the text as it was.
        return existed

    def add_correction(self, user: str, correction: Correction) -> None:
        with self._transaction() as db:
            db.execute(
                "INSERT INTO users VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET corrections_stamp = ?3",
                (user, correction.created.timestamp(), uuid4().hex),
            )
            db.execute("REPLACE INTO corrections VALUES (?, ?, ?)", (user, correction.id, correction.model_dump_json()))

    def corrections(self, user: str) -> list[Correction]:
        rows = self._rows("SELECT record FROM corrections WHERE user = ? ORDER BY rowid", user)
        return [Correction.model_validate_json(record) for (record,) in rows]

    def undo_correction(self, user: str, id: str) -> bool:
        with self._transaction() as db:
            db.execute("UPDATE users SET corrections_stamp = ? WHERE user = ?", (uuid4().hex, user))
            return db.execute("DELETE FROM corrections WHERE user = ? AND id = ?", (user, id)).rowcount > 0

    def corrections_stamp(self, user: str) -> str | None:
        rows = self._rows("SELECT corrections_stamp FROM users WHERE user = ?", user)
        return rows[0][0] if rows else None

    def save_routes(self, user: str, record: str, now: datetime) -> None:
        with self._transaction() as db:
            db.execute(
                "INSERT INTO users VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET corrections_stamp = ?3, seen = ?2",
                (user, now.timestamp(), uuid4().hex),
            )
            is_first = not db.execute(f"SELECT 1 {LATEST_ROUTES} 1", (user,)).fetchone()
            db.executemany(
                "INSERT INTO routes VALUES (NULL, ?, ?)", [(user, each) for each in [""] * is_first + [record]]
            )
            db.execute(
                f"DELETE FROM routes WHERE version IN (SELECT version {LATEST_ROUTES} -1 OFFSET ?)", (user, VERSIONS)
            )

    def routes(self, user: str) -> tuple[str, bool]:
        rows = self._rows(f"SELECT record {LATEST_ROUTES} 2", user)
        return rows[0][0] if rows else "", len(rows) > 1

    def undo_routes(self, user: str) -> bool:
        with self._transaction() as db:
            db.execute("UPDATE users SET corrections_stamp = ? WHERE user = ?", (uuid4().hex, user))
            rows = db.execute(f"SELECT version {LATEST_ROUTES} 2", (user,)).fetchall()
            return len(rows) > 1 and db.execute("DELETE FROM routes WHERE version = ?", rows[0]).rowcount > 0

    def count(self, key: str, seconds: int, now: datetime) -> int:
        ends = (int(now.timestamp()) // seconds + 1) * seconds
        with self._transaction() as db:
            db.execute("DELETE FROM counts WHERE ends <= ?", (now.timestamp(),))
            [(uses,)] = db.execute(
                "INSERT INTO counts VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET uses = uses + 1 RETURNING uses",
                (key, ends),
            )
        return int(uses)

    def expire(self, before: datetime) -> None:
        with self._transaction() as db:
            db.execute("DELETE FROM users WHERE user != ? AND seen < ?", (LOCAL, before.timestamp()))
            db.commit()
            if not self._has_expired:  # Once, at the start: a rewrite holds up every request.
                self._has_expired = True
                _erase_deleted(db)
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._transaction(writes=False) as db:
            return db.execute(query, values).fetchall()

    @contextmanager
    def _transaction(self, *, writes: bool = True) -> Iterator[sqlite3.Connection]:
        with self._lock:
            if writes and time.monotonic() < self._locked_until:
                raise StoreLocked(self._unusable("database is locked", "history_locked"))
            try:
                self._connection = self._connection or self._connect()
                with self._connection:
                    yield self._connection
            except (sqlite3.Error, OSError) as error:
                primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                why = self._unusable(getattr(error, "strerror", error), ADVICE.get(primary_code, "history_unwritable"))
                if primary_code == sqlite3.SQLITE_BUSY:
                    self._locked_until = time.monotonic() + REST_SECONDS
                    raise StoreLocked(why) from error
                raise StoreError(why) from error

    def _unusable(self, cause: object, advice: str) -> str:
        return say.both("history_unusable", name=self._path.name, cause=cause, advice=say.both(advice))

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        db = sqlite3.connect(self._path, timeout=WAIT_SECONDS, check_same_thread=False)
        try:
            [(found,)] = db.execute("PRAGMA user_version")
            check_format(found, self._path.name)
            db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
            )
            if found < FORMAT:  # The schema adds only what is missing, so it is the migration too.
                schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
                db.executescript(f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {FORMAT}; COMMIT;")
            with suppress(sqlite3.DatabaseError):  # If it is locked, or the disk is full, the next start will do it.
                _end_undo(db)
                _erase_deleted(db)
        except BaseException:
            db.close()
            raise
        return db


def _end_undo(db: sqlite3.Connection) -> None:
    earlier = "FROM routes WHERE version NOT IN (SELECT max(version) FROM routes GROUP BY user)"
    if db.execute(f"SELECT 1 {earlier}").fetchone():
        with db:
            db.execute(f"DELETE {earlier}")


def _erase_deleted(db: sqlite3.Connection) -> None:
    """Rewrites the file in one transaction. Even `secure_delete` leaves copies of rows that SQLite once moved."""
    if last := db.execute("SELECT max(number) FROM deletions").fetchone()[0]:
        db.execute("VACUUM")
        is_busy, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if not is_busy:
            with db:
                db.execute("DELETE FROM deletions WHERE number <= ?", (last,))
