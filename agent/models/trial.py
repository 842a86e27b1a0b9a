"""Tries a model on a few readings whose answers are known, and remembers how it did."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from agent.errors import StoreError
from agent.models.base import ModelError, Reply
from agent.text import toml_beside
from knowledge.common.status import Busy

FILE = "model-trials.json"
MOST_WRONG = 1
MAX_TOKENS = 4000


class Trial:
    """One model's. `folder` keeps the verdicts, each under a hash of the server's address and the model's name."""

    def __init__(self, folder: Path | None = None) -> None:
        self._path = folder and folder / FILE
        self.passed: bool | None = None
        self._running: asyncio.Task[None] | None = None

    async def verdict(self, model: str, write: Callable[..., Awaitable[Reply]], *, waits: bool) -> bool:
        """A trial that the server did not see through counts for nothing, and the next caller starts another."""
        running = self._running
        if self.passed is None and (not running or running.done() or running.get_loop().is_closed()):
            running = self._running = asyncio.create_task(self._run(sha256(model.encode()).hexdigest()[:16], write))
        if self.passed is None and waits and running and running.get_loop() is asyncio.get_running_loop():
            await asyncio.shield(running)
        return bool(self.passed)

    def stop(self) -> None:
        if self._running:
            self._running.cancel()

    async def _run(self, key: str, write: Callable[..., Awaitable[Reply]]) -> None:
        self.passed = self._verdicts().get(key)
        if self.passed is not None:
            return
        trial = toml_beside(__file__, "trial.toml")
        with suppress(ModelError, Busy, StoreError):
            reply = await write(_messages(trial), max_tokens=MAX_TOKENS)
            if not reply.cause:
                self.passed = _wrong(reply.text, trial["readings"]) <= MOST_WRONG
                self._keep(self._verdicts() | {key: self.passed})

    def _verdicts(self) -> dict[str, bool]:
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads(self._path.read_text(encoding="utf-8"))) if self._path else {}
        return {}

    def _keep(self, verdicts: dict[str, bool]) -> None:
        with suppress(OSError):  # Then it is tried again after a restart.
            if self._path:
                self._path.write_text(json.dumps(verdicts), encoding="utf-8")


def _messages(trial: dict[str, Any]) -> list[BaseMessage]:
    numbered = (f"{number}. {reading['ask']}" for number, reading in enumerate(trial["readings"], 1))
    return [SystemMessage(trial["prompt"]), HumanMessage("\n".join(numbered))]


def _wrong(reply: str, readings: list[dict[str, str]]) -> int:
    given = dict(re.findall(r"^\W*(\d+)[.):]+\s*(.+)$", reply, re.MULTILINE))
    replies = (
        re.sub(r"[\s`$£]", "", given.get(str(number), "").partition("=")[0]).lower()
        for number in range(1, len(readings) + 1)
    )
    return sum(not re.fullmatch(reading["right"], own) for reading, own in zip(readings, replies, strict=True))
