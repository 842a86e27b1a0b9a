"""Replaces one document over and over, in children that are killed. It loads the encoder once, then forks.

Each line of input is JSON: a folder, a Chroma server's address or null, and a moment. The moment is a step of the
store after which the child kills itself, or a number of seconds. "opening" before a step has it count from the start,
when a migration runs. The reply is the last version that the child confirmed.
"""

import json
import os
import signal
import sys
import threading
from pathlib import Path

import torch
from chromadb import Collection

from knowledge import Knowledge
from knowledge.models.encoder import Encoder
from knowledge.search.rarity import frequencies
from knowledge.storage import store

PASSAGES = 12


def text_of(version):
    return "\n\n".join(f"# Room {number}\n\nThe code is v{version}." for number in range(PASSAGES))


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def die_after(owner, name):
    step = getattr(owner, name)
    setattr(owner, name, lambda *arguments, **options: die(step(*arguments, **options)))


def replace_until_killed(root, url, moment, confirmed):
    store.BATCH = 5
    library = Knowledge(root / "data", Encoder(), documents_dir=root / "folder", chroma_url=url)
    opening, _, moment = moment.rpartition(" ")
    if not opening:
        library.documents()
    if moment[0].isdigit():
        threading.Timer(float(moment), die).start()
    else:
        die_after(Collection if hasattr(Collection, moment) else store.DocumentStore, moment)
    while True:
        version = len(confirmed.read_text()) + 1
        (root / "rooms.md").write_text(text_of(version))
        library.add(root / "rooms.md")
        with confirmed.open("a") as tally:
            tally.write("|")


def main():
    torch.set_num_threads(1)  # a pool of threads does not survive a fork
    Encoder().load()
    frequencies()
    for root, url, moment in map(json.loads, sys.stdin):
        confirmed = Path(root, "confirmed")
        confirmed.touch()
        if not (child := os.fork()):
            replace_until_killed(Path(root), url, moment, confirmed)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        print(len(confirmed.read_text()), flush=True)


if __name__ == "__main__":
    main()
