"""Run in a mount namespace of its own: uses a disk that fills up and then turns read-only, and prints what was said."""

import json
import subprocess
from contextlib import suppress
from pathlib import Path

from agent import Assistant, Settings
from agent.text import plain
from knowledge.common.errors import Unavailable

disk, note = Path("disk"), Path("note.md")
disk.mkdir()
note.write_text("The spare key hangs behind the barometer.")
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", disk], check=True)


def use(assistant, message):
    answer = plain(assistant.ask(message, conversation="c").answer)
    try:
        return {"answer": answer, "added": assistant.knowledge.add(note).name}
    except Unavailable as error:
        return {"answer": answer, "added": str(error)}


said = {}
with Assistant(Settings(data_dir=disk)) as assistant:
    assistant.ask("What is the gate code?", conversation="c", tool="rag")
    with suppress(OSError):
        (disk / "ballast").write_bytes(bytes(50_000_000))
    said["full"] = use(assistant, "6*7")
    (disk / "ballast").unlink()
    said["freed"] = use(assistant, "8*9")
    said["kept"] = [turn.query for turn in assistant.store.turns("local", "c")]
subprocess.run(["mount", "-o", "remount,ro", "tmpfs", disk], check=True)
with Assistant(Settings(data_dir=disk)) as assistant:
    said["read-only"] = use(assistant, "6*7")
print(json.dumps(said))
