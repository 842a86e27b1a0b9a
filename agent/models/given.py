"""A LangChain chat model that the host program brings."""

import asyncio
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING, Any

from langchain_core.messages import AIMessageChunk

from agent.models.faults import Fault
from agent.models.queue import AsyncQueue
from agent.models.server.model import RUNNING, WAITING
from agent.models.streaming import StreamingModel
from agent.runtime.threads import in_thread

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


class GivenModel(StreamingModel):
    """It is used as a server is. Its settings are its own, the limit on a reply's length too."""

    is_server = True

    def __init__(self, chat: "BaseChatModel", permit: Callable[[str], bool], timeout: float) -> None:
        if not callable(getattr(chat, "astream", None)):
            raise ValueError(f"model must be a LangChain chat model, and is {type(chat).__name__}.")
        self._chat, self._permit, self.timeout = chat, permit, timeout
        name = getattr(chat, "model_name", None) or getattr(chat, "model", None)
        super().__init__(name if isinstance(name, str) else type(chat).__name__, AsyncQueue(RUNNING, WAITING))

    def stay_on(self, loop: asyncio.AbstractEventLoop) -> None:
        """Its connections are the host program's, so it is called on the host's loop."""

    def _load(self) -> "BaseChatModel":
        return self._chat

    async def _arguments(self, user: str, max_tokens: int | None) -> dict[str, Any]:
        if not await in_thread(self._permit, user):
            raise Fault("capped")
        return {}

    async def _chunks(self, chat: Any, *arguments: Any, **options: Any) -> AsyncIterator[AIMessageChunk]:
        try:
            async for message in chat.astream(*arguments, **options):
                # A model that cannot stream gives one whole message.
                is_chunk = isinstance(message, AIMessageChunk)
                yield message if is_chunk else AIMessageChunk(**message.model_dump(exclude={"type"}))
        except Exception as error:  # Its own words may hold a key.
            raise Fault("given_failed", model=self.status.name, kind=type(error).__name__) from error
