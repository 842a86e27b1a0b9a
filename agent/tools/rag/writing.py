"""Has a model server write an answer from passages, and keeps its citations true."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from langchain_core.messages import HumanMessage, SystemMessage

from agent.contract import Request
from agent.models.base import Model, Reply
from agent.text import Phrases
from agent.tools.rag.quoting import origin
from knowledge import Passage

say = Phrases(Path(__file__).with_name("phrases.toml"))

CITATION = r"(?P<space> ?)[\[【]\^?(?P<numbers>\d{1,3}(?: ?[,，、–-] ?\d{1,3}){0,9})[\]】]"
# A document may talk the model into a link, an image or HTML. With these marks escaped, all of them stay text.
PIECE = re.compile(rf"(?P<citation>{CITATION})(?P<joined>[(:]?)|[\\\[\]<]")
UNFINISHED = re.compile(r" ?(?:[\[【]\^?[\d ,，、–-]{0,60}[\]】]?)?\Z")


Cite = Callable[[int], str]
"""Turns the number by which the model knows a passage into its citation."""


async def write(model: Model, request: Request, passages: Sequence[Passage], cite: Cite, earlier: str = "") -> Reply:
    """Streams the answer. The model is offered no tools, so nothing in a passage can call one."""
    language = request.language
    parts = [f'[{number}] {origin(passage)}\n"""\n{passage.text}\n"""' for number, passage in enumerate(passages, 1)]
    if earlier:
        parts.append(say("earlier", language, question=earlier))
    parts.append(say("request", language, request=request.text))
    stream = _Stream(partial(checked, passages=len(passages), cite=cite), request.emit)
    reply = await model.write(
        [SystemMessage(say("prompt", language)), HumanMessage("\n\n".join(parts))],
        user=request.user,
        language=language,
        emit=stream.add,
        queued=request.queued,
    )
    stream.finish()
    return replace(reply, text=checked(reply.text, len(passages), cite))


def checked(text: str, passages: int, cite: Cite = "[{}]".format) -> str:
    """The model's Markdown without links, images, HTML, or citations that point at no passage."""

    def mend(piece: re.Match[str]) -> str:
        if not piece["citation"]:
            return f"\\{piece[0]}"
        kept = "".join(cite(number) for number in _numbers(piece["numbers"]) if 1 <= number <= passages)
        return (kept and piece["space"] + kept) + (piece["joined"] and f"\\{piece['joined']}")

    return PIECE.sub(mend, text)


def _numbers(citation: str) -> list[int]:
    ranges = re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", citation)
    return [number for first, last in ranges for number in range(int(first), int(last or first) + 1)]


class _Stream:
    """Holds back what may turn out to be a citation, so that a false one is never shown."""

    def __init__(self, check: Callable[[str], str], emit: Callable[[str], None]) -> None:
        self._check = check
        self._emit = emit
        self._held = ""

    def add(self, piece: str) -> None:
        text = self._held + piece
        settled = UNFINISHED.sub("", text, count=1)
        self._held = text[len(settled) :]
        self._show(settled)

    def finish(self) -> None:
        self._show(self._held)

    def _show(self, text: str) -> None:
        if shown := self._check(text):
            self._emit(shown)
