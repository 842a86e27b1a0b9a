"""What Word's, Excel's and PowerPoint's files have in common: XML parts in an archive, and equations."""

import posixpath
import re
from typing import Any
from zipfile import ZipFile

from lxml import etree

FENCES = {"begChr": "(", "endChr": ")"}


def part(archive: ZipFile, name: str) -> Any:
    """An empty element if the archive lacks it. No entity is expanded, and nothing is fetched."""
    if name not in archive.namelist():
        return etree.Element("none")
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False, huge_tree=True))


def related(archive: ZipFile, name: str) -> dict[str, tuple[str, str]]:
    """The parts that a part refers to, by id: the kind and the name of each."""
    folder, file = posixpath.split(name)
    return {
        link.get("Id"): (
            link.get("Type").rpartition("/")[2],
            posixpath.normpath(posixpath.join(folder, link.get("Target"))).lstrip("/"),
        )
        for link in part(archive, posixpath.join(folder, "_rels", f"{file}.rels"))
    }


def of_kind(archive: ZipFile, name: str, kind: str) -> list[str]:
    return sorted(target for its_kind, target in related(archive, name).values() if its_kind == kind)


def tag(element: Any) -> str:
    """Without its namespace, which differs between Office's strict and usual formats."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Any, name: str = "val") -> str | None:
    pairs = element.items() if element is not None else ()
    return next((str(value) for key, value in pairs if key.rpartition("}")[2] == name), None)


def value(element: Any, path: str) -> str | None:
    """The `val` of the element at a path such as "pPr/pStyle"."""
    return attribute(element.find("/".join(f"{{*}}{step}" for step in path.split("/"))))


def is_on(element: Any) -> bool:
    return element is not None and attribute(element) not in ("0", "false", "off")


def equation(element: Any) -> str:
    """On one line: 3/4, x^2, √(a+b)."""

    def of(name: str) -> str:
        text = "".join(map(equation, element.iterfind(f"{{*}}{name}")))
        return text if re.fullmatch(r"[\w.]*|\([^()]*\)", text) else f"({text})"

    def scripts() -> str:
        return "".join(f"{sign}{of(name)}" for sign, name in (("_", "sub"), ("^", "sup")) if of(name))

    match tag(element):
        case "t":
            return str(element.text or "")
        case "del":
            return ""
        case "f":
            before = element.getprevious()
            gap = " " if before is not None and "".join(before.itertext())[-1:].isdigit() else ""  # 1 1/2
            return f"{gap}{of('num')}/{of('den')}"
        case "sSup" | "sSub" | "sSubSup":
            return of("e") + scripts()
        case "rad":
            return f"{of('e')}^(1/{of('deg')})" if of("deg") else f"√{of('e')}"
        case "nary":
            return f"{value(element, 'naryPr/chr') or '∫'}{scripts()} {of('e')}"
        case "d":
            left, right = (value(element, f"dPr/{name}") or fence for name, fence in FENCES.items())
            return left + ", ".join(map(equation, element.iterfind("{*}e"))) + right
        case "func" | "mr" | "m" | "eqArr":
            return ("; " if tag(element) in ("m", "eqArr") else " ").join(filter(None, map(equation, element)))
    return "".join(map(equation, element))
