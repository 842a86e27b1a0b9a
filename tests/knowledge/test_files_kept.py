import shutil
from dataclasses import replace

from tests.support.app import ROOT
from tests.support.files import pdf, typed

LEASE = "The flat is on the second floor. The rent is {} euros a month. Pets need written consent."


def test_a_passages_page_comes_with_its_lines_marked_for_its_owner_alone(place):
    library = place.open()
    library.add(
        place.file("yard.pdf", pdf(typed(["Walk."]), typed(["Ring twice."]) + typed(["The code is 4821."], top=400))),
        user="ada",
    )
    [passage] = place.restart().search("what is the code?", 1, user="ada")
    library = place.restart()
    page = library.page(passage.address, *passage.pages, ["The code is 4821."], user="ada")
    [(_, top, _, bottom)] = page.marks
    assert page.number == 2 and page.jpeg.startswith(b"\xff\xd8") and top < 1 - 403 / 792 < bottom
    assert library.page(passage.address, 2, [], user="bob") is None
    library.remove("yard.pdf", user="ada")
    assert not library._catalogue.store._blobs.versions()


def test_what_an_earlier_reader_read_is_read_again_or_marked(embedded):
    library = embedded.open()
    for name in ("here.html", "gone.html"):
        library.add(embedded.file(name, "<p>The fee is 25."))
    store = library._catalogue.store
    for record in library._catalogue.records.values():
        store.commit(replace(record, reader=1, files=""))
    (embedded.root / "gone.html").unlink()
    library = embedded.restart()
    assert {document.name: document.outdated for document in library.documents()} == {
        "here.html": False,
        "gone.html": True,
    }
    assert not library.add(embedded.file("gone.html", "<p>The fee is 25.")).outdated


def test_what_the_last_release_misread_is_read_again(embedded):
    """That release stored `price_list(-3)` and a stamped scan, both as in test_scans.py, and a note in Windows-1251."""
    shutil.unpack_archive(ROOT / "tests/data/scans/8c4b1e3.zip", embedded.data)
    library = embedded.open()
    assert [document.outdated for document in library.documents()] == [False] * 3
    [fares] = library.search("what is the fare for a child?", 1)
    assert "Ferry: Child; Fare: 6.75" in fares.text
    assert len(library.page(fares.address, 1, ["Ferry: Child; Fare: 6.75"]).marks) == 1
    assert "640 euros" in library.search("what does the mooring cost?", 1)[0].text
    assert "Арендная плата" in library.search("плата", 1, documents=["rent.txt"])[0].text


def test_an_edited_copy_is_remarked_on(assistant, tmp_path):
    for name, rent in (("lease.txt", 900), ("signed.txt", 950)):
        (tmp_path / name).write_text(LEASE.format(rent))
        assistant.knowledge.add(tmp_path / name)
    answer = assistant.ask("How much is the rent for the flat?").answer
    assert all(part in answer for part in ("Two versions differ", "900", "950"))
