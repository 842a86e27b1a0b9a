"""Text in pictures, in English and Chinese. The engine is loaded when it is first needed."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from statistics import fmean, median
from typing import TYPE_CHECKING, Any

import numpy as np

from knowledge.reading.printed.ink import Floats, spaced, tilt
from knowledge.reading.printed.layout import COLUMN_GAP, Line, PrintedPage, is_marker, page_blocks
from knowledge.reading.printed.strikes import Area, struck
from knowledge.reading.sections import Block, Layout, ReadingJob, Unreadable
from knowledge.reading.text import joined

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 64_000_000
LONGEST_SIDE = 2000
"""In pixels. The engine reads no more."""
NARROWEST = 100
"""A picture that is more times as long as it is wide would be a few pixels wide by then."""
STRIP = 4
"""One that is more times as long is padded, since the engine enlarges a picture until its shorter side is 736."""
GROUNDS, CONTRAST = (255, 0, 128), 64
"""The shades that may show through a transparent picture, and how far a shade must be from one to stand out."""
LEGIBLE = 0.8
"""A page whose lines the engine is less sure of than this, on average, counts as not read."""
SURE = 0.93
"""Less than this, and the page may be upside down."""
NOISE = 0.5
"""A line that it is less sure of than this is no text."""
LEFT_OUT = "[…]"
"""Stands for what is struck out. A smudge may pass for a strike, so the loss is shown."""


@dataclass(frozen=True)
class RecognizedText:
    """A piece of text as the engine gives it."""

    text: str
    score: float
    corners: Floats
    """Clockwise from the top left."""
    middles: Floats
    """Of its letters."""

    @property
    def area(self) -> Area:
        left, top, right, bottom = (max(0, int(side)) for side in (*self.corners.min(0), *self.corners.max(0)))
        return left, top, right, bottom


def read_picture(data: bytes, job: ReadingJob) -> Iterator[Block | Layout]:
    page = scanned(opened(data), 1)
    job.turned(1, 1)
    return page_blocks([page])


def opened(data: bytes) -> "Image":
    """The right way up, opaque, and no larger than is of use."""
    from PIL import Image, ImageOps

    try:
        picture: Image.Image = Image.open(io.BytesIO(data), formats=["PNG", "JPEG"])
    except Image.DecompressionBombError:
        check_pixels(MAX_PIXELS + 1)
        raise
    check_pixels(picture.width * picture.height)
    if max(picture.size) > NARROWEST * min(picture.size):
        raise Unreadable("too_narrow", limit=NARROWEST)
    if picture.mode == "I;16":  # which `convert` would clip to white
        picture = picture.point(lambda shade: shade / 256).convert("L")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    picture = ImageOps.exif_transpose(picture).convert("RGBA")
    return Image.alpha_composite(Image.new("L", picture.size, _ground(picture)).convert("RGBA"), picture).convert("RGB")


def _ground(picture: "Image") -> int:
    """The shade that hides the least of what borders on a picture's transparent parts."""
    shades, opacity = np.moveaxis(np.asarray(picture.convert("LA"), np.int16), 2, 0)
    is_drawn = opacity > opacity.max() / 2
    outline = shades[is_drawn & ~(np.roll(is_drawn, 1, axis=1) & np.roll(is_drawn, -1, axis=1))]
    return min(GROUNDS, key=lambda ground: np.count_nonzero(abs(outline - ground) < CONTRAST))


def check_pixels(pixels: int) -> None:
    if pixels > MAX_PIXELS:
        raise Unreadable("too_many_pixels", limit=MAX_PIXELS // 10**6)


def scanned(picture: "Image", number: int) -> PrintedPage:
    """A page that is not upright, or has struck-out text, is read again once that is mended."""
    turns, found = _upright(picture)
    angle, picture, found = _levelled(picture.rotate(90 * turns, expand=True), found)
    if gone := list(struck(picture, [each.area for each in found])):
        found = _read(_without(picture, gone))
    page = PrintedPage(number, picture.width, picture.height, [], is_scan=True, turns=turns + angle / 90)
    if _sureness(found := [each for each in found if each.score >= NOISE]) >= LEGIBLE:
        pieces = [_piece(each, picture) for each in found]
        usual = median(piece.size for piece in pieces)
        marks = [Line((LEFT_OUT,), left, right, top, bottom, usual) for left, top, right, bottom in gone]
        columns = _columns([*pieces, *marks], picture.width)
        page.lines = [_line(row, usual) for column in columns for row in _rows(column)]
    return page


def turned(picture: "Image", degrees: float) -> "Image":
    """To the left."""
    from PIL.Image import Resampling

    return picture.rotate(degrees, Resampling.BICUBIC, expand=True, fillcolor=_paper(picture))


@cache
def engine() -> Any:
    """Its turning over of single lines is off: it turns some that were upright, and leaves a page's order wrong."""
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False, "Global.text_score": 0})


def _upright(picture: "Image") -> tuple[int, list[RecognizedText]]:
    """How often the picture must be turned to the left, and what is read then."""
    found = _read(picture)
    turns = int(sum(bottom - top - (right - left) for left, top, right, bottom in (each.area for each in found)) > 0)
    found = _read(picture.rotate(90, expand=True)) if turns else found
    if not found or _sureness(found) >= SURE:
        return turns, found
    other = _read(picture.rotate(90 * (turns + 2), expand=True))
    return (turns + 2, other) if _sureness(other) > _sureness(found) else (turns, found)


def _levelled(picture: "Image", found: list[RecognizedText]) -> tuple[float, "Image", list[RecognizedText]]:
    """The tilt, and the picture and its text without it. The engine reads a tilted line well, so it reads only once."""
    angle = tilt(np.asarray(picture.convert("L"), np.float32), [each.corners for each in found])
    level, cos, sin = turned(picture, angle), np.cos(np.radians(angle)), np.sin(np.radians(angle))

    def moved(points: Floats) -> Floats:
        about_the_middle = (points - np.divide(picture.size, 2)) @ [[cos, -sin], [sin, cos]]
        return np.asarray(about_the_middle + np.divide(level.size, 2), np.float32)

    return angle, level, [replace(each, corners=moved(each.corners), middles=moved(each.middles)) for each in found]


def _read(picture: "Image") -> list[RecognizedText]:
    from PIL.ImageOps import expand

    right, below = (max(0, max(picture.size) // STRIP - side) for side in picture.size)
    padded = expand(picture, (0, 0, right, below), _paper(picture))
    found = engine()(padded, return_word_box=True, return_single_char_box=True)
    pieces = zip(found.txts, found.scores, found.boxes, found.word_results, strict=True) if found.txts else ()
    return [
        RecognizedText(text.strip(), score, corners, np.mean([box for *_, box in letters], axis=1))
        for text, score, corners, letters in pieces
    ]


def _sureness(found: list[RecognizedText]) -> float:
    return fmean(each.score for each in found) if found else 0


def _paper(picture: "Image") -> tuple[int, ...]:
    from PIL.ImageStat import Stat

    return tuple(Stat(picture).median)


def _without(picture: "Image", areas: list[Area]) -> "Image":
    blanked, paper = picture.copy(), _paper(picture)
    for area in areas:
        blanked.paste(paper, area)
    return blanked


def _piece(found: RecognizedText, picture: "Image") -> Line:
    (left, top, right, bottom), down = found.area, found.corners[:, 1].tolist()
    height = (down[3] - down[0] + down[2] - down[1]) / 2  # which a slanted line's box would overstate
    shades = np.asarray(picture.crop(found.area).convert("L"), np.float32)
    return Line((spaced(found.text, found.middles[:, 0] - left, shades),), left, right, top, bottom, height)


def _columns(pieces: list[Line], width: float) -> Iterator[list[Line]]:
    """Two columns of prose, one after the other. A line across both ends them. A table's cells are too short."""
    long = [piece for piece in pieces if piece.right - piece.left > width / 4]

    def sides(gutter: float) -> int:
        return min(sum(piece.right < gutter for piece in long), sum(piece.left > gutter for piece in long))

    gutter = max((width * share / 100 for share in range(35, 66)), key=sides)
    if sides(gutter) < max(4, len(long) / 5):
        yield pieces
        return
    left, right = list[Line](), list[Line]()
    for piece in sorted(pieces, key=lambda piece: piece.top):
        if piece.left < gutter < piece.right:
            yield from (left, right, [piece])
            left, right = [], []
        else:
            (left if piece.right <= gutter else right).append(piece)
    yield from (left, right)


def _rows(pieces: list[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for piece in sorted(pieces, key=lambda piece: piece.top + piece.bottom):
        last = rows[-1][-1] if rows else None
        if last and (piece.top + piece.bottom - last.top - last.bottom) < min(piece.size, last.size):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def _line(row: list[Line], usual: float) -> Line:
    cells = [row[0].text]
    for before, piece in pairwise(row):
        if piece.left - before.right > COLUMN_GAP * usual / 2 and not (len(cells) == 1 and is_marker(cells[0])):
            cells.append(piece.text)
        else:
            cells[-1] = joined([cells[-1], piece.text])
    size = median(piece.size for piece in row)
    size = size if size > 1.45 * usual else usual  # A box's height says little of the type's, short of a heading's.
    top, bottom = min(piece.top for piece in row), max(piece.bottom for piece in row)
    return Line(tuple(cells), row[0].left, max(piece.right for piece in row), top, bottom, size, first_word=2 * size)
