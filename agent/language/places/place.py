"""A place, and the form in which names are compared."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Literal

from agent.text import Language, simplified

# Letters that Unicode does not take apart into a base and an accent.
PLAIN_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "ħ": "h"})
ABBREVIATED = {"saint": "st", "sankt": "st", "fort": "ft", "mount": "mt", "and": ""}
NOT_A_LETTER = re.compile(r"[^a-z0-9\u3400-\u9fff]+")


@dataclass(frozen=True, slots=True)
class Place:
    """A city, region or country. The last two have the position and the zone of their `seat`."""

    kind: Literal["city", "region", "country"]
    english: str
    chinese: str
    """Empty where the data has no Chinese name."""
    latitude: float
    longitude: float
    zone: str
    """An IANA name, for `ZoneInfo`."""
    population: int
    country_code: str
    region: "Place | None" = field(default=None, repr=False)
    country: "Place | None" = field(default=None, repr=False)
    seat: "Place | None" = field(default=None, repr=False)
    """A country's capital, or a region's largest city."""
    zone_cities: "tuple[Place, ...]" = field(default=(), repr=False, compare=False)
    """The largest city in each zone of a country or region, largest first."""

    def name(self, language: Language) -> str:
        return self.chinese if language == "zh" and self.chinese else self.english

    def label(self, language: Language) -> str:
        """The name with its region and country, which tells it from its namesakes."""
        names = list(dict.fromkeys(place.name(language) for place in (self, self.region, self.country) if place))
        if self.region and self.region.english == f"{self.english} State":
            del names[1]
        if language == "en":
            return ", ".join(names)
        return "".join(reversed(names))


def key_of(name: str) -> str:
    """A name without its case, accents, spaces, punctuation and traditional characters."""
    name = name.casefold()
    if not name.isascii():
        name = unicodedata.normalize("NFKD", simplified(name).translate(PLAIN_LETTERS))
    return NOT_A_LETTER.sub("", "".join(ABBREVIATED.get(word, word) for word in name.split()))
