"""Tables that 8c4b1e3 stored keep answering. Neither original file is left on disk."""

import shutil
from pathlib import Path


def test_a_kept_file_is_read_again_and_a_table_with_no_file_stays_as_it_was(tmp_path, make_assistant):
    """8c4b1e3 counted the subtotal of bo's file, and rebuilt ada's table from the passages of 0.1.0."""
    shutil.unpack_archive(Path(__file__).parents[1] / "data" / "tables" / "8c4b1e3.zip", tmp_path)
    assistant = make_assistant(documents_dir=tmp_path / "documents")
    assert assistant.ask("total revenue", user="bo").results[0].value == "580"
    assert assistant.ask("total revenue in NA", user="bo").results[0].value == "30"
    assert assistant.ask("what is the total catch of the Tern?", user="ada").results[0].value == "40"
