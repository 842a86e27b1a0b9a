"""One MCP server: started on first use, kept between turns, and connected again after it fails."""

import asyncio
import os
import shutil
import sys
from collections.abc import Awaitable
from contextlib import suppress
from contextvars import Context
from functools import partial
from pathlib import Path
from typing import TypeVar

import httpx
from langchain_core.tools import BaseTool
from langchain_mcp_adapters import sessions
from mcp import McpError
from mcp.types import CONNECTION_CLOSED

from agent.models.faults import brief
from agent.runtime.web import is_loopback
from agent.tools.specialists.failure import Failure
from agent.tools.specialists.functions import functions_of
from agent.tools.specialists.roster import ServerEntry

T = TypeVar("T")
KEEPER = Path(__file__).with_name("keeper.py")
LOST = (CONNECTION_CLOSED, 32600)
"""The client's own codes for a closed pipe, and for a session that an HTTP server has forgotten."""


class ToolError(Failure):
    """The server is there, and turned a request down."""


class Session:
    """One life of a connection. A task of its own holds it open, since the task that opens it must close it."""

    def __init__(self, name: str, transport: sessions.Connection, timeout: float) -> None:
        self.name = name
        self.tools: dict[str, BaseTool] = {}
        self.opened = asyncio.Event()
        self._timeout = timeout
        self._ending = asyncio.Event()
        self._cause = ""
        self.holder = asyncio.create_task(self._hold(transport), context=Context())

    @property
    def is_over(self) -> bool:
        return self._ending.is_set() or self.holder.done()

    def end(self) -> None:
        self._ending.set()

    async def ping(self) -> None:
        # Any reply shows that the server is there, even that of one which knows no ping.
        with suppress(ToolError):
            await self.within_time(self._client.send_ping())

    async def within_time(self, work: Awaitable[T]) -> T:
        """The work's outcome, unless the server hangs or dies first, which ends this session."""
        task = asyncio.ensure_future(work)
        try:
            await asyncio.wait([task, self.holder], timeout=self._timeout, return_when=asyncio.FIRST_COMPLETED)
            if task.done() and not task.exception():
                return task.result()
            raise self._failure(task.exception() if task.done() else None)
        finally:
            task.cancel()

    def _failure(self, error: BaseException | None) -> Failure:
        if isinstance(error, McpError) and error.error.code not in LOST:
            return ToolError("server_refused", server=self.name, detail=brief(error))
        self.end()
        if error is None and not self.holder.done():
            return Failure("server_silent", server=self.name, seconds=self._timeout)
        key = "server_lost" if self.opened.is_set() else "server_not_started"
        return Failure(key, server=self.name, detail=_cause(error) if error else self._cause)

    async def _hold(self, transport: sessions.Connection) -> None:
        try:
            async with sessions.create_session(transport) as self._client, asyncio.TaskGroup() as group:
                opening = group.create_task(self._open())
                await self._ending.wait()
                opening.cancel()
        except Exception as error:
            self._cause = _cause(error)

    async def _open(self) -> None:
        await self._client.initialize()
        self.tools = await functions_of(self._client)
        self.opened.set()


def _cause(error: BaseException) -> str:
    """An HTTP error's own words hold the address, which may hold a token."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, httpx.HTTPStatusError):
        return f"HTTP {error.response.status_code}"
    return brief(error) if isinstance(error, McpError | OSError) else type(error).__name__


class Connection:
    def __init__(self, name: str, server: ServerEntry, folder: Path) -> None:
        self.name = name
        self._server = server
        self._folder = folder / Path(server.cwd).expanduser()
        self._sessions: list[Session] = []

    async def session(self) -> Session:
        """A session that has just answered. One that died between turns is replaced before anything is sent."""
        if self._sessions and not (last := self._sessions[-1]).is_over and last.opened.is_set():
            try:
                await last.ping()
                return last
            except Failure:
                pass
        if not self._sessions or self._sessions[-1].is_over:
            closing = [session for session in self._sessions if not session.holder.done()]
            self._sessions = [*closing, Session(self.name, self._transport(), self._server.timeout)]
        session = self._sessions[-1]
        await session.within_time(session.opened.wait())
        return session

    async def close(self) -> None:
        for session in self._sessions:
            session.end()
        await asyncio.gather(*(session.holder for session in self._sessions))

    def _transport(self) -> sessions.Connection:
        server = self._server
        if server.url:
            return {
                "transport": "streamable_http",
                "url": server.url,
                "headers": server.headers,
                "timeout": server.timeout,
                "httpx_client_factory": partial(
                    httpx.AsyncClient, follow_redirects=True, trust_env=not is_loopback(server.url)
                ),
            }
        command = [self._program(), *server.args]
        if os.name == "posix":  # on Windows the MCP client ties its children to the app itself
            command = [sys.executable, "-I", "-S", str(KEEPER), str(os.getpid()), *command]
        return {
            "transport": "stdio",
            "command": command[0],
            "args": command[1:],
            "env": server.env,
            "cwd": self._folder,
        }

    def _program(self) -> str:
        command = Path(self._server.command).expanduser()
        is_bare = command.name == self._server.command
        if found := shutil.which(command if is_bare else self._folder / command, path=self._server.env.get("PATH")):
            return str(found)
        raise Failure("no_command", server=self.name, command=self._server.command)
