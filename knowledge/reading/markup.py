"""HTML and Markdown; and DOCX, which mammoth turns into HTML."""

import io
import re
from collections.abc import Iterator
from typing import Any

from knowledge.reading.sections import BULLET, Block, labelled
from knowledge.reading.tables import rows
from knowledge.reading.text import decoded, joined

HEADING = re.compile(r"h[1-6]")
INLINE = re.compile(
    r"a|abbr|b|bdi|big|cite|code|data|del|dfn|em|font|i|img|ins|kbd|label|mark|q|s|samp|small|span|strong|su[bp]"
    r"|time|tt|u|var|wbr"
)
NOT_PROSE = (
    "title, script, style, template, noscript, svg, iframe, nav, button, select, [hidden], [role=navigation], "
    "a.headerlink, a.hash-link, a[href^='#footnote-'], a[href^='#endnote-']"
)
WORD_STYLES = "p[style-name='Title'] => h1:fresh"
TEMPLATE_TAG = re.compile(r"\{%[^%]{0,500}%\}|\{\{[<%][^{}]{0,500}[%>]\}\}")
"""What a site generator replaces in a page with front matter. Its readers never see it."""
MAX_SPAN = 200
"""The most rows or columns that one cell is spread over."""


def read_html(data: bytes) -> Iterator[Block]:
    return _html(decoded(data))


def read_docx(data: bytes) -> Iterator[Block]:
    import mammoth

    no_images = mammoth.images.img_element(lambda _: {})
    return _html(mammoth.convert_to_html(io.BytesIO(data), style_map=WORD_STYLES, convert_image=no_images).value)


def _html(source: str) -> Iterator[Block]:
    from bs4 import BeautifulSoup

    page = BeautifulSoup(io.StringIO(source), "lxml")
    for element in page.select(NOT_PROSE):
        element.extract()
    for raised in page.find_all("sup", string=re.compile(r"^-?\d+$")):
        raised.string = raised.text.translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))  # or 10² would read 102
    return _blocks(page)


def _blocks(parent: Any) -> Iterator[Block]:
    """An element's paragraphs: the runs of text between its block elements, and theirs."""
    run = ""
    for child in parent.children:
        if child.name is None or (INLINE.fullmatch(child.name) and not child.find(_is_block)):
            run += child.get_text()
        else:
            yield Block(_collapsed(run))
            run = ""
            yield from _element(child)
    yield Block(_collapsed(run))


def _is_block(element: Any) -> bool:
    return not INLINE.fullmatch(element.name)


def _element(element: Any) -> Iterator[Block]:
    if HEADING.fullmatch(element.name):
        yield Block(_flat(element), level=int(element.name[1]))
    elif element.name == "pre":
        yield Block(element.get_text(), is_code=True)
    elif element.name == "li":
        yield from labelled(BULLET, _blocks(element))
    elif element.name == "dt":
        yield Block(f"{_flat(element).rstrip(':：')}:")
    elif element.name == "table" and element.find("tr") and not element.find(["table", "h1", "h2"]):
        yield from _table(element)
    else:  # This takes in a table that only lays out the page.
        yield from _blocks(element)


def _collapsed(text: str) -> str:
    return re.sub(r"[ \t\xa0]+", " ", joined(text.replace("\u200b", "").splitlines()))


def _flat(element: Any) -> str:
    return " ".join(block.text for block in _blocks(element) if block.text)


def _table(table: Any) -> Iterator[Block]:
    lines = [line.find_all(["th", "td"], recursive=False) for line in table.find_all("tr")]
    if table.caption:
        yield Block(_flat(table.caption))
    if all([cell.name for cell in line] == ["th", "td"] for line in lines):
        yield from (Block(f"{_flat(name).rstrip(':：')}: {_flat(value)}") for name, value in lines)
    else:
        yield from rows(_grid(lines), headed=len(lines[0]) > 1 and all(cell.name == "th" for cell in lines[0]))


def _grid(lines: list[list[Any]]) -> list[list[str]]:
    """The cells' text by row and column, with a merged cell's in each place that it covers."""
    grid: list[dict[int, str]] = [{} for _ in lines]
    for top, line in enumerate(lines):
        left = 0
        for cell in line:
            while left in grid[top]:
                left += 1
            covered = dict.fromkeys(range(left, left + _span(cell, "colspan")), _flat(cell))
            for row in grid[top : top + _span(cell, "rowspan")]:
                row.update(covered)
    return [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in grid]


def _span(cell: Any, attribute: str) -> int:
    stated = cell.get(attribute, "")
    return min(int(stated) or 1, MAX_SPAN) if stated.isdecimal() else 1


def read_markdown(data: bytes) -> Iterator[Block]:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    source = decoded(data)
    if front_matter := re.match(r"---\n(\w+:.*?)\n---\n", source, re.DOTALL):
        if title := re.search(r"^title:(.+)", front_matter[1], re.MULTILINE):
            yield Block(title[1].strip(" \"'"), level=1)
        yield Block(front_matter[1].replace(title[0], "") if title else front_matter[1])
        source = TEMPLATE_TAG.sub("", source[front_matter.end() :])
    yield from _markdown(SyntaxTreeNode(MarkdownIt().enable("table").parse(source)))


def _markdown(node: Any) -> Iterator[Block]:
    match node.type:
        case "heading":
            yield Block(_prose(node), level=int(node.tag[1]))
        case "paragraph":
            yield Block(_prose(node))
        case "list_item":
            blocks = (block for child in node.children for block in _markdown(child))
            yield from labelled(node.info + node.markup if node.info else BULLET, blocks)
        case "fence" | "code_block":
            yield Block(node.content, is_code=True)
        case "html_block":
            yield from _html(node.content)
        case "table":
            yield from rows(([_prose(cell) for cell in row.children] for part in node for row in part), headed=True)
        case _:
            for child in node.children:
                yield from _markdown(child)


def _prose(node: Any) -> str:
    text = "\n".join(joined(line.split("\n")) for line in _inline(node).split("\r"))
    # CommonMark leaves the stars in **注意：**请, where no space follows the punctuation.
    return re.sub(r"\*\*([^*\n]+[：，。！？）”])\*\*", r"\1", text)


def _inline(node: Any) -> str:
    """Text without its marks; a wrapped line ends in a line feed, and one broken on purpose in a return."""
    match node.type:
        case "text" | "code_inline":
            return str(node.content)
        case "softbreak":
            return "\n"
        case "hardbreak":
            return "\r"
        case "image":
            return ""
        case "html_inline":
            tag = re.split(r"[\s/>]", node.content.lstrip("</"))[0].lower()
            # Anything else in angle brackets, such as <your name>, is the author's text.
            return "\r" if tag == "br" else "" if INLINE.fullmatch(tag) or tag.startswith("!--") else node.content
    text = "".join(map(_inline, node.children))
    before = node.previous_sibling if node.type in ("em", "strong") else None
    is_product = before and before.type == "text" and before.content[-1:].isdigit() and text[:1].isdigit()
    return f"{node.markup}{text}{node.markup}" if is_product else text  # 2*3*4 is not 234
