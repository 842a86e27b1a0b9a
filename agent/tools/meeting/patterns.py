"""A file of named patterns, and a message that is used up as they read it."""

import re
import tomllib
from functools import cached_property
from pathlib import Path

from agent.records import Span
from agent.text import simplified

READ = "¤"


class Patterns:
    """Regular expressions from a TOML file, in which `{name}` stands for another entry."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def table(self) -> dict[str, re.Pattern[str]]:
        entries = tomllib.loads(self.path.read_text(encoding="utf-8"))

        def spelled_out(name: str) -> str:
            return re.sub(r"\{([a-z_]+)\}", lambda entry: spelled_out(entry[1]), entries[name].replace("\n", ""))

        return {name: re.compile(spelled_out(name)) for name in entries}

    def __getitem__(self, name: str) -> re.Pattern[str]:
        return self.table[name]


def folded(text: str) -> str:
    """Lower case and simplified characters, with every character in its place."""
    lower = "".join(character.lower()[0] for character in text.replace("’", "'"))
    simple = simplified(lower)
    return simple if len(simple) == len(text) else lower


class Unread:
    """A message in which what has been read is blotted out. Patterns see it folded; titles come from it as typed."""

    def __init__(self, text: str) -> None:
        self.typed, self.folded = text, folded(text)

    def blot(self, span: Span) -> str:
        start, end = span
        taken = self.typed[start:end]
        self.typed, self.folded = (
            text[:start] + READ * (end - start) + text[end:] for text in (self.typed, self.folded)
        )
        return taken

    def blot_all(self, pattern: re.Pattern[str]) -> bool:
        spans = [found.span() for found in pattern.finditer(self.folded)]
        for span in spans:
            self.blot(span)
        return bool(spans)

    def take(self, pattern: re.Pattern[str]) -> str:
        """The group `it` of the first match, as typed. The whole match is blotted out."""
        if not (found := pattern.search(self.folded)):
            return ""
        taken = self.typed[slice(*found.span("it"))]
        self.blot(found.span())
        return taken.strip()


words = Patterns(Path(__file__).with_name("words.toml"))
