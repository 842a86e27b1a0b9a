"""How people point at their documents: patterns, compiled from vocabulary.toml."""

import re
from functools import cache, partial

from agent.language.patterns import any_of
from agent.text import simplified, toml_beside
from knowledge.reading import SUFFIXES

GAP = r"[\s,，:：]*"
SUFFIX = rf"(?:{'|'.join(map(re.escape, SUFFIXES))})(?![a-z0-9])"
EXTENSION = re.compile(rf"\S{SUFFIX}", re.IGNORECASE)
NAME_WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
FILE = "\ufffc"
"""Stands where a file's name stood, so that the frame around it can be read."""


class DocumentPatterns:
    def __init__(self) -> None:
        self._table = toml_beside(__file__, "vocabulary.toml")
        any_of, several = self._any_of, self._several
        noun = any_of("documents", "kinds")
        file = rf"{several('before')}[\"“'《`]?{FILE}[\"”'》`]?(?: ?{noun})?"
        # A bare "file" or "report" may be the subject itself: "how do I file a report".
        pointed = rf"(?:{several('before', 1)}{noun}|{file}|{noun}(?={any_of('after')})){GAP}{several('after')}"
        asked = rf"{several('look', 1)}(?:{pointed}|(?<![a-z] ){noun}{GAP}){several('say')}"
        self.frame = compiled(
            rf"{several('polite')}(?:{asked}|{pointed}{several('say', 1)}|(?:{pointed})(?<![a-z ])|{FILE})"
        )
        """Such as "what do my notes say about" or 根据我的笔记."""
        self.pointing = compiled(
            rf"{any_of('look', 'summary', 'overview')}{GAP}{file}"
            rf"|{FILE}(?:[:：]|{GAP}{any_of('after', 'overview', 'says')})"
        )
        self.chinese_lead = compiled(
            rf"(?:{any_of('polite', 'look', 'summary', 'overview', 'before')}|一下|下)+(?<![a-z])"
        )
        self.kind_of_file = compiled(rf"{FILE} ?{noun}")
        self.common_file = compiled(any_of("common_files"))
        self.summary = compiled(any_of("summary"))
        self.overview = compiled(any_of("summary", "overview"))
        self.overview_examples = listed(self._table["overview_examples"])
        self.glance = compiled(any_of("glance"))
        self.document = compiled(any_of("documents"))
        self.kind = compiled(any_of("kinds"))
        self.reckoning = compiled(any_of("reckoning"))
        self.this = compiled(any_of("this"))
        self.incidental = compiled(
            any_of("summary", "overview", "glance", "documents", "before", "after", "this", "polite", "filler")
        )
        """Every word that a request about a whole file may hold, but for the file's name."""
        self.requests: dict[str, tuple[list[re.Pattern[str]], re.Pattern[str]]] = {
            kind: ([compiled(one_of(listed(need))) for need in entry["needs"]], self._all_of(entry))
            for kind, entry in self._table["requests"].items()
        }
        """For each request about the documents themselves: what it must hold, and all that it may."""

    def _all_of(self, entry: dict[str, str]) -> re.Pattern[str]:
        lists = (*entry["needs"], entry["may"], self._table["polite"], self._table["this"])
        return compiled(one_of([phrase for text in lists for phrase in listed(text)]))

    def phrases(self, *keys: str) -> list[str]:
        return [phrase for key in keys for phrase in listed(self._table[key])]

    def _any_of(self, *keys: str) -> str:
        return one_of(self.phrases(*keys))

    def _several(self, key: str, least: int = 0) -> str:
        return rf"(?:{self._any_of(key)}{GAP}){{{least},4}}"


@cache
def grammar() -> DocumentPatterns:
    return DocumentPatterns()


def plain(text: str) -> str:
    return simplified(text).replace("’", "'")


def listed(text: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in text.split(",")]


one_of = partial(any_of, not_before="a-z0-9", not_after="a-z0-9'")


def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)
