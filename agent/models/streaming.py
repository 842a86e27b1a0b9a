"""What the server and the embedded model share: loading in the background, the queue, and retries."""

import asyncio
import threading
import time
from abc import abstractmethod
from collections.abc import AsyncGenerator, Callable, Sequence
from concurrent.futures import Future
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.tools import BaseTool

from agent.models.base import Model, Reply, ignore
from agent.models.buffer import ReplyBuffer
from agent.models.faults import Fault, say
from agent.models.queue import AsyncQueue
from agent.models.trial import Trial
from agent.runtime.threads import on_loop
from agent.text import Language
from knowledge.common.status import Status
from knowledge.common.users import LOCAL

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

BACKOFF_SECONDS = (0.25, 1.0)
MOST_CHARACTERS = 200_000
"""Ends a model that has fallen into a loop, on a server that sets no limit of its own."""


class StreamingModel(Model):
    """A LangChain chat model, so that tracing sees each call."""

    def __init__(self, name: str, queue: AsyncQueue, *, secret: str = "", retry_seconds: float = 0) -> None:
        self._status = Status(name, "idle")
        self._queue = queue
        self._secret = secret
        self._retry_seconds = retry_seconds
        self._loading: Future[BaseChatModel] | None = None
        self._starting = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._trial = Trial()
        self._address = ""

    @abstractmethod
    def _load(self) -> "BaseChatModel":
        """Runs in a background thread. Raises a `Fault`."""

    @abstractmethod
    async def _arguments(self, user: str, max_tokens: int | None) -> dict[str, Any]:
        """What the chat model needs for one call, besides the messages. Raises a `Fault` to refuse the call."""

    @property
    def status(self) -> Status:
        is_weak = self._trial.passed is False and self._status.state == "ready"
        return replace(self._status, detail=say.both("weak")) if is_weak else self._status

    async def passes_trial(self, user: str = LOCAL, *, waits: bool = True) -> bool:
        async def verdict() -> bool:
            if waits:
                await self._loaded(ignore)  # A server with one model gives its name then.
            elif not (loading := self._begin_loading()).done() or loading.exception():
                return False
            return await self._trial.verdict(
                f"{self._address} {self._status.name}", partial(self.write, user=user), waits=waits
            )

        if not self.is_server or self._trial.passed is not None:
            return bool(self._trial.passed)
        try:
            return await on_loop(self._loop, verdict())
        except Fault:
            return False

    def stay_on(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop

    def start(self) -> None:
        self._begin_loading()

    async def chat(self, language: Language) -> "BaseChatModel":
        try:
            return await self._loaded(ignore)
        except Fault as fault:
            raise fault.error(language) from None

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
        async def in_turn() -> Reply:
            async with self._queue.turn(queued or ignore, refusal=say("busy", language)):
                chat = await self._loaded(queued or ignore)
                if self.is_english_only and (translates or language != "en"):
                    raise Fault("english_only", model=self._status.name)
                chat = self._named(chat, name) if name else chat
                arguments = await self._arguments(user, max_tokens)
                stream = partial(self._chunks, chat.bind_tools(tools) if tools else chat, messages, **arguments)
                buffer, fault = await self._try(stream, emit or ignore)
            if not name:  # Another model's fault says nothing of this one.
                self._note(fault)
            return buffer.reply(fault, language)

        try:
            return await on_loop(self._loop, in_turn())
        except Fault as fault:
            raise fault.error(language) from None

    def _named(self, chat: "BaseChatModel", name: str) -> "BaseChatModel":
        """The chat model of this name. Only a server has more than one."""
        return chat

    def _chunks(self, chat: Any, *arguments: Any, **options: Any) -> Any:
        return chat.astream(*arguments, **options)

    def _note(self, fault: Fault | None) -> None:
        """Keep the status true to the last call. A fault of one message says nothing about the model."""
        if fault and fault.key not in ("too_long", "past_context", "filtered"):
            self._status = replace(self._status, state="failed", detail=str(fault))
        elif self._status.state == "failed":
            self._status = replace(self._status, state="ready", detail="")

    async def _try(self, stream: Callable[[], Any], emit: Callable[[str], None]) -> tuple[ReplyBuffer, Fault | None]:
        """Ask, and ask again after a passing fault, while nothing has been shown and the time allows."""
        deadline = time.monotonic() + self._retry_seconds
        pauses = iter(BACKOFF_SECONDS)
        while True:
            buffer = ReplyBuffer(emit, self._secret)
            try:
                await _read(stream(), buffer)
            except Fault as fault:
                pause = next(pauses, None)
                if buffer.shown or pause is None or fault.retry_after is None:
                    return buffer, fault
                pause = max(pause, fault.retry_after)
                if time.monotonic() + pause > deadline:
                    return buffer, fault
                await asyncio.sleep(pause)
            else:
                return buffer, None

    async def _loaded(self, queued: Callable[[bool], None]) -> "BaseChatModel":
        loading = self._begin_loading()
        if loading.done():
            return loading.result()
        queued(True)
        try:
            return await asyncio.wrap_future(loading)
        finally:
            queued(False)

    def _begin_loading(self) -> "Future[BaseChatModel]":
        """Load once; and again after a failure, since the network or the server may be back."""
        with self._starting:
            if self._loading is None or (self._loading.done() and self._loading.exception()):
                self._status = Status(self._status.name, "loading")
                self._loading = Future()
                self._loading.set_running_or_notify_cancel()  # one caller's stop must not cancel it for all
                threading.Thread(target=self._load_into, args=[self._loading], name="model", daemon=True).start()
            return self._loading

    def _load_into(self, loading: "Future[BaseChatModel]") -> None:
        try:
            chat = self._load()
        except Exception as error:
            self._status = Status(self._status.name, "failed", str(error))
            loading.set_exception(error)
        else:
            self._status = replace(self._status, state="ready", progress=None)
            loading.set_result(chat)


async def _read(stream: Any, buffer: ReplyBuffer) -> None:
    async with aclosing(cast(AsyncGenerator[AIMessageChunk], stream)) as chunks:
        async for chunk in chunks:
            buffer.add(chunk)
            if len(buffer.raw) > MOST_CHARACTERS:
                buffer.finish = "length"
                return
