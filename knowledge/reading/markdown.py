"""Markdown, with GitHub's tables, task lists and struck-out text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from knowledge.reading.sections import BULLET, TICKED, UNTICKED, Block, labelled
from knowledge.reading.tables import rows
from knowledge.reading.text import decoded, joined
from knowledge.reading.web import INLINE, STRUCK, UNSEEN, html_blocks

TEMPLATE_TAG = re.compile(r"\{%[^%]{0,500}%\}|\{\{[<%][^{}]{0,500}[%>]\}\}")
"""What a site generator replaces in a page with front matter. Its readers never see it."""
TASK = re.compile(rf"^{BULLET} \[([ xX])\] ")


def read_markdown(data: bytes) -> Iterator[Block]:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    source = decoded(data)
    if front_matter := re.match(r"---\n(\w+:.*?)\n---\n", source, re.DOTALL):
        if title := re.search(r"^title:(.+)", front_matter[1], re.MULTILINE):
            yield Block(title[1].strip(" \"'"), level=1)
        yield Block(front_matter[1].replace(title[0], "") if title else front_matter[1])
        source = TEMPLATE_TAG.sub("", source[front_matter.end() :])
    yield from _markdown(SyntaxTreeNode(MarkdownIt().enable(["table", "strikethrough"]).parse(source)))


def _markdown(node: Any, label: str = "") -> Iterator[Block]:
    match node.type:
        case "heading":
            yield Block(_prose(node), level=int(node.tag[1]))
        case "paragraph":
            yield Block(_prose(node))
        case "list_item":
            blocks = (block for child in node.children for block in _markdown(child))
            for block in labelled(label or BULLET, blocks):
                yield replace(block, text=TASK.sub(lambda box: f"{UNTICKED if box[1] == ' ' else TICKED} ", block.text))
        case "ordered_list":  # Only the first number counts.
            for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                yield from _markdown(item, f"{number}{item.markup}")
        case "fence" | "code_block":
            yield Block(node.content, is_code=True)
        case "html_block":
            yield from html_blocks(node.content)
        case "table":
            yield from rows(([_prose(cell) for cell in row.children] for part in node for row in part), headed=1)
        case _:
            for child in node.children:
                yield from _markdown(child)


def _prose(node: Any) -> str:
    text = "\n".join(re.sub("  +", " ", joined(line.split("\n"))) for line in _inline(node).split("\r"))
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
        case "image" | "s":
            return ""
        case "html_inline":
            if (tag := _tag(node)) == "input":
                return "".join(block.text for block in html_blocks(node.content))
            # Anything else in angle brackets, such as <your name>, is the author's text.
            return "\r" if tag == "br" else "" if INLINE.fullmatch(tag) or tag.startswith("!--") else node.content
    text = "".join(map(_inline, _unstruck(node.children)))
    before = node.previous_sibling if node.type in ("em", "strong") else None
    is_product = before and before.type == "text" and before.content[-1:].isdigit() and text[:1].isdigit()
    return f"{node.markup}{text}{node.markup}" if is_product else text  # 2*3*4 is not 234


def _tag(node: Any) -> str:
    return re.split(r"[\s/>]", node.content.lstrip("</"))[0].lower() if node.type == "html_inline" else ""


def _unstruck(nodes: list[Any]) -> Iterator[Any]:
    struck = ""
    for node in nodes:
        if struck:
            struck = "" if _tag(node) == struck else struck
        elif _tag(node) and node.content[1] != "/" and (_tag(node) in STRUCK or UNSEEN.search(node.content)):
            struck = _tag(node)
        else:
            yield node
