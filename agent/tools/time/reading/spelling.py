"""Mends slips of the finger, for a request that cannot be read as it stands. The answer says what was mended."""

import re
from collections.abc import Container, Iterator
from string import ascii_lowercase

from agent.language import places
from agent.language.places.place import key_of
from agent.tools.time.reading.pieces import TimePiece, grammar

WORD = re.compile(r"[A-Za-z]+")
SHORTEST = 4
LONG_NAME = 8
"""One wrong letter in a shorter name is as likely another town as a slip: Loudon is not London."""
FAMOUS = 500_000
MOST_SLIPS = 3


def respelled(text: str, pieces: list[TimePiece]) -> tuple[str, dict[str, str]]:
    """The text with each unread word that is one slip from a single known one replaced, and the replacements."""
    words = list(WORD.finditer(text))
    unread = [piece for piece in pieces if piece.label == "UNREAD"]
    suspects = [at for at, word in enumerate(words) if any(p.start <= word.start() < p.end for p in unread)]
    if len(suspects) > MOST_SLIPS:
        return text, {}
    plain, mended = ["", *(word[0].lower() for word in words), ""], {}
    for at in reversed(suspects):
        word = words[at]
        if len(meant := _meant(*plain[at : at + 3])) == 1:
            mended[word[0]] = meant.pop()
            text = text[: word.start()] + mended[word[0]] + text[word.end() :]
    return text, mended


def _meant(before: str, word: str, after: str) -> set[str]:
    if len(word) < SHORTEST or word in (common := _common_words()):
        return set()
    names = {
        slip.title()
        for lead, tail in (("", ""), (before, ""), ("", after))
        for slip in _slips(word, replacing=len(lead + word + tail) >= LONG_NAME)
        if slip[0] == word[0] and _is_famous(lead + slip + tail)
    }
    if names or before == "in":  # An unknown place must not turn into a word that can be passed over.
        return names
    return {slip for slip in _slips(word, replacing=True) if slip in grammar().words and slip in common}


def _common_words() -> Container[str]:
    from wordfreq import get_frequency_dict

    words: Container[str] = get_frequency_dict("en", "small")
    return words


def _is_famous(key: str) -> bool:
    named = places.prepare().index.get(key, ())
    return any(place.population >= FAMOUS and key_of(place.english) == key for place in named[:1])


def _slips(word: str, *, replacing: bool) -> Iterator[str]:
    """What the word may have been: before two letters were swapped, or one was doubled, dropped or mistyped."""
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        if replacing or head[-1:] == tail[:1]:
            yield head + tail[1:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            if replacing:
                yield head + letter + tail[1:]
