"""Adding, replacing and removing, on embedded Chroma and on a server alike."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from knowledge import Unavailable
from knowledge.common.status import Busy
from knowledge.ingest import files, indexing
from knowledge.storage.store import DocumentStore

GATE = "The gate code is 4417."
BOILER = "The boiler is serviced every October."


def texts(library, user="local"):
    return {passage.text for passage in library.search("anything", k=100, user=user)}


def names(library, user="local"):
    return sorted(document.name for document in library.documents(user=user))


def test_a_file_is_listed_and_found_also_after_a_restart(place):
    progress = []
    document = place.open().add(place.file("家 notes.MD", f"# Yard\n\n{GATE}"), progress=progress.append)
    assert (document.name, document.size, document.passages, document.added) == ("家 notes.MD", 30, 1, place.now)
    assert progress == sorted(progress) and progress[-1] == 1

    library = place.restart()
    [passage] = library.search("gate code")
    assert library.documents() == [document]
    assert (passage.source, passage.place, passage.text) == ("家 notes.MD", "Yard", f"Yard\n\n{GATE}")


def test_the_same_file_again_changes_nothing_and_a_changed_one_replaces_it_whole(place):
    library = place.open()
    first = library.add(place.file("notes.md", f"# A\n\n{GATE}\n\n# B\n\n{BOILER}"))
    place.now += timedelta(hours=1)
    assert library.add(place.root / "notes.md") == first

    library.add(place.file("notes.md", "The gate code is 9902."))
    assert texts(library) == texts(place.restart()) == {"The gate code is 9902."}


def test_a_replacement_that_is_refused_leaves_the_old_version(place):
    library = place.open()
    library.add(place.file("notes.txt", GATE))
    with pytest.raises(ValueError, match=r"notes\.txt: the file is empty"):
        library.add(place.file("notes.txt", ""))
    assert texts(library) == {GATE}


def test_a_name_that_two_files_share_is_refused_and_a_path_removes_one(place):
    library = place.open()
    library.add(place.file("a/notes.txt", GATE))
    library.add(place.file("b/notes.txt", BOILER))
    with pytest.raises(ValueError, match=r"several documents.*a/notes\.txt"):
        library.remove("notes.txt")
    library.remove(place.root / "a/notes.txt")
    assert texts(library) == {BOILER}

    library.remove("notes.txt")
    with pytest.raises(ValueError, match=r"notes\.txt: no such document"):
        library.remove("notes.txt")
    assert texts(library) == texts(place.restart()) == set()


def test_an_upload_is_known_by_its_name_which_never_chooses_a_path(place):
    library = place.open()
    library.add(place.file("upload-1", GATE), name="../../notes.txt")
    library.add(place.file("upload-2", BOILER), name="C:\\Users\\me\\notes.txt")
    assert (names(library), texts(library)) == (["notes.txt"], {BOILER})
    assert not list(place.root.rglob("notes.txt"))


def test_a_start_brings_the_folder_in_step_and_names_what_it_refused(place):
    place.file("folder/kept.txt", GATE)
    place.file("folder/below/changed.txt", "Bins go out on Monday.")
    deleted = place.file("folder/deleted.txt", BOILER)
    place.file("folder/.hidden.txt", "Not for the index.")
    [kept] = [document for document in place.open().documents() if document.name == "kept.txt"]

    place.now += timedelta(days=1)
    deleted.unlink()
    place.file("folder/below/changed.txt", "Bins go out on Friday.")
    place.file("folder/new.txt", "The cat is called Miso.")
    place.file("folder/broken.pdf", "%PDF-1.4 and no more")
    library = place.restart()
    assert texts(library) == {GATE, "Bins go out on Friday.", "The cat is called Miso."}
    assert kept in library.documents()
    assert library.status.state == "ready" and "broken.pdf" in library.status.detail


def test_a_file_removed_from_the_folder_stays_removed_until_it_changes(place):
    place.file("folder/notes.txt", GATE)
    place.open().remove("notes.txt")
    assert names(place.restart()) == []
    place.file("folder/notes.txt", BOILER)
    assert texts(place.restart()) == {BOILER}


def test_a_visitors_upload_is_theirs_alone(place):
    library = place.open()
    library.add(place.file("shared.txt", BOILER))
    anns = library.add(place.file("upload", GATE), name="notes.txt", user="ann")
    library.add(place.file("upload", "Bins go out on Monday."), name="notes.txt", user="bob")

    library = place.restart()
    assert texts(library, "ann") == {BOILER, GATE}
    assert texts(library, "bob") == {BOILER, "Bins go out on Monday."}
    assert texts(library, "eve") == texts(library) == {BOILER}
    assert library.overview(anns, user="eve") == []
    assert library.coverage("what is the gate code", user="ann").probability > 0.5
    assert library.coverage("what is the gate code", user="bob").probability < 0.5
    with pytest.raises(ValueError, match="no such document"):
        library.remove(anns.id, user="eve")


def test_a_visitor_cannot_change_a_shared_document(place):
    library = place.open()
    library.add(place.file("upload", BOILER), name="rules.txt")
    with pytest.raises(ValueError, match="a visitor cannot remove or change a shared document"):
        library.remove("rules.txt", user="ann")
    library.add(place.file("upload", GATE), name="rules.txt", user="ann")
    assert texts(library) == {BOILER}
    library.remove("rules.txt", user="ann")
    assert texts(library, "ann") == {BOILER}


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("VISITOR_DOCUMENTS", "quota"), ("VISITOR_PASSAGES", "quota"), ("ALL_VISITORS_PASSAGES", "room for visitors")],
)
def test_a_visitor_past_the_quota_is_refused_but_can_still_replace_a_file(embedded, monkeypatch, limit, cause):
    monkeypatch.setattr(files, limit, 1)
    library = embedded.open()
    library.add(embedded.file("one.txt", GATE), user="ann")
    with pytest.raises(ValueError, match=rf"two\.txt: .*{cause}"):
        library.add(embedded.file("two.txt", BOILER), user="ann")
    library.add(embedded.file("one.txt", BOILER), user="ann")
    assert texts(library, "ann") == {BOILER}


def test_a_visitors_upload_expires_and_a_shared_one_does_not(place):
    library = place.open()
    library.add(place.file("shared.txt", BOILER))
    library.add(place.file("mine.txt", GATE), user="ann")
    place.now += timedelta(days=6)
    assert texts(library, "ann") == {BOILER, GATE}
    place.now += timedelta(days=1)
    assert texts(library, "ann") == {BOILER}
    place.now -= timedelta(days=7)
    assert texts(place.restart(), "ann") == {BOILER}


def test_searches_go_on_and_see_the_old_version_while_a_new_one_is_written(place, monkeypatch):
    library = place.open()
    library.add(place.file("notes.txt", GATE))
    write, seen = DocumentStore.write, []

    def write_and_search(*arguments):
        write(*arguments)
        seen.append(pool.submit(texts, library).result(timeout=30))

    monkeypatch.setattr(DocumentStore, "write", write_and_search)
    with ThreadPoolExecutor() as pool:
        library.add(place.file("notes.txt", BOILER))
    assert (seen, texts(library)) == ([{GATE}], {BOILER})


def test_past_the_bound_on_waiting_files_the_answer_is_busy(embedded, monkeypatch):
    monkeypatch.setattr(indexing, "MAX_WAITING_FILES", 1)
    library = embedded.open()
    working, release = threading.Event(), threading.Event()

    def hold(_):
        working.set()
        release.wait(30)

    with ThreadPoolExecutor() as pool:
        first = pool.submit(library.add, embedded.file("one.txt", GATE), progress=hold)
        assert working.wait(60)
        with pytest.raises(Busy, match="Too many files are waiting"):
            library.add(embedded.file("two.txt", BOILER))
        release.set()
        first.result()
    library.add(embedded.root / "two.txt")
    assert texts(library) == {GATE, BOILER}


def test_closing_stops_the_indexing_and_adds_nothing(embedded):
    library = embedded.open()
    long = embedded.file("long.txt", "\n\n".join(f"Locker {number} is on the second floor." for number in range(400)))
    with pytest.raises(Unavailable, match="closed"):
        library.add(long, progress=lambda _: library.close())
    assert names(embedded.restart()) == []


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.txt", b"", "empty"),
        ("blank.md", b" \n\n---\n", "no text"),
        ("photo.gif", b"GIF89a", "not supported"),
        ("cut.docx", b"PK\x03\x04", "cut short"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_the_next_goes_in(embedded, name, content, cause):
    library = embedded.open()
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        library.add(embedded.file(name, content))
    library.add(embedded.file("good.txt", GATE))
    assert names(library) == ["good.txt"]


def test_a_missing_file_and_a_folder_are_refused_by_name(embedded):
    library = embedded.open()
    with pytest.raises(ValueError, match=r"absent\.txt: there is no such file"):
        library.add(embedded.root / "absent.txt")
    with pytest.raises(ValueError, match="folder: it is a folder"):
        library.add(embedded.folder)
