"""A route, and what a set of them must be."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ConfigDict

from agent.records import Record
from agent.router.examples import gist
from agent.text import Phrases

say = Phrases(Path(__file__).with_name("phrases.toml"))
KINDS = ("reply", "prompt", "documents")
LONGEST = {"name": 60, "description": 300, "reply": 4000, "prompt": 4000, "model": 200, "example": 500}


@dataclass(frozen=True)
class RouteLimits:
    routes: int
    examples: int
    """In all of them together."""


OWNER, VISITOR = RouteLimits(200, 4000), RouteLimits(30, 500)


class Route(Record):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    name: str
    description: str = ""
    examples: tuple[str, ...]
    reply: str | None = None
    prompt: str | None = None
    model: str | None = None
    """Another model on the connected server, for a route with a `prompt`."""
    documents: tuple[str, ...] | str | None = None

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if getattr(self, kind))

    @property
    def scope(self) -> tuple[str, ...]:
        return (self.documents,) if isinstance(self.documents, str) else self.documents or ()


def tidied(route: Route, *, least: int = 1) -> Route:
    """With each example once. Raises ValueError, naming the cause."""
    examples = tuple({gist(text): text for text in reversed(route.examples) if text}.values())[::-1]
    if not route.name or not route.name.isprintable():
        raise ValueError(say.both("no_name"))
    texts = [
        *((field, getattr(route, field, "") or "") for field in LONGEST),
        *(("example", text) for text in examples),
    ]
    for field, text in texts:
        if len(text) > LONGEST[field]:
            raise ValueError(say.both("too_long", what=say.both(field), start=text[:30], limit=LONGEST[field]))
    if len(examples) < least:
        raise ValueError(say.both("too_few", name=route.name, count=len(examples), least=least))
    if sum(bool(getattr(route, kind)) for kind in KINDS) != 1:
        raise ValueError(say.both("one_kind", name=route.name))
    if route.model and not route.prompt:
        raise ValueError(say.both("model_needs_prompt", name=route.name))
    return route.model_copy(update={"examples": examples, "model": route.model or None})


class Register:
    """The names and examples that are taken so far."""

    def __init__(self, names: Collection[str], routes: Sequence[Route] = ()) -> None:
        self._names = {*map(gist, names), *(gist(route.name) for route in routes)}
        self.owners = {gist(text): route.name for route in routes for text in route.examples}

    def add(self, route: Route) -> None:
        if gist(route.name) in self._names:
            raise ValueError(say.both("name_taken", name=route.name))
        for text in route.examples:
            self.check(text)
        self._names.add(gist(route.name))
        self.owners |= dict.fromkeys(map(gist, route.examples), route.name)

    def check(self, example: str) -> None:
        if owner := self.owners.get(gist(example)):
            raise ValueError(say.both("example_taken", example=example, name=owner))


def check_allowance(routes: Sequence[Route], allowance: RouteLimits) -> None:
    if len(routes) > allowance.routes or sum(len(route.examples) for route in routes) > allowance.examples:
        raise ValueError(say.both("too_many", routes=allowance.routes, examples=allowance.examples))
