"""Whose routes are which. Those of the file in SWITCHBOARD_ROUTES are everybody's, and each user adds their own."""

import json
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

import numpy as np

from agent.errors import StoreError
from agent.records import Correction, Turn
from agent.router.cascade import Cascade
from agent.router.examples import gist
from agent.router.stages.corrections import wording
from agent.routes.answering import tool_of
from agent.routes.files import routes_in, written
from agent.routes.route import OWNER, VISITOR, Register, Route, check_allowance, say, tidied
from agent.store import Store
from agent.tools.registry import Services
from knowledge.common.users import LOCAL
from knowledge.models.encoder import Encoder, Vectors

USERS_IN_MEMORY = 256
VECTORS_IN_MEMORY = 20_000


@dataclass(frozen=True)
class Taught:
    """One user's routes as they stand, and the cascade that knows them."""

    own: tuple[Route, ...]
    cascade: Cascade
    can_undo: bool = False
    stamp: str | None = None


class Routebook:
    """Reads and changes each user's routes, and keeps the cascade that they make."""

    def __init__(
        self,
        cascade: Cascade,
        store: Store,
        services: Services,
        reserved: Collection[str],
        clock: Callable[[], datetime],
    ) -> None:
        self._cascade, self._store, self._services, self._clock = cascade, store, services, clock
        self._reserved, path = [*reserved, *cascade.tools], services.settings.routes
        self.shared = routes_in(path.read_bytes(), path.name, Register(self._reserved)) if path else []
        self.embed = KeptVectors(services.knowledge.retriever.encoder)
        self.cascade_with = lru_cache(USERS_IN_MEMORY)(self._build)
        self._known: OrderedDict[str, Taught] = OrderedDict()
        self._changing, self._noting = threading.RLock(), threading.Lock()

    def of(self, user: str) -> Taught:
        """Asks the store, since another replica may have changed them. While it is away, the last known hold."""
        with suppress(StoreError):
            if (stamp := self._store.corrections_stamp(user)) != self.known(user).stamp:
                stored, can_undo = self._store.routes(user)
                own = tuple(map(Route.model_validate, json.loads(stored)["routes"])) if stored else ()
                with self._noting:
                    self._known[user] = Taught(own, self.cascade_with(own), can_undo, stamp)
                    self._known.move_to_end(user)
                    if len(self._known) > USERS_IN_MEMORY:
                        self._known.popitem(last=False)
        return self.known(user)

    def known(self, user: str) -> Taught:
        """As they were last read. This never waits."""
        return self._known.get(user) or Taught((), self.cascade_with(()))

    def cascade_of(self, user: str) -> Cascade:
        return self.of(user).cascade

    def register(self, user: str, without: Collection[str] = ()) -> Register:
        return Register(self._reserved, [*self.shared, *(r for r in self.of(user).own if r.name not in without)])

    def changed(self, user: str, removed: Collection[str], added: Sequence[Route]) -> tuple[Route, ...]:
        """What the user's routes would be. Raises ValueError, naming the cause."""
        register, own = self.register(user, removed), self.of(user).own
        for route in added:
            register.add(route)
            if route.model and user != LOCAL:  # Another model may cost the owner far more.
                raise ValueError(say.both("model_is_the_owners", name=route.name))
        at = next((at for at, route in enumerate(own) if route.name in removed), len(own))
        routes = (*own[:at], *added, *(route for route in own[at:] if route.name not in removed))
        check_allowance(routes, OWNER if user == LOCAL else VISITOR)
        return routes

    def save(self, user: str, removed: Collection[str], added: Sequence[Route]) -> None:
        """It returns once the next message need not wait for the routes.

        The newest word wins: a new example takes the place of a correction of the same message, until it is undone.
        """
        with self._changing:
            before, after = self.of(user).own, self.changed(user, removed, added)
            new = {wording(text) for route in after for text in set(route.examples) - _examples(before, after, route)}
            overruled = [each for each in self._store.corrections(user) if wording(each.text) in new]
            notes = {"overruled": [each.model_dump(mode="json") for each in overruled]} if overruled else {}
            self._store.save_routes(user, written(after, **notes), self._clock())
            for correction in overruled:
                self._store.undo_correction(user, correction.id)
            self._follow_renaming(user, before, after)
        self.prepare(user)

    def label(self, user: str, turn: Turn, tool: str) -> None:
        """A message becomes an example of the user's own route, or else a correction. `undo` takes back either."""
        taught = self.of(user)
        if tool not in taught.cascade.tools:
            raise ValueError(say.both("no_route", name=tool))
        if route := next((route for route in taught.own if route.name == tool), None):
            longer = route.model_copy(update={"examples": (*route.examples, " ".join(turn.query.split()))})
            return self.save(user, [tool], [tidied(longer)])
        was = next((call.tool for call in turn.decision.calls), tool)
        self._store.save_routes(user, written(taught.own, labelled=turn.id), self._clock())
        correction = Correction(id=turn.id, text=turn.query, tool=tool, was=was, created=self._clock())
        return self._store.add_correction(user, correction)

    def undo(self, user: str) -> None:
        """The latest version has notes on what its change did to the corrections."""
        with self._changing:
            before, notes = self.of(user).own, json.loads(self._store.routes(user)[0] or "{}")
            if not self._store.undo_routes(user):
                raise ValueError(say.both("nothing_to_undo"))
            self._follow_renaming(user, before, self.of(user).own)
            if "labelled" in notes:
                self._store.undo_correction(user, notes["labelled"])
            for correction in map(Correction.model_validate, notes.get("overruled", ())):
                if self._store.turn(user, correction.id):  # Or its conversation has been deleted since.
                    self._store.add_correction(user, correction)

    def missing(self, user: str, routes: Sequence[Route]) -> dict[str, list[str]]:
        """For each route, the files and collections that it names and the user does not have."""
        found = defaultdict(list)
        for route, name in [(each.name, name) for each in routes for name in each.scope]:
            try:
                self._services.knowledge.searched([name], user=user)
            except ValueError:
                found[route].append(name)
        return found

    def imported(self, user: str, data: bytes, name: str) -> tuple[list[str], list[Route]]:
        """The change that a file makes: each route takes the place of the user's own of that name."""
        names = {gist(route.name) for route in routes_in(data, name, Register(()))}
        shared = {gist(route.name) for route in self.shared} & names
        removed = [route.name for route in self.of(user).own if gist(route.name) in names]
        kept = [route for route in (*self.shared, *self.of(user).own) if gist(route.name) not in names]
        routes = [route for route in routes_in(data, name, Register(self._reserved, kept)) if route not in self.shared]
        if clash := next((route.name for route in routes if gist(route.name) in shared), None):
            raise ValueError(say.both("name_taken", name=clash))
        return removed, routes

    def prepare(self, user: str = LOCAL) -> None:
        if (cascade := self.cascade_of(user)).taught:
            cascade.prepare()

    def _follow_renaming(self, user: str, before: Sequence[Route], after: Sequence[Route]) -> None:
        for old, new in _renamed(before, after).items():
            for correction in self._store.corrections(user):
                if correction.tool == old:
                    self._store.add_correction(user, correction.model_copy(update={"tool": new}))

    def _build(self, own: tuple[Route, ...]) -> Cascade:
        # A tool or a shared route that came later keeps its name.
        taken = {*map(gist, self._reserved), *(gist(route.name) for route in self.shared)}
        routes = [*self.shared, *(route for route in own if gist(route.name) not in taken)]
        tools = [tool_of(route, self._services) for route in routes]
        return self._cascade.with_routes(tools, self.embed) if tools else self._cascade


def _renamed(before: Sequence[Route], after: Sequence[Route]) -> dict[str, str]:
    """A change in which one name goes and one comes is a renaming."""
    old, new = ({route.name for route in routes} for routes in (before, after))
    return dict(zip(old - new, new - old, strict=True)) if len(old - new) == len(new - old) == 1 else {}


def _examples(before: Sequence[Route], after: Sequence[Route], route: Route) -> set[str]:
    """Those that a route had before a change, under whichever name."""
    names = _renamed(before, after)
    return {text for old in before if names.get(old.name, old.name) == route.name for text in old.examples}


class KeptVectors:
    """So that a change embeds only the examples that are new."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._kept, self._lock = encoder, OrderedDict[str, Vectors](), threading.Lock()

    def __call__(self, texts: Sequence[str]) -> Vectors:
        with self._lock:
            found = {text: self._kept.pop(text) for text in texts if text in self._kept}
            self._kept |= found
        if new := [text for text in dict.fromkeys(texts) if text not in found]:
            found |= zip(new, self._encoder.embed_all(new), strict=True)
        with self._lock:
            self._kept |= found
            while len(self._kept) > VECTORS_IN_MEMORY:
                self._kept.popitem(last=False)
        return np.stack([found[text] for text in texts])
