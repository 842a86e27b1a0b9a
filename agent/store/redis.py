"""The store that several replicas share. Every key starts with `switchboard:`."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from agent.errors import StoreError
from agent.records import Conversation, Correction, Turn
from agent.store.base import BATCH, FORMAT, TITLE_LENGTH, VERSIONS, Store, check_format
from agent.text import say
from knowledge.common.users import LOCAL

TIMEOUT = 2
REST = 2
"""Seconds for which a silent Redis is not tried again, so that a turn pays one time-out and not several."""
SEEN = "switchboard:seen"
OF_A_USER = (
    "turns",
    "order",
    "paused",
    "titles",
    "drafted",
    "updated",
    "latest",
    "corrections",
    "correction-order",
    "stamp",
    "routes",
)


def _key(user: str, *parts: str) -> str:
    return ":".join(["switchboard:user", *(quote(part, safe="") for part in (user, *parts))])


class RedisStore(Store):
    def __init__(self, url: str) -> None:
        super().__init__()
        self._redis: Any = redis.Redis.from_url(
            url,
            decode_responses=True,
            socket_timeout=TIMEOUT,
            socket_connect_timeout=TIMEOUT,
            max_connections=1000,
            retry=Retry(NoBackoff(), 0),
        )
        self._checked = False
        self._rest_until = 0.0

    def save(
        self, user: str, turn: Turn, paused: str | None = None, later: Sequence[str] = (), *, is_draft: bool = False
    ) -> None:
        with self._connected() as db, db.pipeline() as write:
            number = db.incrby("switchboard:number", 1 + len(later)) - len(later)
            write.zadd(SEEN, {user: turn.created.timestamp()}, gt=True)
            write.hset(_key(user, "turns"), turn.id, self._record(turn, is_draft=is_draft))
            write.zadd(_key(user, "order"), {turn.id: number}, nx=True)
            if paused:
                write.hset(_key(user, "paused"), turn.id, paused)
            else:
                write.hdel(_key(user, "paused"), turn.id)
            if turn.conversation is not None:
                if not is_draft:
                    write.hdel(_key(user, "drafted"), turn.conversation)
                elif not db.hexists(_key(user, "titles"), turn.conversation):
                    write.hset(_key(user, "drafted"), turn.conversation, self._draft)
                write.zadd(_key(user, "order", turn.conversation), {turn.id: number}, nx=True)
                write.zadd(_key(user, "latest"), {turn.conversation: number})
                write.hsetnx(_key(user, "titles"), turn.conversation, turn.query.strip()[:TITLE_LENGTH])
                write.hset(_key(user, "updated"), turn.conversation, turn.created.isoformat())
                for place, id in enumerate(later, number + 1):
                    for order in (_key(user, "order"), _key(user, "order", turn.conversation)):
                        write.zadd(order, {id: place}, xx=True)
            write.execute()

    def turn(self, user: str, id: str) -> Turn | None:
        with self._connected() as db:
            record = db.hget(_key(user, "turns"), id)
        return Turn.model_validate_json(record) if self._has_ended(record) else None

    def turns(self, user: str, conversation: str | None = None, last: int | None = None) -> list[Turn]:
        order = _key(user, "order") if conversation is None else _key(user, "order", conversation)
        return [Turn.model_validate_json(record) for record in self._in_order(_key(user, "turns"), order, last)]

    def each_turn(self, user: str) -> Iterator[Turn]:
        with self._connected() as db:
            ids = db.zrange(_key(user, "order"), 0, -1)
            for start in range(0, len(ids), BATCH):
                records = db.hmget(_key(user, "turns"), ids[start : start + BATCH])
                yield from (Turn.model_validate_json(record) for record in records if self._has_ended(record))

    def take_paused(self, user: str, id: str) -> str | None:
        with self._connected() as db:
            paused, _ = db.pipeline().hget(_key(user, "paused"), id).hdel(_key(user, "paused"), id).execute()
        return str(paused) if paused else None

    def conversations(self, user: str) -> list[Conversation]:
        with self._connected() as db:
            read = db.pipeline().zrevrange(_key(user, "latest"), 0, -1)
            for part in ("titles", "updated", "drafted"):
                read.hgetall(_key(user, part))
            ids, titles, updated, drafted = read.execute()
        ids = [id for id in ids if drafted.get(id) != self._draft]
        return [Conversation(id=id, title=titles[id], updated=updated[id]) for id in ids]

    def delete_conversation(self, user: str, id: str) -> bool:
        with self._connected() as db, db.pipeline() as write:
            if not (turns := db.zrange(_key(user, "order", id), 0, -1)):
                return False
            write.hdel(_key(user, "turns"), *turns).hdel(_key(user, "paused"), *turns)
            write.zrem(_key(user, "order"), *turns).delete(_key(user, "order", id))
            write.hdel(_key(user, "corrections"), *turns).zrem(_key(user, "correction-order"), *turns)
            write.set(_key(user, "stamp"), uuid4().hex, xx=True)
            for part in ("titles", "updated", "drafted"):
                write.hdel(_key(user, part), id)
            write.zrem(_key(user, "latest"), id).execute()
        return True

    def add_correction(self, user: str, correction: Correction) -> None:
        with self._connected() as db, db.pipeline() as write:
            write.zadd(SEEN, {user: correction.created.timestamp()}, gt=True)
            write.hset(_key(user, "corrections"), correction.id, correction.model_dump_json())
            write.zadd(_key(user, "correction-order"), {correction.id: db.incr("switchboard:number")})
            write.set(_key(user, "stamp"), uuid4().hex).execute()

    def corrections(self, user: str) -> list[Correction]:
        records = self._in_order(_key(user, "corrections"), _key(user, "correction-order"))
        return [Correction.model_validate_json(record) for record in records]

    def undo_correction(self, user: str, id: str) -> bool:
        with self._connected() as db, db.pipeline() as write:
            write.hdel(_key(user, "corrections"), id).zrem(_key(user, "correction-order"), id)
            removed, *_ = write.set(_key(user, "stamp"), uuid4().hex, xx=True).execute()
        return bool(removed)

    def corrections_stamp(self, user: str) -> str | None:
        with self._connected() as db:
            stamp: str | None = db.get(_key(user, "stamp"))
        return stamp

    def save_routes(self, user: str, record: str, now: datetime) -> None:
        key = _key(user, "routes")
        with self._connected() as db, db.pipeline() as write:
            write.lpush(key, *[""] * (not db.exists(key)), record).ltrim(key, 0, VERSIONS - 1)
            write.zadd(SEEN, {user: now.timestamp()}, gt=True).set(_key(user, "stamp"), uuid4().hex).execute()

    def routes(self, user: str) -> tuple[str, bool]:
        with self._connected() as db:
            latest, count = db.pipeline().lindex(_key(user, "routes"), 0).llen(_key(user, "routes")).execute()
        return latest or "", count > 1

    def undo_routes(self, user: str) -> bool:
        key = _key(user, "routes")

        def undo(write: Any) -> bool:
            if can_undo := write.llen(key) > 1:
                write.multi()
                write.lpop(key).set(_key(user, "stamp"), uuid4().hex)
            return bool(can_undo)

        with self._connected() as db:
            return bool(db.transaction(undo, key, value_from_callable=True))

    def count(self, key: str, seconds: int, now: datetime) -> int:
        window = f"switchboard:count:{key}:{int(now.timestamp()) // seconds}"
        with self._connected() as db:
            uses, _ = db.pipeline().incr(window).expire(window, seconds).execute()
        return int(uses)

    def expire(self, before: datetime) -> None:
        with self._connected() as db:
            for user in set(db.zrangebyscore(SEEN, "-inf", f"({before.timestamp()}")) - {LOCAL}:
                keys = [_key(user, "order", id) for id in db.zrange(_key(user, "latest"), 0, -1)]
                db.pipeline().delete(*keys, *(_key(user, part) for part in OF_A_USER)).zrem(SEEN, user).execute()

    def close(self) -> None:
        self._redis.close()

    def _in_order(self, records: str, order: str, last: int | None = None) -> list[str]:
        with self._connected() as db:
            ids = db.zrange(order, -(last or 0), -1)
            return [record for record in db.hmget(records, ids) if self._has_ended(record)] if ids else []

    def _has_ended(self, record: str | None) -> bool:
        return record is not None and not record.startswith(self._draft)

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        try:
            if time.monotonic() < self._rest_until:
                raise redis.ConnectionError
            if not self._checked:
                self._refuse_a_cluster()
                _, found = (
                    self._redis.pipeline().setnx("switchboard:format", FORMAT).get("switchboard:format").execute()
                )
                check_format(int(found), "Redis")
                if int(found) < FORMAT:  # Later formats only add.
                    self._redis.set("switchboard:format", FORMAT)
                self._checked = True
            yield self._redis
        except redis.RedisError as error:
            if isinstance(error, redis.TimeoutError):
                self._rest_until = time.monotonic() + REST
            raise StoreError(say.both("redis_away", cause=type(error).__name__)) from error

    def _refuse_a_cluster(self) -> None:
        """A turn is saved in one transaction, whose keys a cluster would spread over its nodes."""
        with suppress(redis.ResponseError):  # Some hosted servers allow no INFO.
            if self._redis.info("cluster").get("cluster_enabled"):
                raise StoreError(say.both("redis_cluster"))
