"""Languages, by their names in English and Chinese."""

import re
from functools import cache

from babel import Locale

from agent.language.patterns import any_of
from agent.text import Language, toml_beside


@cache
def _codes() -> dict[str, str]:
    data = toml_beside(__file__, "languages.toml")
    names = {alias: code for code, aliases in data["aliases"].items() for alias in aliases}
    for locale in ("en", "zh"):
        for code, name in Locale(locale).languages.items():
            if len(code) == 2 or code in data["also"]:
                names.setdefault(name.lower(), code)
    return {f"{name[:-1]}文": code for name, code in names.items() if name.endswith("语")} | names


@cache
def names() -> re.Pattern[str]:
    """Finds a language's name in small letters and simplified characters."""
    return re.compile(any_of(_codes()))


def codes_in(words: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_codes()[name] for name in names().findall(words)))


def name_of(code: str, language: Language) -> str:
    """A language that we do not know keeps the name that the user gave it."""
    return str(Locale(language).languages.get(code, code))
