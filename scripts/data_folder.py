"""Write a small data folder with this version, for later versions to prove that they open it.

python -m scripts.data_folder tests/data/released/VERSION
"""

import json
import shutil
import sys
import tempfile
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any

import redis

from agent import Assistant, Settings
from agent.store import open_store
from tests.support.servers import Redis

NOW = datetime(2026, 5, 12, 9, 0, tzinfo=UTC)


def write(folder: Path) -> None:
    documents, upload = folder / "documents", folder / "upload"
    documents.mkdir()
    (documents / "harbour.md").write_text("# Harbour\n\nThe dinghy Marigold is moored at berth 61.\n")
    settings = Settings(_env_file=None, data_dir=folder / "data", documents_dir=documents, model="none")
    with Assistant(settings, clock=lambda: NOW) as assistant:
        upload.write_text("蜂场的蜂王用紫色颜料做了标记。", encoding="utf-8")
        assistant.knowledge.add(upload, name="蜂场.txt")
        upload.write_text("The combination of my locker is 5204.")
        assistant.knowledge.add(upload, name="locker.txt", user="ada")
        upload.write_text("Boat,Catch\nTern,5\nSkua,10\nTern,35\n")
        assistant.knowledge.add(upload, name="catch.csv", user="ada")
        for message in ("Where is the dinghy moored?", "Set up a meeting tomorrow at 3pm", "time in Tokyo", "6*7"):
            assistant.ask(message, conversation="first", timezone="Europe/Berlin")
        assistant.correct(
            assistant.ask("Where can I get a good lunch?", timezone="UTC", user="ada").id, "rag", user="ada"
        )
        copy_to_redis(assistant, folder)


def copy_to_redis(assistant: Assistant, folder: Path) -> None:
    """The same history in Redis, kept as the commands that would make it again."""
    with tempfile.TemporaryDirectory() as own, Redis(Path(own)) as server:
        store, db = (
            open_store(Settings(_env_file=None, redis_url=server.url)),
            redis.from_url(server.url, decode_responses=True),
        )
        for user in ("local", "ada"):
            for turn in assistant.store.turns(user):
                store.save(user, turn)
            for correction in assistant.store.corrections(user):
                store.add_correction(user, correction)
        (folder / "redis.json").write_text(json.dumps([_command(db, key) for key in db.scan_iter()]))


def _command(db: Any, key: str) -> list[object]:
    match db.type(key):
        case "hash":
            return ["HSET", key, *chain(*db.hgetall(key).items())]
        case "zset":
            return ["ZADD", key, *chain(*(pair[::-1] for pair in db.zrange(key, 0, -1, withscores=True)))]
    return ["SET", key, db.get(key)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder))
        Path(folder, "upload").unlink()
        print(shutil.make_archive(sys.argv[1], "zip", folder))
