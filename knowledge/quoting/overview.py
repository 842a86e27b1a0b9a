"""The sentences that stand for a whole document."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from knowledge.ingest.splitting import Chunk
from knowledge.models.encoder import Encoder, unit
from knowledge.quoting.quotes import Excerpt
from knowledge.records import Quote
from knowledge.search.candidates import LocatedPassage
from knowledge.search.terms import scaled
from knowledge.storage.entries import Entry

if TYPE_CHECKING:
    from knowledge.storage.store import DocumentStore

SAMPLED = 500
"""Of a longer document's passages, so many are looked at, evenly spread."""
FULL_SENTENCE = 60
"""With fewer characters, a sentence is likely a title or a caption."""
OPENING_BONUS = 0.1


def overview(
    record: Entry, chunks: Sequence[Chunk], store: "DocumentStore", encoder: Encoder, parts: int
) -> list[Quote]:
    """A document's opening, and from each further part the sentence that is most like the whole."""
    vectors = store.vectors(record.version, range(0, len(chunks), -(-len(chunks) // SAMPLED)))
    if not vectors:
        return []
    centre = unit(np.mean(list(vectors.values()), axis=0))

    def fit(number: int) -> float:
        return _fit(chunks[number].body, encoder.similarity(float(vectors[number] @ centre)), is_first=number == 0)

    chosen = (max(part.tolist(), key=fit) for part in np.array_split(list(vectors), min(parts, len(vectors))))
    excerpts = [Excerpt(LocatedPassage(record, chunks, number)) for number in chosen]
    texts = [text for excerpt in excerpts for text in excerpt.own]
    similarities = dict(zip(texts, encoder.similarity(encoder.embed_all(texts) @ centre).tolist(), strict=True))
    return [_key_sentence(excerpt, similarities) for excerpt in excerpts]


def _key_sentence(excerpt: Excerpt, similarities: Mapping[str, float]) -> Quote:
    fits = [_fit(text, similarities[text], is_first=number == 0) for number, text in enumerate(excerpt.own)]
    return excerpt.quote([int(np.argmax(fits))])


def _fit(text: str, similarity: float, *, is_first: bool) -> float:
    """Writers put the point first, in a paragraph and in a document."""
    return (similarity + OPENING_BONUS * is_first) * min(len(text) / scaled(FULL_SENTENCE, text), 1)
