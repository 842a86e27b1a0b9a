"""Where conversations, corrections, routes, waiting confirmations and rate limits are kept."""

from agent.settings import Settings
from agent.store.base import Store
from agent.store.sqlite import SqliteStore

__all__ = ["Store", "open_store"]


def open_store(settings: Settings) -> Store:
    """Redis where replicas share one, else a file in the data folder. Neither is touched until it is used."""
    if settings.redis_url:
        from agent.store.redis import RedisStore

        return RedisStore(settings.redis_url)
    return SqliteStore(settings.data_dir / "history.sqlite")
