"""A spreadsheet's number as its format shows it: CHF 199, 150 kg, 37:30. Dates come in ISO 8601."""

import re
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Self

PIECE = re.compile(
    r""""([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(General|[#0?][#0?,]*(?:\.[#0?]*,*)?(?:[Ee][+-]0+)?|\.[#0]+)|(.)"""
)
SECTION = re.compile(r"""(?:"[^"]*"|\\.|[^;])*""")
CONDITION = re.compile(r"\[(<=|>=|<>|[<>=])(-?[\d.]+)\]")
WIDE_ENOUGH = Context(400, ROUND_HALF_UP)
UNCALCULATED = "(formula not calculated)"


class FormattedNumber(str):
    """A cell's text, with the number behind it, which may have more digits."""

    number: float

    def __new__(cls, text: str, number: float = 0) -> Self:
        shown = super().__new__(cls, text)
        shown.number = number
        return shown


def shown(number: float, format: str, epoch: datetime) -> str:
    if format in ("General", "@", ""):
        text = f"{number:.15g}"  # Excel keeps 15 digits.
        return FormattedNumber(text, number) if text[-4:-3] == "." else text  # As text, 1.125 might be in thousands.
    if kind := _kind_of_time(format):
        return _time(number, kind, format, epoch)
    section, is_signed = _section(number, format)
    pieces = PIECE.findall(section)
    is_percent = any(other == "%" for *_, other in pieces)
    size, slots = abs(number) * (100 if is_percent else 1), [piece[3] for piece in pieces if piece[3]]
    if "/" in (piece[4] for piece in pieces) and slots:
        return FormattedNumber("-" * (number < 0) + _fraction(size, section), number)
    digits = _digits(size, slots)
    text = "".join(
        digits.pop(0) if slot else "".join(rest) for *rest, slot in ((a, b, c, e, d) for a, b, c, d, e in pieces)
    )
    return FormattedNumber(
        ("-" if number < 0 and not is_signed else "") + " ".join(text.split()), number * (100 if is_percent else 1)
    )


def _section(number: float, format: str) -> tuple[str, bool]:
    """The part of a format that applies, and whether it shows the sign by itself. Red alone is no sign in text."""
    sections = [found[0] for found in SECTION.finditer(format) if found[0]][:3] or ["General"]
    if CONDITION.search(format):
        return next((section for section in sections if _holds(section, number)), sections[-1]), False
    section = sections[1 if number < 0 and len(sections) > 1 else 2 if number == 0 and len(sections) > 2 else 0]
    return section, section is not sections[0] and bool(re.search(r"[-(−]", re.sub(r"\[.*?\]|_.", "", section)))


def _holds(section: str, number: float) -> bool:
    if not (found := CONDITION.search(section)):
        return True
    return ("<" if number < float(found[2]) else ">" if number > float(found[2]) else "=") in found[1]


def _digits(size: float, slots: list[str]) -> list[str]:
    """What goes in each of a format's runs of digits. There are several in such as 000-0000."""
    if len(slots) > 1:
        left, filled = f"{size:.0f}".zfill("".join(slots).count("0")), list[str]()
        for slot in reversed(slots[1:]):
            left, filled = left[: -len(slot)], [left[-len(slot) :], *filled]
        return [left, *filled]
    if not slots or slots[0] == "General":
        return [f"{size:.15g}"]
    whole, _, decimals = re.split("[Ee]", slots[0].rstrip(","))[0].partition(".")
    if "e" in slots[0].lower():
        return [f"{size:.{len(decimals)}E}"]
    scaled = Decimal(f"{size:.15g}").scaleb(-3 * (len(slots[0]) - len(slots[0].rstrip(","))))
    rounded = WIDE_ENOUGH.quantize(scaled, Decimal(1).scaleb(-len(decimals)))
    before, _, after = f"{rounded:{',' * (',' in whole)}f}".partition(".")
    after = after.rstrip("0").ljust(decimals.count("0"), "0")
    return [before.zfill(whole.count("0")) + (after and f".{after}")]


def _fraction(size: float, section: str) -> str:
    bottom = section.partition("/")[2].strip()
    fixed = re.match(r"[1-9]\d*", bottom)
    near = (
        Fraction(round(size * int(fixed[0])), int(fixed[0]))
        if fixed
        else Fraction(size).limit_denominator(10 ** max(bottom.count("?"), 1) - 1)
    )
    return " ".join(str(part) for part in divmod(near, 1) if part) or "0"


@lru_cache(256)
def _kind_of_time(format: str) -> str:
    if re.search(r"\[(?:h+|m+|s+)\]", format, re.IGNORECASE):
        return "length"
    letters = "".join(piece[4] for piece in PIECE.findall(format)).lower()
    return "date" if re.search("[yd]|mmm", letters) else "clock" if re.search("[hs]", letters) else ""


def _time(days: float, kind: str, format: str, epoch: datetime) -> str:
    seconds = round(abs(days) * 86_400)
    if kind == "length" or days < 0 or days > 2_900_000:
        hours, minutes = divmod(seconds // 60, 60)
        in_minutes = "[m" in format.lower()
        text = f"{seconds // 60}" if in_minutes else f"{hours}:{minutes:02}"
        text += f":{seconds % 60:02}" if "s" in format.lower() else ""
        return FormattedNumber("-" * (days < 0) + text, days * (1440 if in_minutes else 24))
    moment = epoch + timedelta(seconds=seconds)
    if kind == "clock":
        return f"{moment:%H:%M:%S}".removesuffix(":00")
    return moment.date().isoformat() if moment.time() == time() else moment.isoformat(" ").removesuffix(":00")
