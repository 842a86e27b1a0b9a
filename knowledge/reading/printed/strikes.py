"""Finds what is struck out in a picture of a page, since OCR reads straight through the line."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL.Image import Image

LOWEST = 22
"""In pixels. In a lower line of text, the letters' own strokes run together and look like a strike."""
INK, CLEAN = 0.4, 0.12
"""In shares of a line's darkest shade."""
STRIKE = 1.0
"""The shortest line that strikes text out, in heights of the text. A dash or 一 is shorter."""
GAPS = 3
"""Between strokes, at the least."""

Area = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""


def struck(picture: "Image", lines: Sequence[Area]) -> Iterator[Area]:
    """Where a thin, level line runs through letters, and across the clean paper between them."""
    grey = np.asarray(picture.convert("L"), np.float32)
    for left, top, right, bottom in lines:
        shades, height = grey[top:bottom, left:right], bottom - top
        if height < LOWEST or not shades.size:
            continue
        paper, near = np.percentile(shades, 75), max(2, round(height / 10))
        ink = (paper - shades) / max(paper - shades.min(), 1)
        is_struck = np.zeros(ink.shape[1], bool)
        for row in range(height * 35 // 100, min(height * 65 // 100, len(ink) - near)):
            for start, end in runs(ink[row] > INK, STRIKE * height):
                is_struck[start:end] |= _crosses_letters(ink[[row - near, row + near], start:end])
        yield from ((left + start, top, left + end, bottom) for start, end in runs(is_struck, 1))


def runs(flags: NDArray[np.bool_], least: float) -> list[list[int]]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    return list(edges[edges[:, 1] - edges[:, 0] >= least].tolist())


def _crosses_letters(sides: NDArray[np.float32]) -> bool:
    """Given the ink just above a line and just below it."""
    is_bare = sides.max(axis=0) < CLEAN
    return bool((sides > INK).mean(axis=1).min() > 0.1 and is_bare.mean() > 0.15 and len(runs(is_bare, 1)) >= GAPS)
