"""What the tools and the router may expect of a language model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from langchain_core.messages import BaseMessage

from agent.text import Language
from knowledge.status import Status
from knowledge.users import LOCAL


class ModelError(Exception):
    """The model gave no text. The message names the cause and what to do, in plain text, and holds no key."""


@dataclass(frozen=True)
class Reply:
    text: str
    """What the model wrote, without its `<think>` part."""
    raw: str
    incomplete: Literal["length", "broken"] | None = None
    cause: str = ""
    """Why a broken reply broke."""


class Model(ABC):
    """A model server, the embedded model, or none."""

    is_server: bool = False

    @property
    @abstractmethod
    def status(self) -> Status: ...

    @abstractmethod
    async def write(
        self,
        messages: Sequence[BaseMessage],
        *,
        user: str = LOCAL,
        language: Language = "en",
        max_tokens: int | None = None,
        emit: Callable[[str], None] | None = None,
        queued: Callable[[bool], None] | None = None,
    ) -> Reply:
        """Stream a reply to `emit`, once the model has loaded. Cancelling the call ends the generation."""

    def start(self) -> None:  # noqa: B027
        """Begin to load in the background."""

    async def close(self) -> None:  # noqa: B027
        """End what is running, and release connections."""
