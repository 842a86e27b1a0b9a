"""What is removed, or expires, cannot be found in the data folder's bytes after the next start."""

import random
import shutil
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from agent import Assistant, Settings, tool
from agent.records import Decision, Turn
from agent.routes.route import Route
from agent.store import open_store
from knowledge import Knowledge
from knowledge.ingest.splitting import Chunk
from knowledge.models.encoder import Encoder, unit
from knowledge.storage.chroma import Folder
from knowledge.storage.store import DocumentStore
from tests.support.servers import eventually
from tests.support.shop import HOURS, REPAIRS

NOW = datetime(2026, 5, 12, tzinfo=UTC)
KEPT = "The lighthouse is painted every marzipan season."
SECRET = "quokkaberry"


def holding(folder, word):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return [path.name for path in files if word.encode() in path.read_bytes()]


def written(path, text):
    path.write_text(text)
    return path


@pytest.fixture
def start(tmp_path):
    """Closes the library that is open, and opens another so many days later."""
    opened = []
    (tmp_path / "folder").mkdir()

    def start(days=0):
        for library in opened:
            library.close()
        now = NOW + timedelta(days)
        opened.append(Knowledge(tmp_path / "data", Encoder(), documents_dir=tmp_path / "folder", clock=lambda: now))
        opened[-1].documents()
        return opened[-1]

    yield start
    opened[-1].close()


@pytest.mark.parametrize("way", ["removed", "replaced", "expired", "deleted from the folder"])
def test_a_document_that_has_gone_leaves_no_trace(start, tmp_path, way):
    library = start()
    library.add(written(tmp_path / "kept.md", KEPT))
    where = tmp_path / "folder" if way == "deleted from the folder" else tmp_path
    name = "pay.csv" if way == "replaced" else f"{SECRET}.csv"
    file, user = written(where / name, f"name,pay\n{SECRET},7\nbob,8\n"), "visitor" if way == "expired" else "local"
    library.add(file, user=user)
    assert library.tables(user=user) and holding(tmp_path / "data", SECRET)
    if way == "removed":
        library.remove(name)
    elif way == "replaced":
        library.add(written(file, "name,pay\nann,7\nbob,8\n"))
    file.unlink()
    library = start(days=8)
    assert holding(tmp_path / "data", SECRET) == []
    assert library.search("when is the lighthouse painted?")[0].text == KEPT
    library.add(written(tmp_path / "later.md", "The ferry leaves at noon."))
    assert start().search("ferry")[0].source == "later.md"


@pytest.mark.parametrize("count", [1, 70, 1100])
def test_each_vector_is_found_again_after_erasing(tmp_path, count):
    vectors, chunks = unit(np.random.default_rng(0).normal(size=(count, 16))), [Chunk("text", "", "")] * count
    store = DocumentStore(Folder(tmp_path), "encoder")
    store.write(SimpleNamespace(version="1-a", passages=count), chunks, vectors)
    store.compact(lambda share: None)
    store.close()
    with closing(DocumentStore(Folder(tmp_path), "encoder")) as store:
        assert [next(iter(store.nearest(vector, 1))) for vector in vectors] == [("1-a", n) for n in range(count)]


def test_a_start_with_nothing_removed_rewrites_nothing(start, tmp_path):
    start().add(written(tmp_path / "kept.md", KEPT))
    before = sorted(path.name for path in (tmp_path / "data" / "chroma").iterdir())
    start()
    assert sorted(path.name for path in (tmp_path / "data" / "chroma").iterdir()) == before


def test_erasing_loses_nothing_wherever_it_is_killed(start, tmp_path, monkeypatch):
    """The folder is copied at each step, which is what `kill -9` would leave there."""
    library, data, moments = start(), tmp_path / "data", []
    library.add(written(tmp_path / "kept.md", KEPT))
    library.remove(library.add(written(tmp_path / "gone.md", SECRET)).name)

    def noting(step):
        def noted(*arguments, **options):
            moments.append(shutil.copytree(data, tmp_path / f"moment-{len(moments)}"))
            return step(*arguments, **options)

        return noted

    with monkeypatch.context() as patch:
        for owner, step in ((Path, "rename"), (shutil, "rmtree"), (Knowledge, "_report")):
            patch.setattr(owner, step, noting(getattr(owner, step)))
        start().close()
    assert any(not (moment / "chroma").exists() for moment in moments)
    for moment in moments:
        library = Knowledge(moment, Encoder(), documents_dir=tmp_path / "folder")
        assert [passage.text for passage in library.search("lighthouse")] == [KEPT]
        library.close()
        assert holding(moment, SECRET) == []


def test_without_room_to_erase_the_documents_still_answer(start, tmp_path, monkeypatch, caplog):
    library = start()
    library.add(written(tmp_path / "kept.md", KEPT))
    library.remove(library.add(written(tmp_path / "gone.md", SECRET)).name)
    with monkeypatch.context() as patch:
        patch.setattr("knowledge.storage.chroma.SPARE_BYTES", 2**60)
        assert start().search("lighthouse")[0].text == KEPT
    assert "not erased yet" in caplog.text
    start()
    assert holding(tmp_path / "data", SECRET) == []


def test_a_removed_route_stays_only_while_undo_offers_it(make_assistant, tmp_path):
    first = make_assistant()
    first.routes.save("local", [], [Route(**HOURS | {"reply": SECRET}), Route(**REPAIRS)])
    first.routes.save("local", [HOURS["name"]], [])
    assert first.routes.of("local").can_undo and holding(tmp_path / "data", SECRET)
    taught = make_assistant().routes.of("local")  # The first was never closed, so its log is still there.
    assert ([route.name for route in taught.own], taught.can_undo) == ([REPAIRS["name"]], False)
    assert holding(tmp_path / "data", SECRET) == []


def test_expired_visitors_leave_no_trace_in_a_busy_history(tmp_path):
    chance, store = random.Random(2), open_store(Settings())
    decision = Decision(calls=[], stage="rule", confidence=1, scores={})
    for number in range(1500):
        visitor = chance.randrange(10)
        text, days = (SECRET, 0) if visitor < 5 else ("still here", 8)
        values = {"conversation": str(number // 20), "created": NOW + timedelta(days), "timezone": "UTC"}
        answer = text * chance.randint(5, 150)
        store.save(
            str(visitor), Turn(id=str(number), query=text, decision=decision, results=[], answer=answer, **values)
        )
    kept = store.turns("9")
    store.close()
    with Assistant(
        tools=[tool(name="echo", examples=["hello"])(lambda message: message)], clock=lambda: NOW + timedelta(8)
    ) as assistant:
        assistant.start()
        eventually(lambda: not assistant.store.turns("0"), 120)
        assert holding(tmp_path / "data", SECRET) == []
        assert assistant.store.turns("9") == kept
