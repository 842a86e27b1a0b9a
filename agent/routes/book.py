"""Whose routes are which. Those of the file in SWITCHBOARD_ROUTES are everybody's, and each user adds their own."""

import json
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

import numpy as np

from agent.errors import StoreError
from agent.router.cascade import Cascade
from agent.router.examples import gist
from agent.routes.answering import tool_of
from agent.routes.files import routes_in, written
from agent.routes.route import OWNER, VISITOR, Register, Route, check_allowance, say
from agent.store import Store
from agent.tools.registry import Services
from knowledge.encoder import Encoder, Vectors
from knowledge.users import LOCAL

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
        self.embed = KeptVectors(services.knowledge.finder.encoder)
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
        """It returns once the next message need not wait for the routes."""
        with self._changing:
            self._store.save_routes(user, written(self.changed(user, removed, added)), self._clock())
        self.prepare(user)

    def undo(self, user: str) -> None:
        if not self._store.undo_routes(user):
            raise ValueError(say.both("nothing_to_undo"))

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
        if taught := self.of(user).cascade.taught:
            taught.prepare()

    def _build(self, own: tuple[Route, ...]) -> Cascade:
        # A tool or a shared route that came later keeps its name.
        taken = {*map(gist, self._reserved), *(gist(route.name) for route in self.shared)}
        routes = [*self.shared, *(route for route in own if gist(route.name) not in taken)]
        tools = [tool_of(route, self._services) for route in routes]
        return self._cascade.with_routes(tools, self.embed) if tools else self._cascade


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
