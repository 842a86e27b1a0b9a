"""The model `none`."""

from collections.abc import Sequence

from langchain_core.messages import BaseMessage

from agent.models.base import Model, Reply
from agent.models.faults import Fault
from agent.text import Language
from knowledge.common.status import Status


class NoModel(Model):
    """Answers every call by saying how to get a model."""

    @property
    def status(self) -> Status:
        return Status("none", "off")

    async def write(self, messages: Sequence[BaseMessage], *, language: Language = "en", **_: object) -> Reply:
        raise Fault("no_model").error(language)
