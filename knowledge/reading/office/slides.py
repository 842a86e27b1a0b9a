"""PPTX: each slide under its title."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from knowledge.reading.glyphs import symbol
from knowledge.reading.numbering import numeral
from knowledge.reading.office.archive import equation, tag
from knowledge.reading.sections import Block
from knowledge.reading.tables import rows, spread
from knowledge.reading.text import joined, raised

NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I", "ea1": "一", "circleNum": "①"}


def read_pptx(data: bytes) -> Iterator[Block]:
    from pptx import Presentation

    for number, slide in enumerate(Presentation(io.BytesIO(data)).slides, start=1):
        # A shape with an equation comes beside a picture of itself, and python-pptx sees neither.
        for both in list(slide.element.iterfind(".//{*}AlternateContent[{*}Choice]")):
            for shape in both.findall("{*}Choice/{*}sp"):
                both.addprevious(shape)
        place, title = f"slide {number}", slide.shapes.title
        yield Block(_flat(title.text_frame) if title is not None else "", level=1, place=place)
        yield from _shapes((shape for shape in slide.shapes if shape != title), place)
        if slide.has_notes_slide and slide.notes_slide.notes_text_frame is not None:
            yield from _paragraphs(slide.notes_slide.notes_text_frame, place)


def _shapes(shapes: Iterable[Any], place: str) -> Iterator[Block]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if hasattr(shape, "shapes"):
            yield from _shapes(shape.shapes, place)
        elif shape.has_text_frame:
            yield from _paragraphs(shape.text_frame, place)
        elif getattr(shape, "has_table", False):
            lines = ([cell for cell in row.cells if not cell.is_spanned] for row in shape.table.rows)
            yield from rows(
                spread([(_flat(c.text_frame), c.span_width, c.span_height) for c in line] for line in lines), place
            )
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart, place)


def _flat(frame: Any) -> str:
    return joined(block.text for block in _paragraphs(frame, ""))


def _paragraphs(frame: Any, place: str) -> Iterator[Block]:
    counts: list[int] = []
    for paragraph in frame.paragraphs:
        element = paragraph._p  # python-pptx has no word for struck-out text, numbers or equations
        if not (text := joined("".join(map(_inline, element)).splitlines())):
            continue
        counts = (counts + [0] * 9)[: paragraph.level + 1]
        automatic = element.find("{*}pPr/{*}buAutoNum")
        counts[-1] = 0 if automatic is None else counts[-1] + 1
        label = _bullet(element) if automatic is None else _number(automatic, counts[-1])
        yield Block(" ".join(f"{label} {text}".split()), place=place, indent=sum(map(bool, counts[:-1])))


def _inline(element: Any) -> str:
    if tag(element) not in ("r", "fld"):
        return "\n" if tag(element) == "br" else "" if tag(element) == "pPr" else equation(element)
    style, text = element.find("{*}rPr"), element.findtext("{*}t") or ""
    if style is None:
        return text
    for font in style.iterfind("*[@typeface]"):
        text = "".join((each >= "\uf000" and symbol(each, font.get("typeface"))) or each for each in text)
    return (
        ""
        if style.get("strike", "noStrike") != "noStrike"
        else raised(text)
        if style.get("baseline", "0") > "0"
        else text
    )


def _bullet(paragraph: Any) -> str:
    """Only one that is a box or a tick says anything."""
    character, font = paragraph.find("{*}pPr/{*}buChar"), paragraph.find("{*}pPr/{*}buFont")
    mark = "" if character is None else character.get("char", "")[:1]
    return mark if mark in "☐☑☒" else symbol(mark, "" if font is None else font.get("typeface", "")) or ""


def _number(automatic: Any, count: int) -> str:
    kind = automatic.get("type", "")
    style = next((first for name, first in NUMERALS.items() if kind.startswith(name)), "1")
    written = numeral(int(automatic.get("startAt", 1)) + count - 1, style)
    return f"({written})" if kind.endswith("ParenBoth") else f"{written})" if kind.endswith("ParenR") else f"{written}."


def _chart(chart: Any, place: str) -> Iterator[Block]:
    if chart.has_title:
        yield from _paragraphs(chart.chart_title.text_frame, place)
    try:
        plots = [(list(plot.categories), list(plot.series)) for plot in chart.plots]
    except (ValueError, NotImplementedError):  # python-pptx cannot read stock, surface and some 3-D charts.
        return
    for categories, series in plots:
        columns = [["" if value is None else f"{value:.15g}" for value in one.values] for one in series]
        header = ["", *(one.name for one in series)]
        yield from rows([header, *zip(categories, *columns, strict=False)], place, headed=1)
