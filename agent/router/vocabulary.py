"""The router's vocabulary, compiled from vocabulary.toml."""

import re
from functools import cache

from agent.language.patterns import any_of, folded
from agent.text import toml_beside

JOINED = "a-z'-"
LONGEST_COURTESY = 80
ITEM = "\ue000"
"""Stands in for each character of a list's marker, once the list is known to be one."""


class RouterPatterns:
    """Patterns for folded text."""

    def __init__(self) -> None:
        lists = toml_beside(__file__, "vocabulary.toml")
        of = {name: any_of(entries, not_before=JOINED, not_after=JOINED) for name, entries in lists.items()}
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
        self.referring = re.compile(of["referring"])
        self.pairing = re.compile(of["pairing"])
        self.personal = re.compile(of["personal"])


@cache
def words() -> RouterPatterns:
    return RouterPatterns()


def is_courtesy(message: str) -> bool:
    return len(message) <= LONGEST_COURTESY and bool(words().courtesy.fullmatch(folded(message)))


def size(text: str) -> float:
    """Roughly how many words a text has. A Chinese word is two characters."""
    return len(re.findall(r"[^\W\u3400-\u9fff]+", text)) + len(re.findall(r"[\u3400-\u9fff]", text)) / 2
