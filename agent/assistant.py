"""The public face: one object that routes, answers, remembers and learns."""

import asyncio
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Self
from zoneinfo import ZoneInfo

from tzlocal import get_localzone

from agent import models
from agent.draft import Draft
from agent.graph import build_graph
from agent.limits import Limits, check_message
from agent.records import Decision, Turn
from agent.router.cascade import Router
from agent.router.guard import guarded
from agent.run import Loop, Run
from agent.settings import Settings
from agent.store import StoreError, open_store
from agent.tools.base import Request
from agent.tools.registry import build_tools
from agent.tracing import Tracing
from agent.turns import Turns
from knowledge import Knowledge
from knowledge.encoder import Encoder
from knowledge.errors import Unavailable
from knowledge.status import Status
from knowledge.users import LOCAL

SWEEP_SECONDS = 3600


class Assistant:
    """Switchboard without the page. Making one loads nothing; each call waits for what it needs.

    `route`, `ask`, `stream`, `correct`, `confirm`, `knowledge` and `close` are public. The rest serves the page.
    """

    def __init__(self, settings: Settings | None = None, *, clock: Callable[[], datetime] | None = None) -> None:
        self.settings = settings = settings or Settings()
        self.clock = clock or (lambda: datetime.now(UTC))
        self.store = open_store(settings)
        self.limits = Limits(settings, self.store, self.clock)
        self.model = models.choose(settings, self.limits.permit_model_call)
        self.encoder = Encoder()
        self.knowledge = Knowledge(
            settings.data_dir / "documents",
            self.encoder,
            documents_dir=settings.documents_dir,
            chroma_url=settings.chroma_url,
            clock=self.clock,
            visitor_days=settings.visitor_days,
        )
        self.tools = build_tools(settings, self.model, self.knowledge)
        self.router = Router(settings, self.tools, self.encoder, self.knowledge, self.model, self.store)
        self.graph = build_graph(self.router, self.tools)
        self._tracing = Tracing()
        self._turns = Turns(self.graph, self.store, self._tracing, log_messages=settings.log_messages)
        self.loop = Loop()
        self._closed = threading.Event()

    def route(
        self,
        message: str,
        *,
        conversation: str | None = None,
        timezone: str | None = None,
        documents: Sequence[str] | None = None,
        user: str = LOCAL,
    ) -> Decision:
        """Choose the tools for a message. Nothing is run and nothing is stored."""
        request = self._turns.with_history(self._request(message, timezone, user, documents), conversation)
        decision = self.router.decide_locally(request)
        if self.router.wants_model(request, decision):
            decision = self.loop.submit(self.router.ask_model(request, decision)).result()
        return guarded(decision, request, self.tools)

    def ask(
        self,
        message: str,
        *,
        conversation: str | None = None,
        timezone: str | None = None,
        tool: str | None = None,
        documents: Sequence[str] | None = None,
        user: str = LOCAL,
    ) -> Turn:
        """Answer a message. `tool` forces a tool; without `conversation` the turn has no history.

        `documents` names the collections and files to look in, and nothing else is searched.
        """
        return self.begin(
            message, conversation=conversation, timezone=timezone, tool=tool, documents=documents, user=user
        ).result()

    def stream(
        self,
        message: str,
        *,
        conversation: str | None = None,
        timezone: str | None = None,
        tool: str | None = None,
        documents: Sequence[str] | None = None,
        user: str = LOCAL,
    ) -> Iterator[Decision | str | Turn]:
        """As `ask`, but yield the decision, then the text as it comes, then the turn. Leaving early stops it."""
        return self.begin(
            message, conversation=conversation, timezone=timezone, tool=tool, documents=documents, user=user
        ).stream()

    def correct(self, turn_id: str, tool: str, *, user: str = LOCAL) -> Turn:
        """Answer a turn again with another tool, and send this user's like messages there from now on."""
        return self.begin_correction(turn_id, tool, user=user).result()

    def confirm(self, turn_id: str, approve: bool = True, *, user: str = LOCAL) -> Turn:
        """Let the actions in a turn's `waiting` run, or decline them. A second answer is refused."""
        return self.begin_confirmation(turn_id, approve, user=user).result()

    def begin(
        self,
        message: str,
        *,
        conversation: str | None = None,
        timezone: str | None = None,
        tool: str | None = None,
        documents: Sequence[str] | None = None,
        user: str = LOCAL,
        attached: Sequence[str] = (),
        keep: bool = True,
    ) -> Run:
        """Start a turn and return at once. With `keep=False` it is not stored."""
        request = replace(self._request(message, timezone, user, documents), attached=tuple(attached))
        draft = Draft(request, conversation, forced=tool and self._known(tool))
        return Run(self.loop, draft, self._turns.answer(draft, keep=keep))

    def begin_correction(self, turn_id: str, tool: str, *, user: str = LOCAL) -> Run:
        turn = self._turns.find(user, turn_id)
        request = self._request(turn.query, turn.timezone, user)
        draft = self._turns.draft_correction(turn, request, self._known(tool))
        return Run(self.loop, draft, self._turns.complete(draft))

    def begin_confirmation(self, turn_id: str, approve: bool, *, user: str = LOCAL) -> Run:
        turn = self._turns.find(user, turn_id)
        draft = self._turns.draft_confirmation(turn, self._request(turn.query, turn.timezone, user), approve)
        return Run(self.loop, draft, self._turns.complete(draft))

    def hint(
        self,
        message: str,
        *,
        conversation: str | None = None,
        timezone: str | None = None,
        documents: Sequence[str] | None = None,
        user: str = LOCAL,
        attached: Sequence[str] = (),
    ) -> list[str]:
        """The tools that a message would go to, as far as is known without a language model or any waiting."""
        request = self._turns.with_history(self._request(message, timezone, user, documents), conversation)
        return self.router.guess(replace(request, attached=tuple(attached), is_draft=True))

    @property
    def statuses(self) -> dict[str, Status]:
        """How far the language model, the router, the documents and the models that search them have loaded."""
        parts = {"model": self.model.status, "router": self.router.status, "documents": self.knowledge.status}
        rerankers = {f"reranker_{reranker.kind}": reranker.status for reranker in self.knowledge.finder.rerankers}
        return parts | {"encoder": self.encoder.status} | rerankers

    def start(self) -> None:
        """Load everything in the background, ahead of the first message, and keep visitors' data expiring."""
        threading.Thread(target=self._keep_house, name="switchboard-start", daemon=True).start()

    def close(self) -> None:
        """Stop what is running, and release the data folder and all connections."""
        if self._closed.is_set():
            return
        self._closed.set()
        self.loop.submit(self._disconnect()).result()
        self.loop.close()
        self.knowledge.close()
        self.store.close()
        self._tracing.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _local_zone(self) -> ZoneInfo:
        return get_localzone()

    def _request(
        self, message: str, timezone: str | None, user: str, documents: Sequence[str] | None = None
    ) -> Request:
        if self._closed.is_set():
            raise RuntimeError("This Assistant is closed.")
        check_message(message)
        try:
            zone = ZoneInfo(timezone) if timezone else self._local_zone
        except (KeyError, ValueError, OSError):
            raise ValueError(f"There is no time zone {timezone!r}. Give a name such as 'Europe/Berlin'.") from None
        if documents is not None:
            documents = (documents,) if isinstance(documents, str) else tuple(map(str, documents))
            with suppress(Unavailable):  # which `rag` reports, if the message turns out to need it
                self.knowledge.searched(documents, user=user)
        return Request(message, self.clock().astimezone(zone), user, documents=documents)

    def _known(self, tool: str) -> str:
        if tool not in self.tools:
            raise ValueError(f"There is no tool {tool!r}. The tools are {', '.join(self.tools)}.")
        return tool

    def _keep_house(self) -> None:
        self.knowledge.start()
        for tool in self.tools.values():
            if tool.prepare:
                tool.prepare()
        self.router.prepare()
        self.model.start()
        while not self._closed.is_set():
            with suppress(StoreError):
                self.store.expire(self.clock() - timedelta(days=self.settings.visitor_days))
            with suppress(Unavailable):
                self.knowledge.expire()
            self._closed.wait(SWEEP_SECONDS)

    async def _disconnect(self) -> None:
        await self._turns.stop_all()
        await asyncio.gather(self.model.close(), *(tool.close() for tool in self.tools.values() if tool.close))
