"""What a router's routes and examples must be."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from agent.text import check_message

MAX_ROUTES = 200
MAX_EXAMPLES = 10_000


def checked(routes: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    """The routes, each example once. Raises ValueError, naming the route."""
    if not isinstance(routes, Mapping):
        raise ValueError("Give the routes as a dictionary, from each route's name to its examples.")
    if not 2 <= len(routes) <= MAX_ROUTES:
        raise ValueError(f"A router needs at least two routes and at most {MAX_ROUTES}, and was given {len(routes)}.")
    found = {name: examples_of(name, texts, least=2) for name, texts in routes.items()}
    check_distinct(found)
    return found


def examples_of(route: str, texts: Iterable[str], *, least: int) -> list[str]:
    if not isinstance(route, str) or not route.strip():
        raise ValueError(f"A route's name must be text, and {route!r} is not.")
    if isinstance(texts, str) or not isinstance(texts, Iterable):
        raise ValueError(f"The examples of {route!r} must be a list of messages.")
    texts = list(texts)
    for number, text in enumerate(texts, 1):
        try:
            check_message(text)
        except ValueError as fault:
            raise ValueError(f"Example {number} of {route!r}: {fault}") from None
    distinct = list(dict.fromkeys(texts))
    if not least <= len(distinct) <= MAX_EXAMPLES:
        raise ValueError(f"{route!r} has {len(distinct) or 'no'} examples, and needs {least} to {MAX_EXAMPLES:,}.")
    return distinct


def gist(text: str) -> str:
    """Two texts with the same gist are one example, or one name."""
    return " ".join(text.casefold().split())


def names_as_examples(routes: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """A name such as "lost_card" sums its route up, so it is one more example. "intent_7" beside "intent_8" is not."""
    spaced = {name: re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name) for name in routes}
    words = {name: gist(" ".join(re.findall(r"[^\W\d_]{2,}", text))) for name, text in spaced.items()}
    uses = Counter([*words.values(), *(gist(text) for texts in routes.values() for text in texts)])
    return {name: text for name, text in words.items() if text and uses[text] == 1}


def check_distinct(routes: Mapping[str, Iterable[str]]) -> None:
    owners: dict[str, str] = {}
    for route, texts in routes.items():
        for text in texts:
            if (owner := owners.setdefault(gist(text), route)) != route:
                raise ValueError(f"The example {text!r} is under both {owner!r} and {route!r}. Keep it under one.")
