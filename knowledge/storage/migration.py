"""Indexes again, from their stored text, the documents that an earlier format or another encoder wrote."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from knowledge.common.errors import Unavailable
from knowledge.ingest.splitting import Chunk, split
from knowledge.models.encoder import Encoder
from knowledge.reading import Section
from knowledge.storage.entries import FORMAT_1_INDEX
from knowledge.storage.store import DocumentStore, new_version


def migrate(store: DocumentStore, encoder: Encoder, progress: Callable[[str, float], None]) -> None:
    """Each document is committed as it is done, so a process that is killed goes on from there at its next start."""
    stale = [record for record in store.records().values() if record.version and record.index != store.index]
    done, total = 0, sum(record.passages for record in stale)
    for old in stale:

        def report(fraction: float, name: str = old.name, done: int = done, passages: int = old.passages) -> None:
            progress(name, (done + fraction * passages) / total)

        report(0)
        stored = store.chunks([old]).get(old.version)
        if stored:
            chunks = _split_again(stored) if old.index == FORMAT_1_INDEX else stored
            new = replace(old, passages=len(chunks), version=new_version(), index=store.index)
            store.write(new, chunks, encoder.embed_all([chunk.text for chunk in chunks], report))
        if store.record(old.key) == old:  # otherwise another replica got there first
            if not stored:
                raise Unavailable(store.home.explain(LookupError(f"passages of {old.name} are missing")))
            store.commit(new)
        done += old.passages


def _split_again(chunks: Sequence[Chunk]) -> list[Chunk]:
    return split(Section(chunk.body, chunk.heading, chunk.place) for chunk in chunks)
