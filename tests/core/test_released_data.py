"""Data folders that releases wrote, with scripts/data_folder.py, open whole."""

import shutil
from pathlib import Path

import pytest

RELEASED = sorted((Path(__file__).parents[1] / "data" / "released").iterdir())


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
