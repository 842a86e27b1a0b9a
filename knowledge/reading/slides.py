"""PPTX: each slide under its title."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from knowledge.reading.sections import Block
from knowledge.reading.tables import rows
from knowledge.reading.text import joined


def read_pptx(data: bytes) -> Iterator[Block]:
    from pptx import Presentation

    for number, slide in enumerate(Presentation(io.BytesIO(data)).slides, start=1):
        place, title = f"slide {number}", slide.shapes.title
        yield Block(joined(title.text.splitlines()) if title is not None else "", level=1, place=place)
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
            yield from rows(([cell.text for cell in row.cells] for row in shape.table.rows), place)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart, place)


def _paragraphs(frame: Any, place: str) -> Iterator[Block]:
    return (Block(joined(paragraph.text.splitlines()), place=place) for paragraph in frame.paragraphs)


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
        yield from rows([header, *zip(categories, *columns, strict=False)], place, headed=True)
