"""Reads "if it is dry" and its kin, and decides them from a forecast by fixed rules."""

import re
from collections.abc import Callable
from pathlib import Path

from agent.language.patterns import MaskedText, Patterns
from agent.records import Record
from agent.tools.weather.forecast import SNOW_CODES, Hour

words = Patterns(Path(__file__).with_name("vocabulary.toml"))

# phrases.toml states each of these for the panel.
TESTS: dict[str, Callable[[Hour], bool]] = {
    "dry": lambda hour: not hour.is_wet,
    "wet": lambda hour: hour.is_wet,
    "snowy": lambda hour: hour.code in SNOW_CODES,
    "sunny": lambda hour: hour.code in (0, 1) and not hour.is_wet,
    "fine": lambda hour: hour.code in (0, 1, 2, 3) and not hour.is_wet,
    "bad": lambda hour: hour.code not in (0, 1, 2, 3) or hour.is_wet,
    "cold": lambda hour: (hour.temperature or 0) < 10,
    "warm": lambda hour: (hour.temperature or 0) >= 18,
    "hot": lambda hour: (hour.temperature or 0) >= 30,
    "windy": lambda hour: (hour.wind or 0) >= 30,
}


class Check(Record):
    """One condition on the weather, such as "not raining" or "above 20°C"."""

    name: str
    """One of TESTS, or `above` or `below`."""
    negated: bool = False
    celsius: float = 0

    def holds(self, hour: Hour) -> bool:
        if self.name in TESTS:
            return TESTS[self.name](hour) != self.negated
        temperature = hour.temperature or 0
        return (temperature > self.celsius if self.name == "above" else temperature < self.celsius) != self.negated

    def opposite(self) -> "Check":
        return self.model_copy(update={"negated": not self.negated})


def read_checks(condition: str, *, reverse: bool = False) -> tuple[Check, ...]:
    """All that must hold, given a condition without its place and time. Empty unless every word was read."""
    text = MaskedText(condition)
    is_reversed = text.mask_all(words["unless"]) != reverse
    checks = [_check(MaskedText(part)) for part in words["and"].split(text.folded)]
    # The opposite of "cold and wet" is not "neither".
    if None in checks or (len(checks) > 1 and (is_reversed or _spreads(checks))):
        return ()
    return tuple(check.opposite() if is_reversed else check for check in checks if check)


def _spreads(checks: list[Check | None]) -> bool:
    """In "not cold and windy" the "not" may or may not reach the second word."""
    return bool(checks[0] and checks[0].negated and not all(check and check.negated for check in checks[1:]))


def _check(text: MaskedText) -> Check | None:
    celsius = 0.0
    if degrees := words["degrees"].search(text.folded):
        text.mask(degrees.span())
        names, celsius = ["above" if degrees["above"] else "below"], float(degrees["number"])
        celsius = round((celsius - 32) / 1.8, 1) if degrees["fahrenheit"] else celsius
    else:
        names = [name for name in TESTS if text.mask_all(words[name])]
    negations = len(words["not"].findall(text.folded))
    rest = words["padding"].sub("", words["not"].sub(" ", text.folded))
    if len(names) != 1 or re.search(r"\w", rest):
        return None
    return Check(name=names[0], negated=negations % 2 == 1, celsius=celsius)
