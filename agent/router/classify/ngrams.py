"""A message's n-grams: of the characters within each word, and of neighbouring words or Chinese characters."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from agent.language.patterns import folded
from agent.records import Span

TOKEN = re.compile(r"[\u3400-\u9fff]|\d+(?:[.,]\d+)*|[^\W\d_\u3400-\u9fff]+|[^\s.,?!'\"，。？！“”]")
CHARACTERS = (3, 4, 5)
LONGEST = 400


@dataclass(frozen=True)
class Ngrams:
    spans: list[Span]
    """Each token's place in the text."""
    grams: dict[str, range]
    """Each n-gram, and the tokens that it was last found in."""

    def by_token(self, weights: Mapping[str, float]) -> list[float]:
        """Each n-gram's weight, shared among its tokens."""
        shares = [0.0] * len(self.spans)
        for gram, weight in weights.items():
            for token in self.grams[gram]:
                shares[token] += weight / len(self.grams[gram])
        return shares


def abridged(text: str) -> str:
    """A long text's start and end, where people say what they want done with it."""
    return text if len(text) <= LONGEST else f"{text[: LONGEST // 2]} {text[-LONGEST // 2 :]}"


def ngrams(text: str) -> Ngrams:
    matches = list(TOKEN.finditer(folded(text)))
    tokens = ["0" if match[0][0].isdigit() else unicodedata.normalize("NFKC", match[0]) for match in matches]
    grams = {}
    padded = ["<s>", *tokens, "</s>"]
    for index, token in enumerate(tokens):
        here = range(index, index + 1)
        word = f" {token} "
        grams[word] = here
        if len(token) > 2:
            for length in CHARACTERS:
                for start in range(len(word) - length + 1):
                    grams[word[start : start + length]] = here
        grams["|".join(padded[index : index + 3])] = range(max(index - 1, 0), min(index + 2, len(tokens)))
    for index in range(len(tokens) + 1):
        grams["|".join(padded[index : index + 2])] = range(max(index - 1, 0), min(index + 1, len(tokens)))
    return Ngrams([match.span() for match in matches], grams)
