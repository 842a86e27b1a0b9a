"""DOCX, as Word shows it once all changes are accepted."""

import io
import re
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from knowledge.reading.glyphs import symbol
from knowledge.reading.numbering import numeral
from knowledge.reading.office.archive import attribute, equation, is_on, of_kind, part, tag, value
from knowledge.reading.sections import BULLET, TICKED, UNTICKED, Block
from knowledge.reading.tables import MAX_SPAN, MergedAcross, rows
from knowledge.reading.text import raised

GONE = ("del", "moveFrom", "Fallback", "sdtPr", "instrText", "rt", "pPr", "rPr")
"""Nothing inside these is read as text."""
UNSEEN = ("strike", "dstrike", "vanish")
SPACING = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
NUMERALS = {
    "decimalZero": "01",
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "ideographTraditional": "甲",
    "decimalEnclosedCircle": "①",
    "decimalEnclosedCircleChinese": "①",
    **dict.fromkeys(
        ("chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCountingThousand"), "一"
    ),
}
PAGE_NUMBER = re.compile(r"[\W\d]*(?:page|第)?[\W\d]*(?:of|页|共|[\W\d])*", re.IGNORECASE)


def read_docx(data: bytes) -> Iterator[Block]:
    with ZipFile(io.BytesIO(data)) as archive:
        [main] = of_kind(archive, "", "officeDocument") or ["word/document.xml"]

        def parts(*kinds: str) -> list[Any]:
            return [part(archive, name) for kind in kinds for name in of_kind(archive, main, kind)]

        reader = WordReader([each for root in parts("styles", "numbering") for each in root])
        [body] = part(archive, main).iterfind("{*}body")
        yield from reader.blocks(body)
        yield Block("", level=1)
        for notes in parts("footnotes", "endnotes"):
            yield from reader.blocks(notes)
        margins = dict.fromkeys(block.text for root in parts("header", "footer") for block in reader.blocks(root))
        yield from (Block(text) for text in margins if not PAGE_NUMBER.fullmatch(text))


class WordReader:
    def __init__(self, definitions: list[Any]) -> None:
        def by(kind: str, key: str) -> dict[str | None, Any]:
            return {attribute(each, key): each for each in definitions if tag(each) == kind}

        self._styles = by("style", "styleId")
        self._lists, self._schemes = by("num", "numId"), by("abstractNum", "abstractNumId")
        self._counts: dict[str | None, dict[int, int]] = {}
        self._begun: set[tuple[str | None, int]] = set()

    def blocks(self, parent: Any) -> Iterator[Block]:
        for child in parent:
            if (kind := tag(child)) == "p":
                yield from self._paragraph(child)
            elif kind == "tbl":
                yield from self._table(child)
            elif kind not in GONE:
                yield from self.blocks(child)

    def _paragraph(self, paragraph: Any) -> Iterator[Block]:
        style = value(paragraph, "pPr/pStyle")
        layers, boxes = [paragraph, *self._based_on(style)], list[Any]()
        text = re.sub(r"[ \xa0]+", " ", "".join(self._inline(paragraph, layers[1:], boxes))).strip()
        if paragraph.find("{*}pPr/{*}rPr/{*}del") is None or text:
            number = self._number(layers)  # A struck-out clause still takes its number.
            level, depth = self._level(style, layers), int(_inherited(layers, "pPr/numPr/ilvl") or 0)
            yield Block(f"{number} {text}".strip(), level, indent=min(depth, 9)) if text else Block("")
        for box in boxes:
            yield from self.blocks(box)

    def _inline(self, parent: Any, styles: list[Any], boxes: list[Any]) -> Iterator[str]:
        for child in parent:
            match kind := tag(child):
                case "r":
                    yield self._run(child, styles, boxes)
                case "t":
                    yield child.text or ""
                case "txbxContent":
                    boxes.append(child)
                case "oMath":
                    yield equation(child)
                case "checkBox":
                    state = next(
                        (each for name in ("checked", "default") for each in child.iterfind(f"{{*}}{name}")), None
                    )
                    yield f"{TICKED if is_on(state) else UNTICKED} "
                case "ddList":
                    entries = [attribute(entry) or "" for entry in child.iterfind("{*}listEntry")]
                    yield from entries[int(value(child, "result") or 0) :][:1]
                case "sym":
                    yield symbol(chr(int(attribute(child, "char") or "20", 16)), attribute(child, "font") or "") or ""
                case _ if kind in SPACING:
                    yield SPACING[kind]
                case _ if kind not in GONE and child.find("{*}sdtPr/{*}showingPlcHdr") is None:
                    yield from self._inline(child, styles, boxes)

    def _run(self, run: Any, styles: list[Any], boxes: list[Any]) -> str:
        layers = [run, *self._based_on(value(run, "rPr/rStyle")), *styles]
        own = {tag(each): each for layer in reversed(layers) for each in layer.iterfind("{*}rPr/*")}
        if any(is_on(own.get(name)) for name in UNSEEN):
            return ""
        text = "".join(self._inline(run, styles, boxes))
        if (font := attribute(own.get("rFonts"), "ascii") or "").startswith("Wingdings"):
            text = "".join(symbol(character, font) or character for character in text)
        return raised(text) if attribute(own.get("vertAlign")) == "superscript" else text

    def _based_on(self, style: str | None) -> list[Any]:
        chain: list[Any] = []
        while style in self._styles and self._styles[style] not in chain:
            chain.append(self._styles[style])
            style = value(chain[-1], "basedOn")
        return chain

    def _level(self, style: str | None, layers: list[Any]) -> int:
        names = [style or "", *(value(layer, "name") or "" for layer in layers[1:2])]
        if named := next(filter(None, (re.fullmatch(r"heading ?(\d)|title", name.lower()) for name in names)), None):
            return int(named[1] or 1)
        return (int(_inherited(layers, "pPr/outlineLvl") or 9) + 1) % 10

    def _number(self, layers: list[Any]) -> str:
        """Lists that share a scheme count on together, unless one says where it starts."""
        id, depth = _inherited(layers, "pPr/numPr/numId"), int(_inherited(layers, "pPr/numPr/ilvl") or 0)
        if id is None or id not in self._lists:
            return ""
        own, scheme = self._lists[id], value(self._lists[id], "abstractNumId")
        defined = [*self._schemes.get(scheme, own).iterfind("{*}lvl"), *own.iterfind("{*}lvlOverride/{*}lvl")]
        levels = {int(attribute(level, "ilvl") or 0): level for level in defined}
        if depth not in levels:
            return BULLET
        level, counts = levels[depth], self._counts.setdefault(scheme, {})
        pattern = value(level, "lvlText") or ""
        if value(level, "numFmt") == "bullet":
            font = attribute(level.find("{*}rPr/{*}rFonts"), "ascii") or ""
            return pattern if pattern in (TICKED, UNTICKED, "☑") else symbol(pattern[:1] or " ", font) or BULLET
        starts = {at: int(value(each, "start") or 1) for at, each in levels.items()}
        counts[depth] = counts.get(depth, starts[depth] - 1) + 1
        for override in own.iterfind("{*}lvlOverride[{*}startOverride]") if (id, depth) not in self._begun else ():
            if attribute(override, "ilvl") == str(depth):
                counts[depth] = int(value(override, "startOverride") or 1)
        self._begun.add((id, depth))
        for deeper in [at for at in counts if at > depth and value(levels.get(at, level), "lvlRestart") != "0"]:
            del counts[deeper]

        def written(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            style = None if is_on(level.find("{*}isLgl")) else value(levels.get(at, level), "numFmt")
            return (
                ""
                if style == "none"
                else numeral(counts.setdefault(at, starts.get(at, 1)), NUMERALS.get(style or "", "1"))
            )

        return re.sub(r"%(\d)", written, pattern)

    def _table(self, table: Any) -> Iterator[Block]:
        grid: list[list[str]] = []
        lines = [line for line in _own(table, "tr") if line.find("{*}trPr/{*}del") is None]
        if table.find(".//{*}tbl") is not None or all(len(list(_own(line, "tc"))) == 1 for line in lines):
            yield from self.blocks(table)  # It only lays out the page.
            return
        for line in lines:
            row = [""] * min(int(value(line, "trPr/gridBefore") or 0), MAX_SPAN)
            for cell in _own(line, "tc"):
                text = " ".join(block.text for block in self.blocks(cell) if block.text)
                if grid and (merge := cell.find("{*}tcPr/{*}vMerge")) is not None and attribute(merge) != "restart":
                    text = "".join(grid[-1][len(row) :][:1])
                row += [text, *[MergedAcross(text)] * (min(int(value(cell, "tcPr/gridSpan") or 1), MAX_SPAN) - 1)]
            grid.append(row)
        yield from rows(grid, headed=sum(is_on(line.find("{*}trPr/{*}tblHeader")) for line in lines[:3]))


def _inherited(layers: list[Any], path: str) -> str | None:
    return next((found for layer in layers if (found := value(layer, path)) is not None), None)


def _own(parent: Any, kind: str) -> Iterator[Any]:
    """Its rows or cells, also those inside a content control."""
    for child in parent:
        if tag(child) == kind:
            yield child
        elif tag(child) in ("sdt", "sdtContent", "customXml", "ins"):
            yield from _own(child, kind)
