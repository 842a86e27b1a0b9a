"""Text in pictures, in English and Chinese. The engine is loaded when it is first needed."""

import io
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from statistics import fmean, median
from typing import TYPE_CHECKING, Any

from knowledge.reading.layout import COLUMN_GAP, Line, Page, is_marker, page_blocks
from knowledge.reading.sections import Block, Job, Layout, Unreadable
from knowledge.reading.strikes import Area, struck
from knowledge.reading.text import joined

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 64_000_000
LONGEST_SIDE = 2000
"""In pixels. The engine reads no more."""
LEGIBLE = 0.8
"""A page whose lines the engine is less sure of than this, on average, counts as not read."""
SURE = 0.93
"""Less than this, and the page may be upside down."""
NOISE = 0.5
"""A line that it is less sure of than this is no text."""
LEFT_OUT = "[…]"
"""Stands for what is struck out. A smudge may pass for a strike, so the loss is shown."""

Found = list[tuple[Line, float]]
"""Pieces of text, each with how sure the engine is of it."""


def read_picture(data: bytes, job: Job) -> Iterator[Block | Layout]:
    page = scanned(opened(data), 1)
    job.turned(1, 1)
    return page_blocks([page])


def opened(data: bytes) -> "Image":
    """The right way up, on white, and no larger than is of use."""
    from PIL import Image, ImageOps

    try:
        picture: Image.Image = Image.open(io.BytesIO(data), formats=["PNG", "JPEG"])
    except Image.DecompressionBombError:
        check_pixels(MAX_PIXELS + 1)
        raise
    check_pixels(picture.width * picture.height)
    if picture.mode == "I;16":  # which `convert` would clip to white
        picture = picture.point(lambda shade: shade / 256).convert("L")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    picture = ImageOps.exif_transpose(picture).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")


def check_pixels(pixels: int) -> None:
    if pixels > MAX_PIXELS:
        raise Unreadable("too_many_pixels", limit=MAX_PIXELS // 10**6)


def scanned(picture: "Image", number: int) -> Page:
    """A page that is not upright, or has struck-out text, is read again once that is mended."""
    turns, found = _upright(picture)
    picture = picture.rotate(90 * turns, expand=True)
    if gone := list(struck(picture, [_area(piece) for piece, _ in found])):
        found = _read(_without(picture, gone))
    page = Page(number, picture.width, picture.height, [], is_scan=True, turns=turns)
    if _sureness(found := [(piece, score) for piece, score in found if score >= NOISE]) >= LEGIBLE:
        usual = median(piece.size for piece, _ in found)
        marks = [Line((LEFT_OUT,), left, right, top, bottom, usual) for left, top, right, bottom in gone]
        columns = _columns([*(piece for piece, _ in found), *marks], picture.width)
        page.lines = [_line(row, usual) for column in columns for row in _rows(column)]
    return page


@cache
def engine() -> Any:
    """Its turning over of single lines is off: it turns some that were upright, and leaves a page's order wrong."""
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False, "Global.text_score": 0})


def _upright(picture: "Image") -> tuple[int, Found]:
    """How often the picture must be turned to the left, and what is read then."""
    found = _read(picture)
    turns = int(sum(piece.bottom - piece.top - (piece.right - piece.left) for piece, _ in found) > 0)
    found = _read(picture.rotate(90, expand=True)) if turns else found
    if not found or _sureness(found) >= SURE:
        return turns, found
    other = _read(picture.rotate(90 * (turns + 2), expand=True))
    return (turns + 2, other) if _sureness(other) > _sureness(found) else (turns, found)


def _read(picture: "Image") -> Found:
    found = engine()(picture)
    pieces = zip(found.txts, found.boxes.tolist(), found.scores, strict=True) if found.txts else ()
    return [(_piece(text, box), score) for text, box, score in pieces if text.strip()]


def _sureness(found: Found) -> float:
    return fmean(score for _, score in found) if found else 0


def _area(piece: Line) -> Area:
    return int(piece.left), int(piece.top), int(piece.right), int(piece.bottom)


def _without(picture: "Image", areas: list[Area]) -> "Image":
    from PIL.ImageStat import Stat

    blanked, paper = picture.copy(), tuple(Stat(picture).median)
    for area in areas:
        blanked.paste(paper, area)
    return blanked


def _piece(text: str, corners: list[list[float]]) -> Line:
    across, down = zip(*corners, strict=True)
    height = (down[3] - down[0] + down[2] - down[1]) / 2  # which a slanted line's box would overstate
    return Line((text.strip(),), min(across), max(across), min(down), max(down), height)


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
