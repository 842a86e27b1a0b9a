"""Finds a place by its whole name, or inside a text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

from agent.language.places.gazetteer import WELL_KNOWN, Gazetteer, prepare
from agent.language.places.place import Place, key_of
from agent.records import Span

WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff_]{1,40}")
WITHIN_A_NAME = re.compile(r"[\s,，.'’‘·・&()（）-]{0,3}")
MOST_WORDS = 16
"""A Chinese character counts as a word. Enough for 美国加利福尼亚州洛杉矶市."""
MOST_CHARACTERS = 100
FAMOUS = 1_000_000


class PlaceMention(NamedTuple):
    place: Place
    span: Span


def find(name: str) -> Place | None:
    """The largest place of this name. A region or country beside it ("Portland, Maine", 英国伦敦) settles which."""
    return next(iter(namesakes(name)), None)


def namesakes(name: str) -> tuple[Place, ...]:
    """Every place that the name can mean, the likeliest first."""
    if len(name) > MOST_CHARACTERS:
        return ()
    return _readings(prepare(), [_key(word) for word in WORD.findall(name)])


def longest(text: str, start: int = 0, *, expected: bool | None = None) -> PlaceMention | None:
    """The longest name that starts at this position.

    A name that is also an ordinary word (Nice, Mobile, 和平), or a small town's in lower case, counts only
    where a place is `expected`: unless the caller knows better, that is after "in" or the like.
    """
    gazetteer, words = prepare(), list(islice(_words(text, start), MOST_WORDS))
    keys = [_key(word[0]) for word in words]
    if expected is None:
        expected = bool(gazetteer.leads.search(text, max(0, start - 8), start))
    if not any(_named(gazetteer, key) for key in accumulate(keys)):
        return None
    for count in range(len(words), 0, -1):
        end = words[count - 1].end()
        if keys[0] and keys[count - 1] and (places := _readings(gazetteer, keys[:count])):
            runs_on = count > 1 and _runs_on(gazetteer, words[0], words[count - 1], places[0])
            if not runs_on and not _misleads(gazetteer, text[start:end], places[0], expected):
                return PlaceMention(places[0], (start, end))
    return None


def mentions(text: str) -> list[PlaceMention]:
    """The places named in a text, left to right."""
    found: list[PlaceMention] = []
    for word in WORD.finditer(text):
        if (not found or word.start() >= found[-1].span[1]) and (mention := longest(text, word.start())):
            found.append(mention)
    return found


def _words(text: str, position: int) -> Iterator[re.Match[str]]:
    while word := WORD.match(text, position):
        yield word
        gap = WITHIN_A_NAME.match(text, word.end())
        position = gap.end() if gap else word.end()


@lru_cache(maxsize=4096)
def _key(word: str) -> str:
    """A word in a script that the index lacks stays as it is, so that it cannot go unnoticed."""
    return key_of(word) or ("" if word.isascii() else word)


def _runs_on(gazetteer: Gazetteer, first: re.Match[str], last: re.Match[str], place: Place) -> bool:
    """The name has swallowed a word beside it: "is LA" is not Isla, nor "London on Friday" in Ontario."""
    strangers = gazetteer.never.difference(WORD.findall(place.label("en").lower()))
    word = last[0].lower()
    is_code = (word in gazetteer.codes or word == "us") and (
        last[0].isupper() or not WORD.search(last.string, last.end())
    )
    is_whole_name = word in gazetteer.never and word == place.english.lower()  # Norway has a town called Time.
    return first[0].lower() in strangers or is_whole_name or (word in strangers and not is_code)


def _misleads(gazetteer: Gazetteer, written: str, place: Place, expected: bool) -> bool:
    key = key_of(written)
    if key in gazetteer.never:
        return written != "US" and not (expected and key == "us")
    if expected:
        return False
    small = place.kind == "city" and place.population < WELL_KNOWN
    # Among a city's foreign names are many English words: Durg is also Drug, and Pécs is Pets.
    foreign = place.kind == "city" and place.population < FAMOUS and written.isascii()
    foreign = foreign and key not in gazetteer.short_names and not key.startswith(key_of(place.english))
    return key in gazetteer.ordinary or ((small or foreign) and written.islower())


def _readings(gazetteer: Gazetteer, keys: list[str]) -> tuple[Place, ...]:
    """The places that the words name, alone or with the areas that they lie in."""
    if places := _named(gazetteer, "".join(keys)):
        return places
    for cut in range(len(keys) - 1, 0, -1):
        # An empty key is "and": Melbourne and Florida are two places, though Florida has a Melbourne.
        first = _named(gazetteer, "".join(keys[:cut])) if keys[cut - 1] and keys[cut] else ()
        if not first:
            continue
        rest = _readings(gazetteer, keys[cut:])
        areas = (*rest, *gazetteer.codes.get("".join(keys[cut:]), ()))
        # English goes from the small to the large, and Chinese the other way.
        if places := _inside(first, areas) or _inside(rest, first):
            return places
    return ()


def _named(gazetteer: Gazetteer, key: str) -> tuple[Place, ...]:
    if places := gazetteer.index.get(key):
        return places
    if not key.endswith(gazetteer.endings):
        return ()
    for suffix, kind in gazetteer.suffixes.items():
        if key.endswith(suffix):
            named = gazetteer.index.get(key.removesuffix(suffix), ())
            if places := tuple(place for place in named if place.kind == kind):
                return places
    return ()


def _inside(places: tuple[Place, ...], areas: tuple[Place, ...]) -> tuple[Place, ...]:
    return tuple(place for place in places if any(area is place.region or area is place.country for area in areas))
