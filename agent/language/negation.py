"""Words that turn a request round or hedge it. A reader that has not used one has not understood the request."""

from pathlib import Path

from agent.language.patterns import Patterns, folded
from agent.text import QUOTED

LONGEST_CONSENT = 30
words = Patterns(Path(__file__).with_name("negation.toml"))


def without_refusals(text: str) -> str:
    """The text with each clause that says "do not" or "I don't want" blanked out. All else keeps its place."""
    for found in words["refusal"].finditer(QUOTED.sub(lambda quoted: "_" * len(quoted[0]), folded(text))):
        text = text[: found.start()] + " " * len(found[0]) + text[found.end() :]
    return text


def is_hedged(text: str) -> bool:
    """Whether it holds a negation, an exception or a bound."""
    return bool(words["hedge"].search(folded(text)))


def is_inquiry(text: str) -> bool:
    """Whether it asks about an action, as in "did we already refund it?", and not for it."""
    return bool(words["inquiry"].search(folded(text)))


def consent(text: str) -> bool | None:
    """True for a plain yes, and False for a plain no. Anything more is neither."""
    plain = folded(text).strip()
    if len(plain) > LONGEST_CONSENT or plain.strip(" ,.!") in ("please", "thanks"):
        return None
    return True if words["yes"].fullmatch(plain) else False if words["no"].fullmatch(plain) else None
