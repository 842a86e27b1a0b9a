"""The public face: one object that routes, answers, remembers and learns."""

import asyncio
import atexit
import logging
import threading
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack
from zoneinfo import ZoneInfo

from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable, RunnableLambda
from tzlocal import get_localzone

from agent import models
from agent.contract import Request
from agent.errors import StoreError
from agent.graph import OWN_NODES, build_graph
from agent.language.negation import consent
from agent.models.connection import ConnectableModel
from agent.records import Decision, Turn
from agent.router.cascade import Cascade
from agent.router.classify.arrays import Cache
from agent.router.classify.tool_scores import ToolClassifier
from agent.router.guard import guarded
from agent.router.stages.corrections import CorrectionCache
from agent.router.stages.follow_ups import without_thanks
from agent.router.stages.model import ModelStage
from agent.router.toolset import Toolset
from agent.routes.book import Routebook
from agent.runtime.limits import Limits
from agent.runtime.messages import Transcript, as_messages, as_text
from agent.runtime.run import Event, Run
from agent.runtime.threads import LoopThread, in_thread
from agent.runtime.tracing import Tracing
from agent.runtime.turns import Answers, Turns
from agent.settings import Settings
from agent.state import TurnState
from agent.store import open_store
from agent.text import check_message, say
from agent.tools.prefit import PREFITTED
from agent.tools.registry import Listed, Services, build_tools, default_tools, default_training_data
from knowledge import Knowledge
from knowledge.common.errors import Unavailable
from knowledge.common.status import Status
from knowledge.common.users import LOCAL
from knowledge.models.encoder import Encoder
from knowledge.models.loading import ONE_AT_A_TIME

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

log = logging.getLogger(__name__)

SWEEP_SECONDS = 3600
SETTLE_SECONDS = 30


class Context(TypedDict, total=False):
    """What may come with a message."""

    conversation: str | None
    """Without one, or `history`, the turn has no history."""
    history: Sequence[Any] | None
    """The caller's own, as OpenAI's or LangChain's messages. It takes the place of the stored one."""
    timezone: str | None
    documents: Sequence[str] | None
    """The collections and files to look in. Nothing else is searched."""
    user: str
    attached: Sequence[str]
    """The names of the files that were uploaded with it."""
    waits: bool
    """False for a person, who is told that the documents are busy where a program would wait for them."""


class Assistant:
    """Switchboard without the page. Making one loads nothing; each call waits for what it needs.

    docs/interface.md says what is public. The rest serves the page.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        tools: Iterable[Listed] | None = None,
        model: "BaseChatModel | None" = None,
        clock: Callable[[], datetime] | None = None,
    ) -> None:
        self.settings = settings = settings or Settings()
        self.clock = clock or (lambda: datetime.now(UTC))
        self.store = open_store(settings)
        self.limits = Limits(settings, self.store, self.clock)
        self.model = models.choose(settings, self.limits.permit_model_call, model)
        if model is None and not (settings.public or settings.logins):
            self.model = ConnectableModel(self.model, settings, self.limits.permit_model_call)
        self.encoder = Encoder()
        self.knowledge = Knowledge(
            settings.data_dir / "documents",
            self.encoder,
            documents_dir=settings.documents_dir,
            chroma_url=settings.chroma_url,
            clock=self.clock,
            visitor_days=settings.visitor_days,
        )
        services = Services(settings, self.model, self.knowledge, lambda user: self.tools_of(user).values())
        self.tools = Toolset(build_tools(default_tools() if tools is None else tools, services))
        self.router = Cascade(
            self.tools,
            ToolClassifier(self.tools, default_training_data(), self.encoder, Cache([PREFITTED, settings.cache_dir])),
            CorrectionCache(self.store, self.encoder),
            ModelStage(self.model, self.tools),
            settings.router,
        )
        self.routes = Routebook(self.router, self.store, services, OWN_NODES, self.clock)
        self.graph = build_graph(self.routes.cascade_of, self.tools)
        self._tracing = Tracing()
        self.turns = Turns(self.graph, self.store, self._tracing, self.tools, log_messages=settings.log_messages)
        self._hinting = threading.Lock()
        self._closed = threading.Event()
        self._housekeeper: threading.Thread | None = None
        # Connections belong to one event loop, and callers may come from several.
        self._own = LoopThread()
        self.model.stay_on(self._own.loop)
        for tool in self.tools.values():
            tool.stay_on(self._own.loop)

    def route(self, message: str, **context: Unpack[Context]) -> Decision:
        """Choose the tools for a message. Nothing is run and nothing is stored."""
        request = self._with_history(message, context)
        return guarded(self.routes.cascade_of(request.user).decide(request, self._own.run), request, self.tools)

    def ask(self, message: str, *, tool: str | None = None, **context: Unpack[Context]) -> Turn:
        """Answer a message. `tool` forces a tool."""
        return self.begin(message, tool=tool, **context).result()

    def stream(self, message: str, *, tool: str | None = None, **context: Unpack[Context]) -> Iterator[Event]:
        """As `ask`, but yield the decision, then the text as it comes, then the turn. Leaving early stops it."""
        return self.begin(message, tool=tool, **context).stream()

    def correct(self, turn_id: str, tool: str, *, user: str = LOCAL) -> Turn:
        """Answer a turn again with another tool, and send this user's like messages there from now on."""
        return self.begin_correction(turn_id, tool, user=user).result()

    def confirm(self, turn_id: str, approve: bool = True, *, user: str = LOCAL) -> Turn:
        """Let the actions in a turn's `waiting` run, or decline them. A second answer is refused."""
        return self.begin_confirmation(turn_id, approve, user=user).result()

    async def aroute(self, message: str, **context: Unpack[Context]) -> Decision:
        request = await in_thread(self._with_history, message, context)
        return guarded(await Cascade.adecide(self.routes.cascade_of, request), request, self.tools)

    async def aask(self, message: str, *, tool: str | None = None, **context: Unpack[Context]) -> Turn:
        return await (await self.abegin(message, tool=tool, **context)).finished()

    async def astream(
        self, message: str, *, tool: str | None = None, **context: Unpack[Context]
    ) -> AsyncIterator[Event]:
        async with aclosing((await self.abegin(message, tool=tool, **context)).astream()) as events:
            async for event in events:
                yield event

    async def acorrect(self, turn_id: str, tool: str, *, user: str = LOCAL) -> Turn:
        run = await in_thread(self.begin_correction, turn_id, tool, user=user, loop=asyncio.get_running_loop())
        return await run.finished()

    async def aconfirm(self, turn_id: str, approve: bool = True, *, user: str = LOCAL) -> Turn:
        run = await in_thread(self.begin_confirmation, turn_id, approve, user=user, loop=asyncio.get_running_loop())
        return await run.finished()

    def begin(
        self,
        message: str,
        *,
        tool: str | None = None,
        keep: bool = True,
        loop: asyncio.AbstractEventLoop | None = None,
        **context: Unpack[Context],
    ) -> Run:
        """Start a turn on a loop, by default the assistant's own. With `keep=False` it is not stored."""
        request = self._request(message, context)
        conversation, forced, loop = (
            context.get("conversation"),
            tool and self._known(tool, request.user),
            loop or self._own.loop,
        )
        if (history := context.get("history")) is None:
            return self.turns.begin(TurnState(request, conversation, forced), loop, keep=keep, reads_history=True)
        transcript = Transcript.of(history)
        state = TurnState(request, conversation or transcript.conversation(message), forced)
        return self.turns.begin(
            state, loop, keep=keep, context=partial(self._with_transcript, transcript, state.conversation)
        )

    async def abegin(
        self, message: str, *, tool: str | None = None, keep: bool = True, **context: Unpack[Context]
    ) -> Run:
        loop = asyncio.get_running_loop()
        if context.get("documents") or (tool and tool not in self.tools):  # To check these names, it may wait.
            return await in_thread(self.begin, message, tool=tool, keep=keep, loop=loop, **context)
        return self.begin(message, tool=tool, keep=keep, loop=loop, **context)

    async def abegin_reply(self, messages: Sequence[Any], *, keep: bool = True, **context: Unpack[Context]) -> Run:
        """Start on the last of some messages. A plain yes or no answers the action that the one before waits for."""
        history = as_messages(messages)
        if not history or (last := history.pop()).type != "human":
            raise ValueError("The last message must be the user's.")
        if history and (approve := consent(last.text)) is not None:
            transcript, user = Transcript.of(history), context.get("user", LOCAL)
            conversation = context.get("conversation") or transcript.conversation(last.text)
            for turn in filter(None, (await in_thread(transcript.known, self.store, user, conversation))[-1:]):
                if turn.waiting:
                    loop = asyncio.get_running_loop()
                    return await in_thread(self.begin_confirmation, turn.id, approve, user=user, loop=loop)
        context["history"] = history
        return await self.abegin(last.text, keep=keep, **context)

    def as_runnable(self, **context: Unpack[Context]) -> Runnable[Mapping[str, Any], dict[str, Any]]:
        """A node for a graph whose state has `messages`. It adds the answer, with the turn in its metadata."""

        async def areply(state: Mapping[str, Any]) -> dict[str, Any]:
            turn = await (await self.abegin_reply(state["messages"], **context)).finished()
            return {"messages": [AIMessage(as_text(turn), response_metadata={"turn": turn.model_dump(mode="json")})]}

        def reply(state: Mapping[str, Any]) -> dict[str, Any]:
            return self._own.run(areply(state))

        return RunnableLambda(reply, areply, name="switchboard")

    def begin_correction(
        self, turn_id: str, tool: str, *, user: str = LOCAL, loop: asyncio.AbstractEventLoop | None = None
    ) -> Run:
        turn = self.turns.find(user, turn_id)
        request = self._request(turn.query, {"timezone": turn.timezone, "user": user})
        return self.turns.begin(self.turns.correction(turn, request, self._known(tool, user)), loop or self._own.loop)

    def begin_confirmation(
        self, turn_id: str, approve: bool | Answers, *, user: str = LOCAL, loop: asyncio.AbstractEventLoop | None = None
    ) -> Run:
        turn = self.turns.find(user, turn_id)
        request = self._request(turn.query, {"timezone": turn.timezone, "user": user})
        if not isinstance(approve, Mapping):
            approve = {result.call: [bool(approve)] * len(result.waiting) for result in turn.results if result.waiting}
        return self.turns.begin(self.turns.confirmation(turn, request, approve), loop or self._own.loop)

    def hint(self, message: str, **context: Unpack[Context]) -> list[str]:
        """The tools that a message would go to, as far as is known without a language model or any waiting."""
        request = replace(self._with_history(message, {**context, "waits": False}), is_draft=True)
        cascade = self.routes.cascade_of(request.user)
        if not self._hinting.acquire(blocking=False):  # So hints take one place at most in the encoder's queue.
            return cascade.guess(request, by_rule=True)
        try:
            return cascade.guess(request)
        finally:
            self._hinting.release()

    def tools_of(self, user: str = LOCAL) -> Toolset:
        """The tools, then the routes that this user has."""
        return self.routes.cascade_of(user).tools

    @property
    def statuses(self) -> dict[str, Status]:
        """How far the language model, the router, the documents and the models that search them have loaded."""
        parts = {"model": self.model.status, "router": self.router.status, "documents": self.knowledge.status}
        rerankers = {f"reranker_{reranker.kind}": reranker.status for reranker in self.knowledge.retriever.rerankers}
        return parts | {"encoder": self.encoder.status} | rerankers

    def start(self) -> None:
        """Load everything in the background, ahead of the first message, and keep visitors' data expiring."""
        self._housekeeper = threading.Thread(target=self._keep_house, name="switchboard-start", daemon=True)
        self._housekeeper.start()
        atexit.register(self._settle)

    def close(self) -> None:
        """Stop what is running, and release the data folder and all connections."""
        if self._closed.is_set():
            return
        self._closed.set()
        self.turns.close()
        self._own.run(self._disconnect())
        self._own.close()
        self.knowledge.close()
        self.store.close()
        self._tracing.close()

    async def aclose(self) -> None:
        await in_thread(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    @cached_property
    def _local_zone(self) -> ZoneInfo:
        return get_localzone()

    def _with_history(self, message: str, context: Context) -> Request:
        request, conversation = self._request(message, context), context.get("conversation")
        if (history := context.get("history")) is None:
            return self.turns.with_history(request, conversation)
        return self._own.run(self._with_transcript(Transcript.of(history), conversation, request))

    async def _with_transcript(self, transcript: Transcript, conversation: str | None, request: Request) -> Request:
        if not transcript.exchanges:
            return replace(request, instructions=transcript.instructions)
        conversation = conversation or transcript.conversation(request.message)
        known = await in_thread(transcript.known, self.store, request.user, conversation)
        turns = await transcript.turns(request, known, await in_thread(self.routes.cascade_of, request.user))
        return replace(
            request, history=without_thanks(turns, self.tools.fallback), instructions=transcript.instructions
        )

    def _request(self, message: str, context: Context) -> Request:
        if self._closed.is_set():
            raise RuntimeError("This Assistant is closed.")
        if unknown := context.keys() - Context.__optional_keys__:
            raise TypeError(f"There is no argument {unknown.pop()!r}.")
        check_message(message)
        timezone, documents, user = context.get("timezone"), context.get("documents"), context.get("user", LOCAL)
        try:
            zone = ZoneInfo(timezone) if timezone else self._local_zone
        except (KeyError, ValueError, OSError):
            raise ValueError(say.both("no_zone", name=timezone)) from None
        waits = context.get("waits", True)
        if documents is not None:
            documents = (documents,) if isinstance(documents, str) else tuple(map(str, documents))
            with suppress(Unavailable):  # which `rag` reports, if the message turns out to need it
                if waits or self.knowledge.status.state != "loading":
                    self.knowledge.searched(documents, user=user)
        now, attached = self.clock().astimezone(zone), tuple(context.get("attached", ()))
        return Request(message, now, user, documents=documents, attached=attached, waits=waits)

    def _known(self, tool: str, user: str) -> str:
        if tool not in self.tools and tool not in (tools := self.tools_of(user)):
            raise ValueError(say.both("no_tool", name=tool, tools=", ".join(tools)))
        return tool

    def _settle(self) -> None:
        """An interpreter that ends while a thread is inside torch aborts."""
        self.close()
        if self._housekeeper:
            self._housekeeper.join(SETTLE_SECONDS)
        if ONE_AT_A_TIME.acquire(timeout=SETTLE_SECONDS):
            ONE_AT_A_TIME.release()

    def _keep_house(self) -> None:
        self.knowledge.start()
        for tool in self.tools.values():
            try:
                if tool.prepare:
                    tool.prepare()
            except Exception as error:  # It may yet answer, and the other tools must.
                log.error("%s could not prepare: it raised %s", tool.name, type(error).__name__)
        for prepare in (self.router.prepare, self.routes.prepare, self.model.start):
            with suppress(Unavailable):  # The status has the cause.
                if not self._closed.is_set():
                    prepare()
        with suppress(RuntimeError):  # It was closed meanwhile.
            if not self._closed.is_set():
                asyncio.run_coroutine_threadsafe(self.model.passes_trial(), self._own.loop)
        while not self._closed.is_set():
            with suppress(StoreError):
                self.store.expire(self.clock() - timedelta(days=self.settings.visitor_days))
            with suppress(Unavailable):
                self.knowledge.expire()
            self._closed.wait(SWEEP_SECONDS)

    async def _disconnect(self) -> None:
        await asyncio.gather(self.model.close(), *(tool.close() for tool in self.tools.values() if tool.close))
