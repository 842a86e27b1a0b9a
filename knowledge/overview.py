"""The passages and sentences that stand for a whole document."""

import numpy as np

from knowledge.encoder import unit
from knowledge.index import Item, Shelf
from knowledge.records import Passage, Sentence

PARTS = 6
FULL_SENTENCE = 8
"""With fewer keywords, a sentence is likely a title or a caption."""
OPENING_BONUS = 0.1


def overview(shelf: Shelf) -> list[Passage]:
    """From each part of a document in turn, the passage with the sentence that is most like the whole."""
    items = [item for segment in shelf for item in segment.items]
    if not items:
        return []
    vectors = np.concatenate([segment.vectors for segment in shelf])
    centre = unit(vectors.mean(axis=0))
    chosen = []
    for rows in np.array_split(np.arange(len(items)), min(PARTS, len(items))):
        likeliest = rows[np.argsort(-(vectors[rows] @ centre))[:20]]
        passages = (_passage(items[row], centre, is_first=row == 0) for row in {rows[0], *likeliest})
        chosen.append(max(passages, key=lambda passage: passage.score))
    return chosen


def _passage(item: Item, centre: np.ndarray, *, is_first: bool) -> Passage:
    piece = item.piece
    keywords = np.bincount(item.sentence_of, minlength=len(piece.sentences) + 1)[1:]
    scores = unit(item.sentence_vectors.astype(np.float32)) @ centre * np.minimum(keywords / FULL_SENTENCE, 1)
    # Writers put the point first, in a paragraph and in a document.
    scores[0] += OPENING_BONUS * (1 + is_first)
    sentences = tuple(map(Sentence, piece.sentences, scores.tolist()))
    return Passage(item.record.name, piece.text, piece.place, float(np.clip(scores.max(), 0, 1)), sentences)
