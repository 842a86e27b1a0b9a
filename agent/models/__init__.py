"""Language models: a server, the embedded one, or none."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from agent.models.absent import NoModel
from agent.models.base import Model
from agent.models.embedded.model import EmbeddedModel
from agent.models.given import GivenModel
from agent.models.server.model import ServerModel
from agent.settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


def choose(
    settings: Settings, permit: Callable[[str], bool] = lambda user: True, given: "BaseChatModel | None" = None
) -> Model:
    """The `given` model, or else the one that the settings ask for, with nothing loaded yet.

    A server asks `permit` before each call.
    """
    if given is not None:
        return GivenModel(given, permit, settings.model_timeout)
    if settings.model == "none":
        return NoModel()
    if settings.has_server:
        return ServerModel(settings, permit)
    return EmbeddedModel(settings.model)
