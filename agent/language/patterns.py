"""Regular expressions that are kept as data, and a message that is used up as they read it."""

import re
import tomllib
from collections.abc import Iterable, Mapping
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
        return {name: re.compile(expanded(entry, entries).replace("\n", "")) for name, entry in entries.items()}

    def __getitem__(self, name: str) -> re.Pattern[str]:
        return self.table[name]


def expanded(pattern: str, entries: Mapping[str, str]) -> str:
    """With each `{name}` replaced by that entry."""
    return re.sub(r"\{([a-z_]+)\}", lambda entry: expanded(entries[entry[1]], entries), pattern)


def any_of(phrases: Iterable[str], *, not_before: str = "a-z", not_after: str = "a-z") -> str:
    """A pattern for the longest of some phrases. English ones match where these characters are not beside them."""
    ordered = sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase))
    english, chinese = ("|".join(re.escape(p) for p in ordered if p[0].isascii() == kind) for kind in (True, False))
    return rf"(?:(?<![{not_before}])(?:{english or '(?!)'})(?![{not_after}])|(?=[^\x00-\x7f])(?:{chinese or '(?!)'}))"


def folded(text: str) -> str:
    """Lower case, plain apostrophes and simplified characters, with every character in its place."""
    whole = simplified(text).lower()
    same = whole if len(whole) == len(text) else "".join(simplified(character).lower()[0] for character in text)
    return same.replace("’", "'")


class MaskedText:
    """A message in which what has been read is masked. Patterns see it folded; titles come from it as typed."""

    def __init__(self, text: str) -> None:
        self.typed, self.folded = text, folded(text)

    def mask(self, span: Span) -> str:
        start, end = span
        taken = self.typed[start:end]
        self.typed, self.folded = (
            text[:start] + READ * (end - start) + text[end:] for text in (self.typed, self.folded)
        )
        return taken

    def blot_all(self, pattern: re.Pattern[str]) -> bool:
        spans = [found.span() for found in pattern.finditer(self.folded)]
        for span in spans:
            self.mask(span)
        return bool(spans)

    def take(self, pattern: re.Pattern[str]) -> str:
        """The group `it` of the first match, as typed. The whole match is masked."""
        if not (found := pattern.search(self.folded)):
            return ""
        taken = self.typed[slice(*found.span("it"))]
        self.mask(found.span())
        return taken.strip()
