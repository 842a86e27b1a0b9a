"""What one file, or a folder of them, may cost everybody else."""

import os
import sys
import threading
from contextlib import closing

import pytest

from knowledge import library
from knowledge.common.phrases import worded
from knowledge.ingest import files, reader_process
from knowledge.ingest.reader_process import ReaderProcess
from knowledge.reading import MEGABYTE, read
from tests.support.files import photo, saved_as
from tests.support.servers import eventually


@pytest.mark.parametrize(
    ("bounds", "cause"),
    [({"seconds": 0.2}, "longer than the limit of 0.2 seconds"), ({"memory": MEGABYTE}, "1 MB of memory")],
)
def test_a_file_past_a_bound_is_refused_by_name(bounds, cause):
    with pytest.raises(ValueError, match=f"long.md: .*{cause}"):
        ReaderProcess(**bounds).run(read, b"* an item\n" * 500_000, "long.md")


def test_the_memory_of_a_reader_that_a_launcher_started_counts(monkeypatch):
    launcher = (sys.executable, "-S", "-c", "import subprocess, sys; subprocess.call(sys.argv[1:])")
    monkeypatch.setattr(reader_process, "COMMAND", (*launcher, *reader_process.COMMAND))  # as in a Windows venv
    with pytest.raises(ValueError, match=r"long\.md: .*40 MB of memory"):
        ReaderProcess(memory=40 * MEGABYTE).run(read, b"* an item\n" * 500_000, "long.md")


@pytest.mark.parametrize("package", ["onnxruntime", "rapidocr"])
def test_a_missing_package_is_named_and_the_file_not_blamed(package, monkeypatch):
    *python, program = reader_process.COMMAND
    monkeypatch.setattr(reader_process, "COMMAND", (*python, f"import sys; sys.modules['{package}'] = None; {program}"))
    with (
        closing(ReaderProcess()) as reader,
        pytest.raises(ValueError, match=f"a.png: reading it needs a package .*{package}"),
    ):
        reader.run(read, saved_as("PNG", photo("Ring twice.")), "a.png")


def test_ocr_keeps_no_telemetry_and_leaves_the_hosts_environment_alone(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    for name in ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME", "CI"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(home))
    with closing(ReaderProcess()) as reader:
        assert reader.run(read, saved_as("PNG", photo("Ring twice.")), "a.png").sections[0].text == "Ring twice."
    assert not list(home.iterdir()) and "ORT_DISABLE_TELEMETRY" not in os.environ


def test_a_refusal_is_worded_in_both_languages_and_spoils_no_other_file():
    reader = ReaderProcess()
    with pytest.raises(ValueError, match="the file is damaged") as refusal:
        reader.run(read, b"not a PDF", "lease.pdf")
    assert worded(refusal.value, "zh").startswith("lease.pdf: 文件已损坏")
    assert reader.run(read, b"The rent is due.", "lease.txt").sections[0].text == "The rent is due."
    reader.close()


def test_a_visitors_quota_is_checked_before_the_file_is_read(assistant, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "VISITOR_DOCUMENTS", 0)
    (tmp_path / "broken.pdf").write_text("not a PDF")
    with pytest.raises(ValueError, match="quota"):
        assistant.knowledge.add(tmp_path / "broken.pdf", user="ada")


def test_while_a_folder_is_indexed_a_person_is_told_and_a_program_waits(make_assistant, tmp_path, monkeypatch):
    (folder := tmp_path / "shared").mkdir()
    (folder / "boat.txt").write_text("The dinghy Marigold is moored at berth 61.")
    assistant, gate = make_assistant(documents_dir=folder), threading.Event()
    assistant.router.prepare()
    embed_all = assistant.encoder.embed_all
    monkeypatch.setattr(assistant.encoder, "embed_all", lambda *given: gate.wait(60) and embed_all(*given))
    monkeypatch.setattr(library, "PATIENCE", 0)
    assistant.start()
    eventually(lambda: assistant.knowledge.status.progress is not None)
    program = assistant.begin("Where is the dinghy moored?")
    assert "busy indexing the documents" in assistant.ask("Where is the dinghy moored?", waits=False).answer
    assert assistant.ask("17*23", documents=["boat.txt"], waits=False).results[0].value == "391"
    gate.set()
    assert "berth 61" in program.result().answer
