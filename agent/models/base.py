"""What the tools and the router may expect of a language model."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.tools import BaseTool

from agent.text import Language
from knowledge.common.status import Status
from knowledge.common.users import LOCAL

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


def ignore(_: object) -> None:
    """Stands in for a callback where nobody is listening."""


class ModelError(Exception):
    """The model gave no text. The message names the cause and what to do, in plain text, and holds no key."""


class TooLong(ModelError):
    """The messages do not fit the model's context."""


class OnlyThought(ModelError):
    """The model's thinking used up the limit on its reply."""


@dataclass(frozen=True)
class Reply:
    """What a model wrote, and why it stopped if it did not finish."""

    text: str
    """What the model wrote, without its `<think>` part."""
    raw: str
    incomplete: Literal["length", "broken"] | None = None
    cause: str = ""
    """Why a broken reply broke."""
    message: AIMessage | None = None
    """The reply as LangChain has it, with any tool calls."""


class Model(ABC):
    """A model server, the embedded model, or none."""

    is_server: bool = False
    is_small: bool = False
    """Too small to be trusted with facts or translations. Known once the model has loaded."""
    is_english_only: bool = False
    """It writes noise in any other language. Known once the model has loaded."""
    prompt_tokens: int = 3500
    """What a prompt with its history should fit in: local models slow sharply past about 4,000 tokens."""

    timeout: float = 60
    """Seconds for a whole reply that nobody watches as it comes."""
    thinks: bool = False
    """Its thinking has once used up the limit on a short reply."""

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
        translates: bool = False,
        max_tokens: int | None = None,
        tools: Sequence[BaseTool] = (),
        name: str | None = None,
        emit: Callable[[str], None] | None = None,
        queued: Callable[[bool], None] | None = None,
    ) -> Reply:
        """Stream a reply to `emit`, once the model has loaded. Cancelling the call ends the generation.

        A server takes `name` for another of its models. Raises `ModelError` where there is no text to keep,
        and `Busy` where too many calls are waiting.
        """

    async def passes_trial(self, user: str = LOCAL, *, waits: bool = True) -> bool:
        """Whether it got a few known readings right, tried once. Until then, a caller that cannot wait gets no."""
        return False

    async def chat(self, language: Language) -> "BaseChatModel | None":
        """The LangChain model, if any, once loaded. Calls belong in `write`, which has the queue and the cap."""
        return None

    def stay_on(self, loop: asyncio.AbstractEventLoop) -> None:  # noqa: B027
        """Keep its connections and its queue on this loop, whichever loop a call comes from."""

    def start(self) -> None:  # noqa: B027
        """Begin to load in the background."""

    async def close(self) -> None:  # noqa: B027
        """End what is running, and release connections."""
