"""Write a small data folder with this version, for later versions to prove that they open it.

python -m scripts.data_folder tests/data/released/VERSION
"""

import shutil
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from agent import Assistant, Settings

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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder))
        Path(folder, "upload").unlink()
        print(shutil.make_archive(sys.argv[1], "zip", folder))
