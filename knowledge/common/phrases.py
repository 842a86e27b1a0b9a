"""Sentences in two languages, kept as data."""

import tomllib
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

Language = Literal["en", "zh"]


class Bilingual(str):
    """An English sentence that carries its Chinese. An error is raised before anyone knows who will read it."""

    zh: str

    def __new__(cls, en: str, zh: str = "") -> Self:
        both = super().__new__(cls, en)
        both.zh = zh
        return both

    def __str__(self) -> Self:
        return self  # so that `str(error)` keeps both


def worded(value: object, language: Language) -> str:
    """A sentence or an error in this language, if it has it."""
    text = str(value)
    return text.zh if language == "zh" and isinstance(text, Bilingual) else "".join(text)


def in_both(text: str, change: Callable[[str], str]) -> str:
    """The text changed alike in each language that it has."""
    return Bilingual(change(text), change(text.zh)) if isinstance(text, Bilingual) else change(text)


def lines(texts: Sequence[str]) -> Bilingual:
    return Bilingual("\n".join(texts), "\n".join(worded(text, "zh") for text in texts))


class Phrases:
    """A TOML file of sentences: a table for each key, with an `en` and a `zh` template."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def table(self) -> dict[str, dict[Language, str]]:
        return tomllib.loads(self.path.read_text(encoding="utf-8"))

    def __call__(self, key: str, language: Language, /, **values: object) -> str:
        """Fill a template. Users' text that is bound for Markdown must have passed `literal` or `code`."""
        own = {name: worded(v, language) if isinstance(v, Bilingual | Exception) else v for name, v in values.items()}
        return self.table[key][language].format(**own)

    def both(self, key: str, /, **values: object) -> Bilingual:
        return Bilingual(self(key, "en", **values), self(key, "zh", **values))


refusal = Phrases(Path(__file__).with_name("refusals.toml")).both


def refused(name: object, key: str, /, **values: object) -> ValueError:
    """The error for a file or a name that cannot be taken."""
    return ValueError(refusal("named", name=name, cause=refusal(key, **values)))
