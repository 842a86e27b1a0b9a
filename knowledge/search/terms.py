"""Text as keywords: English stems, codes and numbers whole, and Chinese as characters and pairs of them."""

import re
import tomllib
import unicodedata
import zlib
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from opencc import OpenCC
from Stemmer import Stemmer

HAN = re.compile(r"[\u3400-\u9fff]+")
LETTERS = r"[^\W_\u3400-\u9fff]+"
RUN = re.compile(rf"{HAN.pattern}|{LETTERS}(?:(?:[-_/]|(?<=\d)[.,:](?=\d)){LETTERS})*")
PART = re.compile(r"\d+|[^\W\d_]+")
ACCENTS = re.compile(r"[\u0300-\u036f]")


@cache
def vocabulary(kind: str, language: str) -> frozenset[str]:
    table = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
    return frozenset(table[kind][language].split())


@cache
def phrases(kind: str) -> re.Pattern[str]:
    """Finds any of a kind's phrases, in either language."""
    english = (re.escape(phrase).replace("_", " ") for phrase in vocabulary(kind, "en"))
    chinese = map(re.escape, vocabulary(kind, "zh"))
    return re.compile(rf"(?<![a-z])(?:{'|'.join(english)})(?![a-z])|{'|'.join(chinese)}", re.IGNORECASE)


def is_chinese(text: str) -> bool:
    """Whether Chinese carries the text, whatever names and codes it holds."""
    return 5 * sum(map(len, HAN.findall(text))) > len(text)


def scaled(length: int, text: str) -> int:
    """A length in characters of English, for this text's language. Chinese says as much in two fifths of them."""
    return length * 2 // 5 if is_chinese(text) else length


def runs(text: str) -> list[str]:
    """The words, codes and stretches of Chinese that say something, without case, accents or traditional forms."""
    text = text.casefold()
    if not text.isascii():
        text = ACCENTS.sub("", unicodedata.normalize("NFKD", text))
        text = _chinese_stops().sub(" ", HAN.sub(lambda run: simplifier().convert(run[0]), text))
    stops = vocabulary("stop", "en")
    return [run for run in RUN.findall(text) if run not in stops]


def keywords(text: str) -> list[str]:
    return [keyword for run in runs(text) for keyword in keywords_of(run)]


def keywords_of(run: str) -> list[str]:
    if HAN.match(run):
        return [*run, *(run[at : at + 2] for at in range(len(run) - 1))]
    parts = PART.findall(run)
    if len(parts) < 2:
        return [stem(run)]
    # "XK-42" is found as "xk42" and by its parts; "1,250" as "1250", but not by "250".
    joined = "".join(parts)
    if joined.isdigit() and "-" not in run and "/" not in run:
        return [run.replace(",", "")]
    return [stem(joined), *(stem(part) for part in parts if part not in vocabulary("stop", "en"))]


def numbered(words: Iterable[str]) -> NDArray[np.uint32]:
    """Keywords as numbers, which take a fraction of the memory."""
    return np.fromiter((zlib.crc32(word.encode()) for word in words), np.uint32)


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    # A stemmer must not be shared between threads, and costs little to make.
    return str(Stemmer("english", 0).stemWord(word))


@cache
def _chinese_stops() -> re.Pattern[str]:
    return re.compile("|".join(sorted(vocabulary("stop", "zh"), key=len, reverse=True)))


@cache
def simplifier() -> OpenCC:
    return OpenCC("t2s")
