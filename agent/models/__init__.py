"""Language models: a server, the embedded one, or none."""

from collections.abc import Callable

from agent.models.absent import Absent
from agent.models.base import Model
from agent.models.embedded import Embedded
from agent.models.server import ServerModel
from agent.settings import Settings


def choose(settings: Settings, permit: Callable[[str], bool] = lambda user: True) -> Model:
    """The model that the settings ask for, with nothing loaded yet. A server asks `permit` before each call."""
    if settings.model == "none":
        return Absent()
    if settings.has_server:
        return ServerModel(settings, permit)
    return Embedded(settings.model)
