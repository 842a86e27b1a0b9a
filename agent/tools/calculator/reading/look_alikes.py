"""What reads as arithmetic and is usually something else."""

import re
import unicodedata
from typing import Literal

from agent.tools.calculator.reading.vocabulary import vocabulary

FIGURES = re.compile(r"[+(]*\d[\d\s()/.+x-]*(?<=\d)")
OTHER_THING = re.compile(
    r"""
      (?:19|20)\d\d ([-/]) (?:0?[1-9]|1[0-2]) \1 (?:[0-2]?\d|3[01])              # dates
    | (?:[0-2]?\d|3[01]) ([-/]) (?:[0-2]?\d|3[01]) \2 (?:19|20)\d\d
    | (?=.*\b0\d) \d\d? (?:[-/]\d\d?){1,2} | (?:19|20)\d\d[-/]0\d
    | (?:\+?\d{1,3}[- ])? (?: \(\d{2,4}\)\ ? | \d{3,4}- ) \d{3,4}-\d{4}           # telephone numbers
    | \+\d{1,3} (?:-\d{2,11})+ | 0\d{2,3}-\d{7,8} | \(\d{3,4}\)\ ?\d{7,8} | \d{3}-\d\d-\d{4}
    """,
    re.VERBOSE,
)
EITHER = re.compile(
    r"""
      (?:[1-9]|1[0-2]) / (?:[12]?[1-9]|[123]0|31) | \d\d? ([-/]) \d\d? \1 \d\d    # dates
    | \d\d?-\d\d? | \d-\d-\d(?:-\d)?                                            # scores and line-ups
    | (?:1[5-9]|20)\d\d [-/] (?:(?:1[5-9]|20)\d\d|\d\d) | \d{3}-\d{4} | \d{5}-\d{4}  # years, telephones, post codes
    """,
    re.VERBOSE,
)
RANGE = re.compile(r"\$?\d+ ?- ?\d+ ?[a-z\u3400-\u9fff]+(?<![少几么呢啥])")
CALCULATING = re.compile(r"=|calc|comput|eval|work out|solve|算|等于|等於")


def look_alike(text: str) -> Literal["surely", "perhaps"] | None:
    """Whether the request's only figures are a date, a telephone number, a score or a saying such as 24/7."""
    text = unicodedata.normalize("NFKC", text).lower().strip(" \t\n?.。")
    if text in vocabulary().look_alikes:
        return "surely"
    figures = FIGURES.findall(text)
    if len(figures) != 1 or CALCULATING.search(text) or re.search(r"[*×÷^%]", text):
        return None
    alone = figures[0] == text
    framed = alone or re.fullmatch(r"(?:what(?:'?s| is)|什么是)?\s*#\s*(?:是什么|是啥)?", text.replace(figures[0], "#"))
    if framed and (figures[0] in vocabulary().look_alikes or OTHER_THING.fullmatch(figures[0])):
        return "surely"
    return "perhaps" if (alone and EITHER.fullmatch(text)) or RANGE.fullmatch(text) else None
