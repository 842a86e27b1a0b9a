"""Finds a place: in the offline data, else through the geocoder."""

import re
from datetime import datetime

from agent.language import places
from agent.language.places import Place
from agent.language.places.place import key_of
from agent.text import HAN
from agent.tools.weather.service import OpenMeteo

KIND_OF_PLACE = re.compile(r"(?<=..)[省市县区镇乡村]$")


async def locate(name: str, service: OpenMeteo, now: datetime) -> Place | None:
    """The largest place of just this name. The geocoder also offers names that are alike, which are other places."""
    if known := places.find(name):
        return known
    for town, area in _readings(name):
        for place in await service.search(town, "zh" if HAN.search(town) else "en", now):
            if _is_named(place, town) and (not area or _lies_in(place, area)):
                return place
    return None


def _readings(name: str) -> list[tuple[str, str]]:
    """The name as a town and its area, which the geocoder cannot take together; and as one name."""
    town, comma, area = name.partition(",")
    if comma:
        return [(town.strip(), area.strip())]
    for mention in places.mentions(name):
        start, end = mention.span
        if (start == 0) if HAN.search(name) else (end == len(name)):
            return [((name[:start] + name[end:]).strip(), name[start:end]), (name, "")]
    return [(name, "")]


def _key(name: str) -> str:
    return KIND_OF_PLACE.sub("", key_of(name))


def _is_named(place: Place, name: str) -> bool:
    # A name that comes back in another script cannot be compared, and was matched by the service's own list.
    return _key(place.english) == _key(name) or bool(HAN.search(place.english)) != bool(HAN.search(name))


def _lies_in(place: Place, area: str) -> bool:
    meant = (*places.namesakes(area), *places.prepare().codes.get(key_of(area), ()))
    if any(one.kind == "country" and one.country_code == place.country_code for one in meant):
        return True
    names = {_key(name) for one in meant for name in (one.english, one.chinese)} | {_key(area)}
    return any(around and _key(around.english) in names for around in (place.region, place.country))
