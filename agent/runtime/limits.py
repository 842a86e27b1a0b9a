"""How often visitors may ask."""

from collections.abc import Callable
from datetime import datetime

from agent.errors import StoreError
from agent.settings import Settings
from agent.store import Store
from knowledge.common.status import Busy
from knowledge.common.users import LOCAL

MINUTE, DAY = 60, 24 * 60 * 60


class Limits:
    """Counted in the store, so that they hold across replicas. The local user has none."""

    def __init__(self, settings: Settings, store: Store, clock: Callable[[], datetime]) -> None:
        self._settings, self._store, self._clock = settings, store, clock

    def admit(self, caller: str, *, kind: str = "messages", times: int = 1) -> None:
        """Count one request, and raise Busy past `times` the messages allowed in a minute."""
        limit = self._settings.messages_per_minute * times
        try:
            if caller != LOCAL and self._store.count(f"{kind}:{caller}", MINUTE, self._clock()) > limit:
                raise Busy(f"That is more than {limit} {kind} in a minute. Wait a moment, then try again.")
        except StoreError:
            pass  # What costs nothing still answers while the store is away.

    def permit_model_call(self, user: str) -> bool:
        """Count one call to the model server. A call that cannot be counted is not made: it may cost money."""
        if user == LOCAL:
            return True
        return self._store.count("model-calls", DAY, self._clock()) <= self._settings.model_calls_per_day
