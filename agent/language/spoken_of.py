"""The one place or day that a message names, for a later "there" or "then"."""

from contextlib import suppress
from datetime import datetime

LONGEST = 400


def only_one(kind: str, text: str, now: datetime) -> str | None:
    """A `place` as its label, or a `date` in ISO 8601. None where the text names none, or several."""
    from agent.language import dates, places  # A program that uses the router alone needs neither.

    if len(text) > LONGEST:
        return None
    found = {mention.place.label("en") for mention in places.mentions(text)} if kind == "place" else set()
    with suppress(dates.DateError):
        for said, _ in dates.scan(text) if kind == "date" else ():
            if isinstance(said, dates.When) and (said.day or said.offset) and not (said.length or said.last):
                found.add(said.date(now).isoformat())
    return found.pop() if len(found) == 1 else None
