"""Kills, the migration, another encoder, a newer format, a second process, and a folder that is damaged or full."""

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from knowledge import Unavailable
from knowledge.models.encoder import Encoder
from knowledge.storage.chroma import ChromaServer, Folder
from knowledge.storage.store import CATALOGUE, PASSAGES, DocumentStore
from tests.knowledge import replacing
from tests.support.chroma import Chroma
from tests.support.servers import eventually

ROOT = Path(__file__).parents[2]
GATE, BOILER = "The gate code is 4417.", "The boiler is serviced every October."


class Mirrored(Encoder):
    """The real encoder, turned so that its vectors mean nothing to the other's."""

    name = "mirrored"

    def embed(self, text):
        return -super().embed(text)

    def embed_all(self, texts, progress=None):
        return -super().embed_all(texts, progress)


@contextmanager
def chroma_of(place):
    place.opened.close()
    with (ChromaServer(place.url) if place.url else Folder(place.data)).connect() as client:
        yield client


def passage_counts(place):
    with chroma_of(place) as client:
        return [found.count() for found in client.list_collections() if found.name.startswith(PASSAGES)]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "holder.txt"}


@pytest.fixture(scope="module")
def killer():
    command = [sys.executable, "-m", replacing.__name__]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield process


@pytest.mark.heavy
def test_a_kill_while_a_file_is_replaced_leaves_one_whole_version_and_loses_nothing_confirmed(place, killer):
    place.open().add(place.file("rooms.md", replacing.text_of(0)))
    place.opened.close()
    for moment in ("upsert", "write", "0.4", "commit", "0.7", "delete"):
        print(json.dumps([str(place.root), place.url, moment]), file=killer.stdin, flush=True)
        confirmed = int(killer.stdout.readline())
        codes = [passage.text.split()[-1] for passage in place.open().search("code", k=100)]
        place.opened.close()
        assert codes in ([f"v{version}."] * replacing.PASSAGES for version in (confirmed, confirmed + 1)), moment
        # Whether or not the new version counted, the next child must have something to replace.
        place.open().add(place.file("rooms.md", replacing.text_of(confirmed)))
        place.opened.close()
    if not place.url:  # on a server, left-overs wait an hour
        assert passage_counts(place) == [replacing.PASSAGES]


@pytest.fixture(params=["embedded", "served"])
def released(request, embedded):
    """The documents that 0.1.0 wrote, in its folder or on a server that was given its files."""
    shutil.unpack_archive(ROOT / "tests/data/released/0.1.0.zip", embedded.root / "released")
    shutil.move(embedded.root / "released/data/documents", embedded.data)
    shutil.move(embedded.root / "released/documents/harbour.md", embedded.folder)
    if request.param == "embedded":
        yield embedded
    else:
        with Chroma(shutil.move(embedded.data / "chroma", embedded.root / "server")) as server:
            embedded.url = server.url
            yield embedded


@pytest.mark.heavy
def test_a_migration_that_is_killed_goes_on_at_the_next_start_and_shows_its_progress(released, killer, monkeypatch):
    for step in ("upsert", "write", "commit"):
        print(json.dumps([str(released.root), released.url, f"opening {step}"]), file=killer.stdin, flush=True)
        assert killer.stdout.readline()

    library, shown, write = released.open(), [], DocumentStore.write
    monkeypatch.setattr(DocumentStore, "write", lambda *arguments: shown.append(library.status) or write(*arguments))
    library.start()
    eventually(lambda: library.status.state == "ready", 120)
    assert [(status.state, status.progress) for status in shown[:3]] == [("loading", done / 3) for done in (1, 2, 3)]
    assert {(passage.source, passage.text) for passage in library.search("anything", k=9, user="ada")} > {
        ("harbour.md", "Harbour\n\nThe dinghy Marigold is moored at berth 61."),
        ("蜂场.txt", "蜂场的蜂王用紫色颜料做了标记。"),
        ("locker.txt", "The combination of my locker is 5204."),
    }
    assert "locker.txt" not in [passage.source for passage in library.search("locker")]
    assert len(passage_counts(released)) == 1


def test_another_encoder_rebuilds_from_the_stored_text(place):
    library = place.open()
    library.add(place.file("gate.txt", GATE))
    library.add(place.file("boiler.txt", BOILER), user="ann")
    before = library.search("heating maintenance", user="ann")
    (place.root / "boiler.txt").unlink()

    after = place.restart(Mirrored()).search("heating maintenance", user="ann")
    assert [passage.text for passage in after] == [passage.text for passage in before] == [BOILER, GATE]
    assert passage_counts(place) == [2]


def test_a_replica_whose_encoder_is_no_longer_the_stored_one_gives_no_results(served):
    library = served.open()
    library.add(served.file("gate.txt", GATE))
    served.open(Mirrored()).documents()
    with pytest.raises(Unavailable, match="encoder mirrored"):
        library.search("gate")


def test_a_folder_in_a_newer_format_is_refused_and_left_untouched(embedded):
    embedded.open().add(embedded.file("gate.txt", GATE))
    embedded.opened.close()
    embedded.file("data/format.json", '{"format": 3}')
    before = contents(embedded.data)
    with pytest.raises(Unavailable, match=r"format 3.*upgrade"):
        embedded.open().search("gate")
    assert contents(embedded.data) == before


def test_a_catalogue_in_a_newer_format_is_refused_and_left_untouched(place):
    place.open().add(place.file("gate.txt", GATE))
    with chroma_of(place) as client:
        client.get_collection(CATALOGUE).upsert("format", [1.0], documents=json.dumps({"format": 3}))
        before = client.get_collection(CATALOGUE).get()
    place.file("folder/new.txt", BOILER)
    with pytest.raises(Unavailable, match=r"format 3.*upgrade"):
        place.open().search("gate")
    with chroma_of(place) as client:
        assert client.get_collection(CATALOGUE).get() == before
    assert passage_counts(place) == [1]


def test_a_second_process_is_told_what_holds_the_folder(embedded):
    hold = "import sys, pathlib; from knowledge.storage.chroma import Folder\n"
    hold += "with Folder(pathlib.Path(sys.argv[1])).connect(): print(flush=True); sys.stdin.read()"
    command = [sys.executable, "-c", hold, str(embedded.data)]
    library = embedded.open()
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(Unavailable, match=f"in use by process {holder.pid}.*SWITCHBOARD_DATA_DIR"):
            library.add(embedded.file("gate.txt", GATE))
    assert library.add(embedded.root / "gate.txt").passages == 1


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("chroma/chroma.sqlite3", lambda data: b"not a database" * 100),
        ("chroma/chroma.sqlite3", lambda data: data[: len(data) // 3]),
        ("chroma/chroma.sqlite3", lambda data: b""),
        ("format.json", lambda data: data[:4]),
    ],
)
def test_a_damaged_folder_is_named_and_never_overwritten(embedded, name, damage):
    embedded.open().add(embedded.file("gate.txt", GATE))
    embedded.opened.close()
    whole = (embedded.data / name).read_bytes()
    (embedded.data / name).write_bytes(damage(whole))
    before = contents(embedded.data)
    library = embedded.open()
    with pytest.raises(Unavailable, match=r"damaged.*backup"):
        library.search("gate")
    assert contents(embedded.data) == before

    (embedded.data / name).write_bytes(whole)
    assert library.search("gate")[0].text == GATE


def test_on_a_full_disk_nothing_is_saved_and_searches_go_on(embedded, monkeypatch):
    library = embedded.open()
    library.add(embedded.file("notes.txt", GATE))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(Unavailable, match="is full, so nothing was saved"):
        library.add(embedded.file("notes.txt", BOILER))
    assert [passage.text for passage in library.search("gate")] == [GATE]
