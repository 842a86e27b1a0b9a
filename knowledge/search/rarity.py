"""How much a keyword tells, judged by the language at large.

A few documents cannot say which words are common: in a short handbook, "day" is as rare as "mileage".
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from knowledge.search.terms import HAN, keywords_of

PASSAGE_WORDS = 100
UNLISTED = 5e-7
"""The frequency of a word that is too rare for the lists."""
NUMBER = 2e-3
"""The lists hold no numbers. This is a digit's frequency, and each further digit makes a number five times rarer."""
ACCIDENT = 0.25
"""What is left of a pair of Chinese characters that only joins two words."""


@cache
def frequencies() -> dict[str, float]:
    from wordfreq import get_frequency_dict

    table: Counter[str] = Counter()
    for language in ("en", "zh"):
        for word, frequency in get_frequency_dict(language, "small").items():
            if word.isalpha() and word.isascii() == (language == "en"):
                table.update(dict.fromkeys(keywords_of(word), frequency))
    return dict(table)


def is_word(keyword: str) -> bool:
    """False for a pair of Chinese characters that the lists do not know."""
    return len(keyword) != 2 or not HAN.match(keyword) or keyword in frequencies()


def surprises(keywords: Sequence[str]) -> NDArray[np.float64]:
    """For each keyword, minus the logarithm of the chance that a passage on any subject holds it."""
    listed = frequencies()
    in_words = {character for word in keywords if len(word) == 2 and word in listed for character in word}

    def surprise(word: str) -> float:
        frequency = NUMBER / 5 ** min(len(word) - 1, 5) if word.isdigit() else listed.get(word, UNLISTED)
        is_accident = word not in listed and HAN.match(word) and not in_words.isdisjoint(word)
        return -math.log(-math.expm1(-PASSAGE_WORDS * frequency)) * (ACCIDENT if is_accident else 1)

    return np.array([surprise(word) for word in keywords])
