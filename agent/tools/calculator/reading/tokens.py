"""A text as words: each a number in digits, an English word, a Chinese character or a symbol."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from agent.language.patterns import NARROW
from agent.text import HAN, simplified
from agent.tools.calculator.reading.vocabulary import near, vocabulary

# Some symbols mean one thing or another by the spaces around them, so they are told apart here.
TOKEN = r"""
    (?P<unknown>  \b0[xb][0-9a-f]{2,}\b | (?<=\d)x(?=\s*[-+]) | x(?=\s*\+) )  # 0x1f and 2x-3 are not products
  | (?P<fraction> (?<![\d./*^√号]) (?<!\^\ ) (?<!\*\*\ ) (?<!\^-) (?<!\*\*-) (?<!/\ )
                  (?<!%) (?<!%\ ) (?<!mod\ ) (?<!sqrt\ ) (?<!sqrt)
                  \d+/\d+ (?![\d/]|[.,]\d|e[-+]?\d|\s*(?:[\^!°%⁰¹²³⁴-⁹⁻]|\*\*)) )
  | (?P<number>   (?: GROUPED | \d+ ) (?:\.\d+)? (?:e[-+]?\d{1,9}(?!\d))? | (?<![\w.])\.\d+ (?:e[-+]?\d{1,9}(?!\d))?
                  | (?<=[\u3400-\u9fff])\.\d+ )
  | (?P<hyphen>   (?<=[a-z]{3})(?<!ans)(?<!tau)-(?=[a-z]{3}) )
  | (?P<word>     [a-zμ]+ (?:'[a-z]+)? )
  | (?P<modulo>   (?<=[\d)])%(?=[\d(]) | (?<=\s)%(?=\s*(?:-?\d|\()) )
  | (?P<cheer>    (?<=[a-z\u3400-\u9fff?])!+ | !{3,} )
  | (?P<raised>   [⁰¹²³⁴-⁹⁺⁻]+ )
  | (?P<lowered>  [₀-₉]+ )
  | (?P<vulgar>   [¼-¾⅐-⅞] )
  | (?P<symbol>   \*\* | // | \S )
"""
THOUSANDS = r"(?<!\d,) [1-9]\d{0,2} (?:[,_]\d{3})+ (?!,?\d) | [1-9]\d{0,2} (?=(?:\ \d{3})*\ 0\d\d) (?:\ \d{3})+ (?!\d)"
# No number in a list starts with a nought, so 1,000 is one number even there.
ONLY_THOUSANDS = r"(?<!\d,) [1-9]\d{0,2} (?=(?:,\d{3})*,0\d\d) (?:,\d{3})+ (?!,?\d)"
# Unicode's own folding would turn 5² into 52.
PLAIN = (
    NARROW
    | dict(zip("−–—﹣’‘′″“”∕⁄µ∗✕✖⋅·∙➕➖➗", "----'''\"\"\"//μ*×××××+-÷", strict=True))
    | dict.fromkeys("\u00a0\u2009\u202f\u3000\u200b\ufe0f", " ")
)
FANCY = re.compile(f"[{''.join(PLAIN)}，](?:(?<!，)|(?<=[０-９]，)(?=[０-９]{{3}}))")
FRACTION_BAR = "⁄"


class SumToken(NamedTuple):
    word: str
    start: int
    end: int


@cache
def _pattern(apart: bool) -> re.Pattern[str]:
    return re.compile(TOKEN.replace("GROUPED", ONLY_THOUSANDS if apart else THOUSANDS), re.VERBOSE | re.IGNORECASE)


def tokens(text: str, apart: bool = False) -> Iterator[SumToken]:
    """Lazily, so that a reader can stop at the first word it does not know. `apart` takes 100,200 as two numbers."""
    if not text.isascii():
        text = FANCY.sub(lambda fancy: PLAIN.get(fancy[0], ","), text)
    for match in _pattern(apart).finditer(text):
        for word in _words(match.lastgroup, match[0]):
            yield SumToken(word, *match.span())


def _words(kind: str | None, text: str) -> list[str]:
    match kind:
        case "number":
            return [("0" if text[0] == "." else "") + text.lower().replace(",", "").replace("_", "").replace(" ", "")]
        case "word" | "symbol":
            return _spelt(text).split()
        case "fraction":
            top, bottom = text.split("/")
            return [top, FRACTION_BAR, bottom]
        case "vulgar":
            return list(unicodedata.normalize("NFKC", text).partition(FRACTION_BAR))
        case "raised":
            return ["^", "⟨", *re.findall(r"\d+|.", unicodedata.normalize("NFKC", text).replace("−", "-")), "⟩"]
        case "lowered":
            return ["_", unicodedata.normalize("NFKC", text)]
        case "modulo":
            return ["mod"]
        case "cheer":
            return ["."]
        case "hyphen":
            return []
    return ["\ufffd"]


def _spelt(word: str) -> str:
    """The vocabulary's own spelling of a word, where it has one."""
    words = vocabulary()
    if word in words.spellings:  # before the case is lost: Mb is not MB
        return words.spellings[word]
    word = word.lower().replace("'", "") if len(word) > 1 else word.lower()
    if word in words.known:
        return word
    if HAN.match(word):
        return simplified(word)
    if word in words.spellings or not 5 < len(word) < 15:
        return words.spellings.get(word, word)
    meant = {words.typos[form] for form in near(word) if form in words.typos}
    spelt = {_spelt(each) for each in meant}
    return spelt.pop() if len(spelt) == 1 else word
