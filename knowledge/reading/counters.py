"""The numbers that a page's style sheet puts before its clauses and headings, by CSS counters."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from knowledge.reading.numbering import numeral

STYLES = {
    **{f"{case}-{name}": first for case, first in (("lower", "a"), ("upper", "A")) for name in ("alpha", "latin")},
    "lower-roman": "i",
    "upper-roman": "I",
    "decimal-leading-zero": "01",
    **dict.fromkeys(("cjk-ideographic", "simp-chinese-informal", "trad-chinese-informal"), "一"),
}
BUILT_IN = [("ol", "counter-reset: list-item"), ("ol > li", "counter-increment: list-item")]
BEFORE = re.compile(r"::?(?:before|marker)$")
DECLARATION = re.compile(r"(counter-reset|counter-increment|(?<![\w-])content)\s*:\s*([^;]+)")
PIECE = re.compile(r"""counter(s?)\(\s*([\w-]+)(?:\s*,\s*["'](.*?)["'])?(?:\s*,\s*([\w-]+))?\s*\)|["'](.*?)["']""")
ESCAPE = re.compile(r"\\([\da-fA-F]{1,5}) ?")

Counters = dict[str, list[tuple[int, int]]]
"""By name, outermost first: the element that each holds in, and its value."""


def numbers_of(root: Any, rules: Sequence[tuple[str, str]], select: Callable[[str], Iterable[int]]) -> dict[int, str]:
    """By element. Of two rules for one element, the later holds."""
    if not any("counter(" in style or "counters(" in style for _, style in rules):
        return {}
    declared: dict[int, dict[str, str]] = {}
    for selectors, style in (*BUILT_IN, *rules):
        for selector in selectors.split(",") if (own := dict(DECLARATION.findall(style))) else ():
            for element in select(BEFORE.sub("", selector.strip())):
                declared.setdefault(element, {}).update(own)
    counters: Counters = {}
    labels = {
        node.mem_id: _label(node, declared[node.mem_id], counters)
        for node in root.traverse()
        if node.mem_id in declared
    }
    return {element: label for element, label in labels.items() if label}


def _label(node: Any, declared: dict[str, str], counters: Counters) -> str:
    around, parent = {node.mem_id}, node
    while parent := parent.parent:
        around.add(parent.mem_id)
    for stack in counters.values():
        stack[:] = [counter for counter in stack if counter[0] in around]
    scope = node.mem_id if node.tag == "ol" or not node.parent else node.parent.mem_id
    for name, start in _named(declared.get("counter-reset", "")):
        counters[name] = [*(kept for kept in counters.get(name, ()) if kept[0] != scope), (scope, int(start or 0))]
    for name, step in _named(declared.get("counter-increment", "")):
        *outer, (held_in, value) = counters.get(name) or [(scope, 0)]
        counters[name] = [*outer, (held_in, value + int(step or 1))]
    pieces, label = PIECE.findall(declared.get("content", "")), ""
    for is_nested, name, separator, style, text in pieces:
        values = [numeral(value, STYLES.get(style, "1")) for _, value in counters.get(name) or [(0, 0)]]
        label += (separator.join(values) if is_nested else values[-1]) if name else text
    label = ESCAPE.sub(lambda code: chr(int(code[1], 16)), label)
    return " ".join(label.split()) if any(piece[1] for piece in pieces) else ""


def _named(value: str) -> list[tuple[str, str]]:
    return re.findall(r"([A-Za-z_][\w-]*)(?:\s+(-?\d{1,9}))?", value)
