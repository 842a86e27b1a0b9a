"""Plain text: its encoding, and lines that were wrapped."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from knowledge.reading.sections import Block, Unreadable

CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
COLOUR = re.compile(r"\x1b\[[\d;]*m")
"""What a terminal leaves in a saved log."""
WIDE = re.compile(r"[\u2e80-\u9fff\uff00-\uffef]")
LIST_ITEM = re.compile(
    r"\s*(?:[-*+–]\s|[•·▪●◦■☐☑☒\uf0b7]|\(?\d{1,2}[.)]\s|\(?(?:[a-z]|[ivx]{2,4})\)\s|[a-z]\.\s|[(（]?[\d一二三四五六七八九十]{1,3}[、）)])"
)
SENTENCE_END = re.compile(r"[.!?:;。！？：；][\"'”’)）]*\s*$")
NARROWEST_WRAP = 36
"""In columns. Shorter lines, as in an address or a poem, were broken on purpose."""


def read_text(data: bytes) -> Iterator[Block]:
    for paragraph in re.split(r"\n\s*\n", decoded(data)):
        yield Block(_unwrapped(paragraph.strip("\n").split("\n")))


def decoded(data: bytes) -> str:
    """The text of a file, with one kind of line end and of space."""
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) + 1, encoding_era=chardet.EncodingEra.MODERN_WEB, compat_names=False
    )
    text = COLOUR.sub("", data.decode(found["encoding"] or "utf-8", errors="replace"))
    if len(CONTROL.findall(text)) + text.count("\ufffd") > max(2, len(text) / 20):
        raise Unreadable("encoding")
    return re.sub(r"\r+\n|\r", "\n", CONTROL.sub("", text).removeprefix("\ufeff")).replace("\xa0", " ")


def raised(text: str) -> str:
    """A superscript number in its own characters, or 10² would read 102."""
    return text.translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")) if re.fullmatch(r"-?\d+", text) else text


def joined(lines: Iterable[str]) -> str:
    """Wrapped lines as one. Chinese has no spaces to put back, and nor has a word that broke at its hyphen."""
    kept = [line.strip() for line in lines if line.strip()]
    return "".join([*kept[:1], *(_gap(line, following) + following for line, following in pairwise(kept))])


def _gap(line: str, following: str) -> str:
    return "" if WIDE.match(line[-1]) or WIDE.match(following[0]) or re.search(r"\w-$", line[-2:]) else " "


def _unwrapped(lines: list[str]) -> str:
    margin = max(map(_columns, lines))
    full = [_is_full(line, following, margin) for line, following in pairwise(lines)]
    # Lines of a log or a list may be of a length too, but none of them stops in the middle of a sentence.
    if not any(wraps and _runs_on(*pair) for wraps, pair in zip(full, pairwise(lines), strict=True)):
        return "\n".join(lines)
    runs = [[lines[0]]]
    for wraps, line in zip(full, lines[1:], strict=True):
        if wraps:
            runs[-1].append(line)
        else:
            runs.append([line])
    return "\n".join(map(joined, runs))


def _columns(line: str) -> int:
    return len(line.rstrip()) + len(WIDE.findall(line))


def _is_full(line: str, following: str, margin: int) -> bool:
    """Whether the next line's first word would hardly have fitted on this one."""
    word = re.match(r"\s*([!-~]*)", following)
    needed = _columns(line) + 1 + len(word[1] if word else "")
    return needed >= max(NARROWEST_WRAP, 0.85 * margin) and "\t" not in line and not LIST_ITEM.match(following)


def _runs_on(line: str, following: str) -> bool:
    start = following.lstrip()[:1]
    is_field = re.match(r"\s*\w{1,20}\s?[:：=]", following)
    return (start.islower() or bool(WIDE.match(start))) and not is_field and not SENTENCE_END.search(line[-8:])
