"""Where a clock is: a place, a named zone, an offset from UTC, or wherever the user is."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from agent.language.dates.wording import write_offset
from agent.language.places import Place
from agent.text import Language, Phrases, literal, toml_beside

say = Phrases(Path(__file__).with_name("phrases.toml"))

OFFSETS = range(-12 * 60, 14 * 60 + 1)
"""The minutes from UTC that a zone can have."""


@dataclass(frozen=True)
class NamedZone:
    """An abbreviation or a zone's name, with its rows of zones.toml."""

    readings: tuple[dict[str, Any], ...]


@dataclass(frozen=True)
class UserZone:
    """The user's own zone."""


HERE = UserZone()
Where = Place | NamedZone | tzinfo | UserZone


@dataclass(frozen=True)
class Zone:
    """A `Where` made definite for one user, with its name as Markdown."""

    clock: tzinfo
    name: str
    where: Where
    region: ZoneInfo | None = None
    """A region that goes by this fixed offset for at least part of the year."""
    note: str = ""


@cache
def _rows() -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = toml_beside(__file__, "zones.toml")["zones"]
    return rows


def names() -> dict[str, NamedZone]:
    """Each pattern that names a zone, with its readings."""
    patterns: dict[str, list[dict[str, Any]]] = {}
    for row in _rows():
        short = row.get("short", "").lower()
        spoken = " [.] ".join(short)  # "p. s. t."
        for pattern in filter(None, (short and f"{short}|{spoken}", row.get("reads"))):
            patterns.setdefault(pattern, []).append(row)
    return {pattern: NamedZone(tuple(rows)) for pattern, rows in patterns.items()}


def offset(sign: int, hours: int = 0, minutes: str = "00", fraction: str = "0", compact: str = "") -> timezone | None:
    if compact:
        return offset(sign, int(compact[:-2]), compact[-2:]) if len(compact) in (3, 4) else None
    if len(minutes) != 2 or int(minutes) > 59 or fraction not in ("0", "5", "75"):
        return None
    total = sign * (60 * hours + int(minutes) + round(60 * float(f"0.{fraction}")))
    return timezone(timedelta(minutes=total)) if total in OFFSETS else None


@cache
def _iana_names() -> dict[str, str]:
    return {name.lower(): name for name in files("tzdata").joinpath("zones").read_text("utf-8").split()}


def by_iana_name(name: str) -> ZoneInfo | None:
    key = _iana_names().get(name.lower())
    return ZoneInfo(key) if key else None


def zone_of(where: Where, now: datetime, language: Language) -> Zone:
    match where:
        case Place():
            return Zone(ZoneInfo(where.zone), literal(where.label(language)), where)
        case NamedZone():
            return _named_zone(where, now, language)
        case UserZone():
            return Zone(now.tzinfo or UTC, say("your_zone", language, zone=literal(str(now.tzinfo))), where)
        case ZoneInfo():
            return Zone(where, literal(where.key), where)
        case _:
            return Zone(where, write_offset(now.astimezone(where)), where)


def _named_zone(named: NamedZone, now: datetime, language: Language) -> Zone:
    def fit(row: dict[str, Any]) -> tuple[int, bool]:
        fits = row.get("fits", "").split()
        return max((len(start) for start in fits if str(now.tzinfo).startswith(start)), default=0), language in fits

    row = max(named.readings, key=fit)
    others = say("comma", language).join(other[language] for other in named.readings if other is not row)
    note = others and say("took_abbreviation", language, short=row["short"], name=row[language], others=others)
    if "hours" not in row:
        return Zone(ZoneInfo(row["zone"]), row[language], named)
    region = ZoneInfo(row["zone"]) if "zone" in row else None
    return Zone(timezone(timedelta(hours=row["hours"])), row[language], named, region, note)
