"""HTML, parsed as a browser does."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from knowledge.reading.counters import STYLES, numbers_of
from knowledge.reading.numbering import numeral
from knowledge.reading.sections import BULLET, TICKED, UNTICKED, Block
from knowledge.reading.tables import rows, spread
from knowledge.reading.text import decoded, joined, raised

HEADING = re.compile(r"h[1-6]")
INLINE = re.compile(
    r"a|abbr|b|bdi|big|cite|code|data|del|dfn|em|font|i|img|ins|kbd|label|mark|nobr|q|s|samp|small|span|strike|strong"
    r"|su[bp]|time|tt|u|var|wbr"
)
STRUCK = ("s", "strike", "del")
NOT_PROSE = (
    "title, script, style, template, noscript, svg, iframe, nav, button, datalist, annotation, [hidden], "
    "[role=navigation], a.headerlink, a.hash-link, a[href^='#footnote-'], a[href^='#endnote-']"
)
UNSEEN = re.compile(r"line-through|display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
RULE = re.compile(r"([^{}]+)\{([^{}]*)\}")
UNREAD_INPUTS = ("hidden", "password", "submit", "reset", "button", "image", "file")
MATH = {"mfrac": "{}/{}", "msup": "{}^{}", "msub": "{}_{}", "msubsup": "{}_{}^{}", "mroot": "{}^(1/{})"}


def read_html(data: bytes) -> Iterator[Block]:
    return html_blocks(decoded(data))


def html_blocks(source: str) -> Iterator[Block]:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    page = LexborHTMLParser(source)

    def select(selector: str) -> list[int]:
        with suppress(SelectolaxError):
            return [node.mem_id for node in page.css(selector.strip())]
        return []

    # What a style sheet hides, a script may show, as in tabs and folds. What it strikes out is out.
    rules = [rule for sheet in page.css("style") for rule in RULE.findall(re.sub(r"(?s)/\*.*?\*/", "", sheet.text()))]
    left_out = {node.mem_id for node in page.css("[style]") if UNSEEN.search(node.attributes["style"] or "")}
    for selector in (NOT_PROSE, *STRUCK, *(selector for selector, style in rules if "line-through" in style)):
        left_out.update(select(selector))
    return PageReader(left_out, numbers_of(page.root, rules, select)).blocks(page.root)


class PageReader:
    def __init__(self, left_out: set[int], numbers: dict[int, str]) -> None:
        self._left_out, self._numbers = left_out, numbers

    def blocks(self, root: Any) -> Iterator[Block]:
        """The runs of text between block elements. Unclosed tags nest deeply, so this keeps a stack of its own."""
        run, label, indent, labels = "", "", 0, dict[int, str]()
        waiting = self._children(root)[::-1]
        while waiting or run:
            node = waiting.pop() if waiting else None
            if node and (text := self._inline(node)) is not None:
                run += text
                continue
            if node and INLINE.fullmatch(node.tag):
                waiting += self._children(node)[::-1]
                continue
            if text := _collapsed(run):
                text = f"{label} {text}".removeprefix(f"{BULLET} " if text[0] in (TICKED, UNTICKED) else " ")
                yield Block(text, indent=indent if label else 0)
                label = ""
            run = ""
            if node and (whole := self._whole(node)) is not None:
                yield from whole
            elif node:
                labels |= self._labels(node) if node.tag == "ol" else {}
                label = labels.pop(node.mem_id, BULLET) if node.tag == "li" else label
                label = self._numbers.get(node.mem_id, label)
                indent = _lists_around(node) - 1 if node.tag == "li" else indent
                waiting += [None, *self._children(node)[::-1]]
            elif not waiting or (waiting[-1] and waiting[-1].tag == "li"):
                label = ""

    def _children(self, node: Any) -> list[Any]:
        return [child for child in node.iter(include_text=True) if child.mem_id not in self._left_out]

    def _inline(self, node: Any) -> str | None:
        """The text of an element that has no other inside it to read."""
        match node.tag:
            case "-text" | "textarea":
                return str(node.text())
            case "sup":
                return raised(node.text())
            case "math":
                return _equation(node)
            case "select":
                return f" {', '.join(each.text() for each in node.css('[selected]') or node.css('option')[:1])} "
            case "input":
                if (kind := (node.attributes.get("type") or "").lower()) in ("checkbox", "radio"):
                    return f" {TICKED if 'checked' in node.attributes else UNTICKED} "
                return "" if kind in UNREAD_INPUTS else f" {node.attributes.get('value') or ''} "
        return "" if (node.tag or "-").startswith(("-", "_", "!")) else None

    def _whole(self, node: Any) -> Iterator[Block] | None:
        if HEADING.fullmatch(node.tag) and len(text := self._flat(node)) < 500:  # or it was never closed
            return iter([Block(f"{self._numbers.get(node.mem_id, '')} {text}".strip(), level=int(node.tag[1]))])
        if node.tag == "pre":
            return iter([Block(node.text(), is_code=True)])
        if node.tag == "dt":
            return iter([Block(f"{self._flat(node).rstrip(':：')}:")])
        if node.tag == "table" and not any(child.css_first("table, h1, h2") for child in node.iter()):
            return self._table(node)
        return None  # This takes in a table that only lays out the page.

    def _flat(self, node: Any) -> str:
        return (
            "" if node.mem_id in self._left_out else " ".join(block.text for block in self.blocks(node) if block.text)
        )

    def _labels(self, listing: Any) -> dict[int, str]:
        items, given = [child for child in listing.iter() if child.tag == "li"], listing.attributes
        styled = next((first for name, first in STYLES.items() if name in (given.get("style") or "")), None)
        step = -1 if "reversed" in given else 1
        number, labels = _whole_number(given.get("start"), len(items) if step < 0 else 1) - step, {}
        for item in items:
            number = _whole_number(item.attributes.get("value"), number + step)
            labels[item.mem_id] = f"{numeral(number, styled or given.get('type') or '1')}."
        return labels

    def _table(self, table: Any) -> Iterator[Block]:
        shown = (line for line in table.css("tr") if self._left_out.isdisjoint((line.mem_id, line.parent.mem_id)))
        lines = [[cell for cell in line.iter() if cell.tag in ("th", "td")] for line in shown]
        if caption := table.css_first("caption"):
            yield Block(self._flat(caption))
        kinds = [[cell.tag for cell in line] for line in lines]
        if all(kind == ["th", "td"] * (len(kind) // 2) for kind in kinds):
            yield from rows(self._grid(lines), sideways=True)
        else:
            heads = next((at for at, kind in enumerate(kinds) if set(kind[bool(at == 0) :]) != {"th"}), 1)
            yield from rows(self._grid(lines), headed=heads if max(map(len, lines)) > 1 else 0)

    def _grid(self, lines: list[list[Any]]) -> list[list[str]]:
        return spread(
            [(self._flat(cell), _span(cell, "colspan"), _span(cell, "rowspan")) for cell in line] for line in lines
        )


def _collapsed(text: str) -> str:
    return re.sub(r"[ \t\xa0]+", " ", joined(text.replace("\u200b", "").splitlines()))


def _lists_around(node: Any) -> int:
    """The numbered ones, but at least one. Unclosed tags nest without end, so only the nearest count."""
    count = 0
    for _ in range(12):
        node = node.parent or node
        count += node.tag == "ol"
    return max(count, 1)


def _span(cell: Any, name: str) -> int:
    return _whole_number(cell.attributes.get(name), 1)


def _whole_number(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r"-?\d{1,9}", text) else default


def _equation(node: Any) -> str:
    parts = [_equation(child) for child in node.iter() if not child.tag.startswith("annotation")]
    tight = [part if re.fullmatch(r"[\w.]*", part) else f"({part})" for part in parts or [""]]
    if node.tag in MATH and len(parts) == MATH[node.tag].count("{}"):
        return MATH[node.tag].format(*tight)
    return f"√({''.join(parts)})" if node.tag == "msqrt" else "".join(parts) if parts else str(node.text()).strip()
