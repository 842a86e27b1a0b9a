"""The router's vocabulary, compiled from words.toml."""

import re
from collections.abc import Iterable
from functools import cache

from agent.text import simplified, toml_beside

ITEM = "\ue000"
"""Stands in for each character of a list's marker, once the list is known to be one."""


def folded(text: str) -> str:
    """The text as the vocabulary spells it, with every character in its place."""
    whole = simplified(text).lower()
    return (whole if len(whole) == len(text) else text).replace("’", "'")


def _any_of(entries: Iterable[str]) -> str:
    def pattern(entry: str) -> str:
        return rf"(?<![a-z'-]){re.escape(entry)}(?![a-z'-])" if entry[0].isascii() else re.escape(entry)

    return f"(?:{'|'.join(map(pattern, sorted(entries, key=len, reverse=True)))})"


class RouterPatterns:
    """Patterns for folded text."""

    def __init__(self) -> None:
        lists = toml_beside(__file__, "words.toml")
        of = {name: _any_of(entries) for name, entries in lists.items()}
        filler = rf"(?:{of['courtesy']}|\W)"
        self.joint = re.compile(
            rf"(?P<item>{ITEM}+)"
            r"|(?P<sentence>(?:[?？。;；\n]|(?<![\d)])[!！]|(?<!\b[a-z])(?<!\bst)\.(?=\s))[\s?？!！。]*)"
            rf"|(?P<connective>{of['connectives']})"
            rf"|(?P<conjunction>{of['conjunctions']})"
            r"|(?P<comma>，|(?<!\bof)(?<!\bsay),(?!\d{3})|(?<!\d)(?:：|:(?=\s)))"
        )
        self.gap = re.compile(
            rf"(?<=\w )(?={of['dictated_starts']})|{of['dictated_ends']}(?=..)|[\u3400-\u9fff]\s|\s(?=[\u3400-\u9fff])"
        )
        self.numbering = [row.split() for row in lists["numbering"]]
        numbers = "|".join(number for row in self.numbering for number in row)
        self.item = re.compile(
            rf"(?:^|(?<=[\s:：;；。]))[(（]?(?P<number>{numbers})(?:[)）、]|\.(?!\d)|(?<=[^\W\d]{{2}})[,，]|(?<=[①-⑥]))"
            r"|^ *[-*•](?= )",
            re.MULTILINE,
        )
        self.courtesy = re.compile(rf"{filler}*+")
        self.opener = re.compile(of["openers"])
        self.request = re.compile(rf"{filler}*+{of['openers']}|.*?{of['asking']}", re.DOTALL)
        self.telling = re.compile(rf"{filler}*+{of['telling']}")
        self.qualifier = re.compile(rf"\W*(?:再|but |now )?{of['qualifiers']}|\s*[-+*/×÷^]")
        self.handover = re.compile(rf"{of['handing_over']}[^:：.。?？\n]{{0,40}}(?:：|:(?!\d))")
        self.complement = re.compile(rf"{of['complements']}|\d|[\u3400-\u9fff]{{4}}")
        self.ellipsis = re.compile(
            rf"{filler}*?(?:{of['ellipsis_starts']}(?P<after>.+)|(?P<before>.+){of['ellipsis_ends']}\W*)", re.DOTALL
        )
        pause = r"[\s,，。?？！、:：~…]|\.(?!\d)|(?<![\d)])!"
        lead = "|".join(of[name] for name in ("amending_starts", "ellipsis_starts", "before_amending", "courtesy"))
        tail = "|".join(of[name] for name in ("amending_ends", "ellipsis_ends", "after_amending"))
        self.amendment = re.compile(rf"(?P<lead>(?:{lead}|{pause})*+)(?P<part>.+?)(?P<tail>(?:{tail}|{pause})*+)")
        self.amending = re.compile(rf"{of['amending_starts']}.*\||\|.*{of['amending_ends']}", re.DOTALL)
        self.personal = re.compile(of["personal"])


@cache
def words() -> RouterPatterns:
    return RouterPatterns()


def size(text: str) -> float:
    """Roughly how many words a text has. A Chinese word is two characters."""
    return len(re.findall(r"[^\W\u3400-\u9fff]+", text)) + len(re.findall(r"[\u3400-\u9fff]", text)) / 2
