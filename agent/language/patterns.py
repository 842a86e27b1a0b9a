"""Regular expressions that are kept as data, and a message that is used up as they read it."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path

from agent.language.numbers import number_words
from agent.records import Span
from agent.text import HAN, simplified, toml_beside

READ = "¤"
WORD = re.compile("[a-z]+")
NARROW = {chr(wide): chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F) if wide != ord("，")}
"""Full-width characters as plain ones. The Chinese comma stays as it is: 100，200 is a list."""


class Patterns:
    """Regular expressions from a TOML file, in which `{name}` stands for another entry or a `shared` one."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def table(self) -> dict[str, re.Pattern[str]]:
        own = tomllib.loads(self.path.read_text(encoding="utf-8"))
        return {name: re.compile(expanded(entry, shared() | own).replace("\n", "")) for name, entry in own.items()}

    def __getitem__(self, name: str) -> re.Pattern[str]:
        return self.table[name]


@cache
def shared() -> dict[str, str]:
    """The words of dates and numbers, from the vocabularies that read them, so that no tool spells them out again."""
    dates, english = toml_beside(__file__, "dates/expressions.toml"), number_words()["english"]

    def names(category: str) -> str:
        return _either(word for key, rule in dates[category].items() if key.isdigit() for word in WORD.findall(rule))

    several = [word for word, size in (english["ones"] | english["tens"]).items() if size > 1]
    return {
        "month": names("month_name"),
        "weekday": rf"{names('english_weekday')}(?:(?<=day)s)?\b",
        "chinese_weekday": f"(?:周|星期|礼拜)[{''.join(re.findall(HAN, str(dates['weekday_figure'])))}]",
        "numeral": rf"[\d{''.join(filter(HAN.match, number_words()['in-dates']))}十]",
        "number": rf"(?:\d|[二两三四五六七八九十]|\b{_either([*several, 'dozen', 'hundred', 'thousand'])}\b)",
    }


def _either(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(sorted(words, key=len, reverse=True))})"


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

    def mask_all(self, pattern: re.Pattern[str]) -> bool:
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
