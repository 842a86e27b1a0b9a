"""Data folders that releases wrote, with scripts/data_folder.py, open whole."""

import json
import shutil
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
import redis

from agent import Settings
from agent.store import open_store
from tests.support.servers import Redis

RELEASED = sorted((Path(__file__).parents[1] / "data" / "released").glob("*.zip"))


@pytest.mark.parametrize("archive", RELEASED, ids=lambda archive: archive.stem)
def test_the_history_corrections_and_documents_are_all_there(archive, tmp_path, make_assistant):
    shutil.unpack_archive(archive, tmp_path)
    assistant = make_assistant(documents_dir=tmp_path / "documents")

    cited, meeting, time, product = (turn.results[0] for turn in assistant.store.turns("local", "first"))
    assert cited.sources[0].source == "harbour.md"
    assert "BEGIN:VEVENT" in meeting.files[0].content
    assert (time.value[:16], product.value) == ("2026-05-12T18:00", "42")
    assert assistant.ask("now divide that by 2", conversation="first").results[0].value == "21"
    assert assistant.route("Where can I get a good lunch?", user="ada").stage == "correction"

    assert {document.name for document in assistant.knowledge.documents()} == {"harbour.md", "蜂场.txt"}
    assert assistant.knowledge.search("蜂王是什么颜色")[0].source == "蜂场.txt"
    assert "5204" in assistant.knowledge.search("locker", user="ada")[0].text


@pytest.mark.parametrize("archive", RELEASED, ids=lambda archive: archive.stem)
def test_a_spreadsheet_whose_file_is_gone_answers_as_a_table(archive, tmp_path, make_assistant):
    shutil.unpack_archive(archive, tmp_path)
    assistant = make_assistant(documents_dir=tmp_path / "documents")
    [result] = assistant.ask("what is the total catch of the Tern?", user="ada").results
    assert (result.tool, result.value) == ("table", "40")


@pytest.mark.parametrize("kind", ["sqlite", "redis"])
@pytest.mark.parametrize("archive", RELEASED, ids=lambda archive: archive.stem)
def test_a_released_history_takes_routes_and_keeps_all_that_it_had(archive, kind, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    with ExitStack() as opened:
        url = opened.enter_context(Redis(tmp_path)).url if kind == "redis" else None
        if url:
            db = opened.enter_context(redis.Redis.from_url(url))
            for command in json.loads((tmp_path / "redis.json").read_text()):
                db.execute_command(*command)
            assert db.get("switchboard:format") == b"1"
        store = opened.enter_context(closing(open_store(Settings(redis_url=url))))
        store.save_routes("ada", "hers", datetime.now(UTC))
        assert store.routes("ada") == ("hers", True)
        assert [turn.query for turn in store.turns("local", "first")][-2:] == ["time in Tokyo", "6*7"]
        assert [correction.tool for correction in store.corrections("ada")] == ["rag"]
        assert not url or db.get("switchboard:format") == b"3"
