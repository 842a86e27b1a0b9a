"""Kill an assistant at random moments while it starts, chats, indexes and corrects, and see that nothing is lost.

python -m scripts.crash [KILLS]
"""

import itertools
import multiprocessing
import random
import re
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path

from agent import Assistant, Settings

FILES = ("north.md", "east.md", "south.md")
SECTIONS = 5
AT_START = 0.2
"""The share of kills that come before the start is over."""


@dataclass
class Ledger:
    """What the assistant has confirmed, as told over a pipe that outlives it."""

    turns: set[str] = field(default_factory=set)
    corrections: set[str] = field(default_factory=set)
    versions: dict[str, set[int | None]] = field(default_factory=lambda: {name: {None} for name in FILES})
    """The versions that each file may have: the last confirmed, and any that was being written. None is absent."""

    def note(self, kind: str, key: str, version: int | None = None) -> None:
        if kind == "writing":
            self.versions[key].add(version)
        elif kind == "written":
            self.versions[key] = {version}
        else:
            getattr(self, kind).add(key)

    def check(self, assistant: Assistant) -> None:
        assert self.turns <= {turn.id for turn in assistant.store.turns("local")}, "a turn is lost"
        assert self.corrections <= {each.id for each in assistant.store.corrections("local")}, "a correction is lost"
        passages = assistant.knowledge.search("beacon", k=1000)
        for name, allowed in self.versions.items():
            found = [int(n) for p in passages if p.source == name for n in re.findall(r"edition (\d+)", p.text)]
            whole = [[] if version is None else [version] * SECTIONS for version in allowed]
            assert found in whole, f"{name} holds the editions {found}, and should be whole in one of {allowed}"


def live(folder: Path, ledger: Ledger, pipe: Connection, seed: int | None) -> None:
    """One life of the app: check what the earlier ones confirmed, then work until killed."""
    assistant = Assistant(Settings(_env_file=None, data_dir=folder / "data", model="none"))
    ledger.check(assistant)
    assistant.correct(assistant.ask("1 + 1").id, "llm")  # Loading comes first, so that kills land on the work.
    pipe.send("started")
    if seed is None:
        return assistant.close()
    chance, sending = random.Random(seed), threading.Lock()

    def tell(*event: object) -> None:
        with sending:
            pipe.send(event)

    def chat() -> None:
        for number in itertools.count():
            turn = assistant.ask(f"{seed} + {number}", conversation=str(number % 3), tool="calculator")
            assert turn.answer == turn.results[0].text, turn.answer
            tell("turns", turn.id)
            if number % 10 == 0:
                tell("turns", assistant.correct(turn.id, "llm").id)
                tell("corrections", turn.id)
            time.sleep(0.01)

    threading.excepthook = lambda fault: tell("failed", repr(fault.exc_value))
    threading.Thread(target=chat, daemon=True).start()
    while True:
        path = folder / chance.choice(FILES)
        there = path.name in {document.name for document in assistant.knowledge.documents()}
        version = None if there and chance.random() < 0.2 else chance.randrange(10**6)
        tell("writing", path.name, version)
        if version is None:
            assistant.knowledge.remove(path.name)
        else:
            path.write_text("".join(f"# Part {n}\n\nBeacon {n} is in edition {version}.\n\n" for n in range(SECTIONS)))
            assistant.knowledge.add(path)
        tell("written", path.name, version)


def crash(folder: Path, kills: int) -> Ledger:
    """Raises AssertionError if a start fails or anything confirmed is lost."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["agent", "chromadb", "sentence_transformers"])
    ledger, chance, start_seconds = Ledger(), random.Random(0), 5.0
    for seed in [*range(kills), None]:
        ours, theirs = context.Pipe(duplex=False)
        child = context.Process(target=live, args=(folder, ledger, theirs, seed))
        child.start()
        theirs.close()
        began = time.monotonic()
        if seed is not None and chance.random() < AT_START:
            time.sleep(chance.uniform(0, start_seconds))
        else:
            ours.poll(None)
            start_seconds = time.monotonic() - began
            child.join(None if seed is None else chance.uniform(0, 2))
        assert child.exitcode == (0 if seed is None else None), f"life {seed} ended by itself; its error is above"
        child.kill()
        child.join()
        with suppress(EOFError):
            while event := ours.recv():
                assert event[0] != "failed", event
                if event != "started":
                    ledger.note(*event)
    return ledger


if __name__ == "__main__":
    kills = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    with tempfile.TemporaryDirectory() as folder:
        ledger = crash(Path(folder), kills)
    print(
        f"{kills} kills: all of {len(ledger.turns):,} turns, {len(ledger.corrections):,} corrections and the files kept"
    )
