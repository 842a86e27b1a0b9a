"""Finds the text and the languages in a request, by the frames of `vocabulary.toml`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from agent.language.patterns import expanded, folded
from agent.text import toml_beside
from agent.tools.translate import languages

MARK = "\ue000"
"""Takes the place of each character of a language's name, so that no frame has to list the names."""
LANGUAGE = f"(?<!{MARK}){MARK}++"
SLOTS = {
    "text": r"(?P<text>\S(?:.*?\S)??)\s*+",
    "language": LANGUAGE,
    "target": rf"(?P<target>{LANGUAGE}(?:(?:,? and |, |[和与及、]){LANGUAGE}){{0,7}})",
    "source": f"(?P<source>{LANGUAGE})",
    "either": f"(?P<either>{LANGUAGE})",
    "named": r"(?P<named>[a-z]{3,20}|[\u3400-\u9fff]{1,6}[语文话])",
}


@dataclass(frozen=True)
class MarkedText:
    """A piece of a message in three forms of one length: as written, folded for matching, and with names marked."""

    written: str
    folded: str
    marked: str

    @classmethod
    def of(cls, written: str) -> "MarkedText":
        plain = folded(written)
        return cls(written, plain, languages.names().sub(lambda name: MARK * len(name[0]), plain))

    def __getitem__(self, part: slice) -> "MarkedText":
        return MarkedText(self.written[part], self.folded[part], self.marked[part])


class Frames:
    """Sentence patterns with slots, such as "translate {text} into {target}"."""

    def __init__(self) -> None:
        self._data = toml_beside(__file__, "vocabulary.toml")

    def has_cue(self, message: str) -> bool:
        """A quick look that turns down most messages."""
        lowered = message.lower()
        if any(cue in lowered for cue in self._data["cues"]):
            return True
        return any(cue in lowered for cue in self._data["weak_cues"]) and bool(languages.names().search(lowered))

    def fits(self, kind: str, words: MarkedText) -> Iterator[dict[str, MarkedText]]:
        """The slots of each frame of this kind that the words fit."""
        for frame in self.frames[kind]:
            if match := frame.fullmatch(words.marked):
                yield {slot: words[slice(*match.span(slot))] for slot, found in match.groupdict().items() if found}

    @cached_property
    def frames(self) -> dict[str, list[re.Pattern[str]]]:
        return {kind: [self._compile(frame) for frame in frames] for kind, frames in self._data["frames"].items()}

    @cached_property
    def texts(self) -> dict[str, re.Pattern[str]]:
        return {kind: self._compile(pattern) for kind, pattern in self._data["texts"].items()}

    def _compile(self, frame: str) -> re.Pattern[str]:
        frame = expanded(frame, SLOTS | self._data["words"])
        # The text's slot takes the white space after it, so a space there has only to look back.
        return re.compile(frame.replace(" ", r"(?>(?<=\s)|\s+)"), re.DOTALL)


@cache
def grammar() -> Frames:
    return Frames()
