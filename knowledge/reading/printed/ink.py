"""What OCR does not tell, measured in the picture itself: how the text is tilted, and where its spaces are."""

import re
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from knowledge.reading.printed.strikes import INK, runs

Floats = NDArray[np.float32]
DOUBT, STEP = 7, 0.05
"""In degrees: how far off the slant of OCR's boxes may be, as a short word's is, and how finely the tilt is sought."""
SAMPLE = 20_000
SPACE = 0.8
"""A gap that is this share of the line's usual space is one too."""
MAY_PART = re.compile(r"[A-Za-z][A-Za-z\d]|[\d,;][A-Za-z]")
"""Not two digits: a 1 has room on both sides."""


def tilt(shades: Floats, boxes: list[Floats]) -> float:
    """The degrees by which the text falls to the right: at that slope, its letters' edges gather in the fewest rows."""
    is_text = np.zeros(shades.shape, bool)
    for box in boxes:
        (left, top), (right, bottom) = box.min(axis=0).astype(int), box.max(axis=0).astype(int)
        is_text[top:bottom, left:right] = True
    edges = np.abs(np.diff(shades, axis=0)) * is_text[1:]
    points = np.argwhere(edges > INK * edges.max(initial=0))
    if not len(points):
        return 0
    down, across = points[:: 1 + len(points) // SAMPLE].T

    def sharpness(angle: float) -> int:
        rows = np.round(down - across * np.tan(np.radians(angle))).astype(int)
        return int(np.square(np.bincount(rows - rows.min())).sum())

    run, fall = np.sum([box[1] - box[0] for box in boxes], axis=0)
    rough, reach = round(np.degrees(np.arctan2(fall, run)) / STEP), round(DOUBT / STEP)
    return round(max((STEP * step for step in sorted(range(rough - reach, rough + reach), key=abs)), key=sharpness), 2)


def spaced(text: str, middles: Floats, shades: Floats) -> str:
    """A line with the spaces that OCR dropped, as in "than72". `middles` are where its letters stand in its picture."""
    words = text.split()
    letters, spaces = "".join(words), set(accumulate(map(len, words[:-1])))
    if not (spaces and shades.size and len(middles) == len(letters)):
        return text
    ink = np.abs(shades - np.median(shades)).max(axis=0)
    gaps, reach = runs(ink < INK * ink.max(), 1), np.ptp(middles) / len(text) / 2

    def take_gap(at: int) -> int:
        """The width of the widest gap before a letter. No other letter can have it then."""
        near = (gap for gap in gaps if middles[at - 1] - reach < sum(gap) / 2 < middles[at] + reach)
        if not (widest := max(near, key=lambda gap: gap[1] - gap[0], default=None)):
            return 0
        gaps.remove(widest)
        return widest[1] - widest[0]

    least = max(SPACE * np.median([take_gap(at) for at in spaces]), len(shades) / 6)
    # Letters that stand far apart come first, since a gap is near to more than one pair.
    for at in (np.argsort(-np.diff(middles)) + 1).tolist():
        if at not in spaces and MAY_PART.match(letters, at - 1) and take_gap(at) >= least:
            spaces.add(at)
    return " ".join(letters[start:end] for start, end in pairwise([0, *sorted(spaces), len(letters)]))
