"""An OpenAI-compatible model server."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from agent.models.base import Model
from agent.models.faults import Fault
from agent.models.queue import AsyncQueue
from agent.models.streaming import StreamingModel
from agent.models.trial import Trial
from agent.runtime.threads import in_thread
from agent.settings import Settings

if TYPE_CHECKING:
    from agent.models.server.chat import ServerChat

OPENAI_URL = "https://api.openai.com/v1"
OPENAI_MODEL = "gpt-5.4-mini"
RUNNING, WAITING = 128, 256
RETRY_SECONDS = 15
PROMPT_SHARE = 0.8
"""Of a small context, what history and passages may fill."""
SHORTEST_SECRET = 12
"""Shorter keys are placeholders such as `ollama`, which a reply may well mention."""
SMALL_MODEL = re.compile(r"(?<![a-z\d.])(?:\d{2,3}m|[0-2](?:\.\d+)?b)(?![a-z\d])", re.IGNORECASE)
"""A size under three billion parameters in a name: SmolLM2-360M, qwen2.5:0.5b."""


class ServerModel(StreamingModel):
    is_server = True

    def __init__(self, settings: Settings, permit: Callable[[str], bool]) -> None:
        self._url = settings.openai_base_url or OPENAI_URL
        self._model = settings.model or (OPENAI_MODEL if self._url == OPENAI_URL else None)
        self._context = settings.model_context
        self._key = settings.openai_api_key.get_secret_value().strip() if settings.openai_api_key else ""
        self.timeout = settings.model_timeout
        self._options = settings.model_options
        self._permit = permit
        self._chat: ServerChat | None = None
        self._others: dict[str, ServerChat] = {}
        super().__init__(
            self._model or "model server",
            AsyncQueue(RUNNING, WAITING),
            secret=self._key if len(self._key) >= SHORTEST_SECRET else "",
            retry_seconds=min(RETRY_SECONDS, self.timeout),
        )
        self._trial, self._address = Trial(settings.data_dir), self._url

    @property
    def prompt_tokens(self) -> int:  # type: ignore[override]
        context = self._context or (self._chat.context if self._chat else None)
        return min(Model.prompt_tokens, int(context * PROMPT_SHARE)) if context else Model.prompt_tokens

    def _load(self) -> "ServerChat":
        from agent.models.server.chat import Endpoint

        self._chat = Endpoint(self._url, self._key, self.timeout, self._context).connect(self._model)
        self._status = replace(self._status, name=self._chat.model_name)
        self.is_small = bool(SMALL_MODEL.search(self._chat.model_name))
        return self._chat

    def _named(self, chat: Any, name: str) -> "ServerChat":
        """It shares the connections, and learns its own quirks."""
        if name not in self._others:
            self._others[name] = chat.model_copy(update={"model_name": name})
        return self._others[name]

    async def _arguments(self, user: str, max_tokens: int | None) -> dict[str, Any]:
        if not await in_thread(self._permit, user):
            raise Fault("capped")
        return {"options": self._options, "limit": max_tokens}

    async def close(self) -> None:
        self._trial.stop()
        if self._chat:
            await self._chat.root_async_client.close()
