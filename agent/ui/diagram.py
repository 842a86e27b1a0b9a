"""Lays out a compiled LangGraph graph from left to right, for the panel to draw as SVG."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Any

from langchain_core.runnables import Runnable
from langgraph.graph import END, START

ROW, HEIGHT = 25, 21
CHARACTER, PADDING, ICON, DOT = 6.3, 19, 14, 8
GAP, FAN = 12, 38
"""The room between two columns: `FAN` where edges spread out or gather."""


@dataclass(frozen=True)
class Box:
    """A node's place in the drawing."""

    name: str
    x: float
    y: float
    """Its middle."""
    width: float

    @property
    def is_end(self) -> bool:
        return self.name in (START, END)


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    path: str


@dataclass(frozen=True)
class Diagram:
    nodes: list[Box]
    edges: list[Edge]
    width: float
    height: float
    node_height: float = HEIGHT


def lay_out(compiled: Runnable[Any, Any], with_icons: Collection[str]) -> Diagram:
    graph = compiled.get_graph()
    order = list(graph.nodes)
    onward = [
        edge for edge in graph.edges if not edge.conditional or order.index(edge.source) < order.index(edge.target)
    ]
    links = [(edge.source, edge.target) for edge in onward]  # A chain's way back to the guard is not drawn.
    columns = _columns(order, links)
    height, x, nodes = ROW * max(map(len, columns)), 1.0, dict[str, Box]()
    for index, column in enumerate(columns):
        if index:
            x += FAN if len(column) > 1 or len(columns[index - 1]) > 1 else GAP
        width = max(_width(name, name in with_icons) for name in column)
        for row, name in enumerate(column):
            nodes[name] = Box(name, x, height / 2 + (row - (len(column) - 1) / 2) * ROW, width)
        x += width
    edges = [Edge(source, target, _curve(nodes[source], nodes[target])) for source, target in links]
    return Diagram(list(nodes.values()), edges, x + 1, height)


def _columns(names: list[str], links: list[tuple[str, str]]) -> list[list[str]]:
    """Each node stands one column after the last of those that lead to it."""
    before = {name: [source for source, target in links if target == name] for name in names}
    depth: dict[str, int] = {}
    for name in TopologicalSorter(before).static_order():
        depth[name] = max((depth[source] + 1 for source in before[name]), default=0)
    columns = defaultdict(list)
    for name in names:
        columns[depth[name]].append(name)
    return [columns[index] for index in sorted(columns)]


def _width(name: str, has_icon: bool) -> float:
    return DOT if name in (START, END) else round(len(name) * CHARACTER + PADDING + ICON * has_icon)


def _curve(source: Box, target: Box) -> str:
    start = source.x + source.width
    middle = (start + target.x) / 2
    return f"M{start:g} {source.y:g}C{middle:g} {source.y:g} {middle:g} {target.y:g} {target.x:g} {target.y:g}"
