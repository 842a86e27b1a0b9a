"""Text in two languages, and users' text inside Markdown."""

import csv
import io
import re
import tomllib
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from knowledge.common.phrases import Language, Phrases, in_both
from knowledge.search.terms import simplifier

__all__ = ["Language", "Phrases"]

MAX_MESSAGE = 20_000
HAN = re.compile(r"[\u3400-\u9fff]")
LATIN_WORD = re.compile(r"[A-Za-z]{2,}")
QUOTED = re.compile(r"\"[^\"]{1,500}\"|“[^“”]{1,500}”|「[^「」]{1,500}」|《[^《》]{1,500}》")
FORMULA = re.compile(r"[\t\r]|\s*(?!-[\d.,]+$)[=+@＝＋－＠-]")
# Marks that mean something anywhere, then those that do only at the start of a line.
MARKUP = re.compile(r"[\\`*_~\[\]<>&|]|^( *)(?:[#+=-]|\d+[.)](?= |$))", re.MULTILINE)


@lru_cache(maxsize=8)  # Each parser asks, for each part of a message.
def language_of(text: str) -> Language:
    """The language that a message is written in, whatever it quotes. With no letters it is English."""
    outside = QUOTED.sub(" ", text)
    own = outside if HAN.search(outside) or LATIN_WORD.search(outside) else text
    characters = len(HAN.findall(own))
    return "zh" if characters and characters >= len(LATIN_WORD.findall(own)) else "en"


def simplified(text: str) -> str:
    """The text with its traditional characters as simplified ones, so that one vocabulary reads both."""
    if not HAN.search(text):
        return text
    return re.sub(r"[\u3400-\u9fff]+", lambda run: simplifier().convert(run[0]), text)


def literal(text: str) -> str:
    """Markdown that shows the text exactly as written."""
    return in_both(text, partial(MARKUP.sub, lambda mark: f"{mark[0][:-1]}\\{mark[0][-1]}"))


def code(text: str) -> str:
    """Markdown that shows the text as code, on one line."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{' '.join(text.splitlines())}{padding}{fence}"


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """For a spreadsheet, in which no cell can pass for a formula."""

    def inert(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell

    content = io.StringIO()
    content.write("\ufeff")  # Without it, Excel misreads Chinese.
    # With every text quoted, a spreadsheet that splits at semicolons finds no new cell inside one.
    csv.writer(content, quoting=csv.QUOTE_NONNUMERIC).writerows(map(inert, row) for row in rows)
    return content.getvalue()


def toml_beside(module: str, name: str) -> dict[str, Any]:
    """A data file that lies beside a module, given that module's `__file__`."""
    return tomllib.loads((Path(module).parent / name).read_text(encoding="utf-8"))


say = Phrases(Path(__file__).with_name("phrases.toml"))


def check_message(message: str) -> None:
    """Raise ValueError for what cannot be a message."""
    if not isinstance(message, str):
        raise ValueError(f"A message must be text, and is {type(message).__name__}.")
    if len(message) > MAX_MESSAGE:
        raise ValueError(say("too_long", language_of(message[:200]), length=len(message), limit=MAX_MESSAGE))
    if not message.strip():
        raise ValueError(say.both("empty"))
    try:
        message.encode()
    except UnicodeEncodeError as error:
        raise ValueError(say.both("broken_character", at=error.start + 1)) from None


def plain(markdown: str) -> str:
    """An answer for a terminal: what `literal` escaped stands bare again, outside code."""
    return re.sub(r"(`+).*?\1|\\([^\w\s]|_)", lambda found: found[2] or found[0], markdown, flags=re.DOTALL)
