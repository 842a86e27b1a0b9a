"""A model server that the local user connects on the page. It stands in for the settings' model until disconnected."""

import asyncio
import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from langchain_core.messages import BaseMessage, HumanMessage
from pydantic import HttpUrl, SecretStr, ValidationError

from agent.models.base import Model, ModelError, OnlyThought, Reply
from agent.models.faults import say
from agent.models.server import ServerModel
from agent.settings import Settings
from agent.text import Language
from agent.threads import in_thread
from knowledge.status import Status
from knowledge.users import LOCAL

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

FILE = "model.json"
TEST_SECONDS, TEST_TOKENS = 30, 16


class Connectable(Model):
    def __init__(self, usual: Model, settings: Settings, permit: Callable[[str], bool]) -> None:
        self._usual, self._settings, self._permit = usual, settings, permit
        self.timeout = settings.model_timeout
        self._path = settings.data_dir / FILE
        self._made: list[Model] = []
        """Each stays open to the end, since a turn may be using it."""
        self._loop: asyncio.AbstractEventLoop | None = None
        self._current, self.address = usual, ""
        with suppress(OSError, ValueError, TypeError):
            saved = json.loads(self._path.read_text(encoding="utf-8"))
            self._current, self.address = self._server(**saved), saved["address"]

    async def test(self, address: str, model: str, key: str, language: Language) -> Model:
        """Asks it for a word. Raises ValueError, naming what went wrong."""
        server = self._server(address, model, key)
        try:
            async with asyncio.timeout(TEST_SECONDS):
                await server.write([HumanMessage("Say OK.")], language=language, max_tokens=TEST_TOKENS)
        except OnlyThought:
            pass  # It has answered, if only to itself.
        except TimeoutError:
            raise ValueError(say.both("test_slow", seconds=TEST_SECONDS)) from None
        except ModelError as error:
            raise ValueError(_for_the_form(str(error), language)) from None
        return server

    async def connect(self, address: str, model: str, key: str, language: Language) -> None:
        server = await self.test(address, model, key, language)
        await in_thread(self._keep, {"address": address, "model": model, "key": key})
        self._current, self.address, self.thinks = server, address, False
        await server.passes_trial(waits=False)

    def disconnect(self) -> None:
        self._path.unlink(missing_ok=True)
        self._current, self.address = self._usual, ""
        self._usual.start()

    @property
    def status(self) -> Status:
        return self._current.status

    @property
    def is_server(self) -> bool:  # type: ignore[override]
        return self._current.is_server

    @property
    def is_small(self) -> bool:  # type: ignore[override]
        return self._current.is_small

    @property
    def prompt_tokens(self) -> int:  # type: ignore[override]
        return self._current.prompt_tokens

    async def write(self, messages: Sequence[BaseMessage], **options: Any) -> Reply:
        return await self._current.write(messages, **options)

    async def passes_trial(self, user: str = LOCAL, *, waits: bool = True) -> bool:
        return await self._current.passes_trial(user, waits=waits)

    async def chat(self, language: Language) -> "BaseChatModel | None":
        return await self._current.chat(language)

    def stay_on(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        for model in (self._usual, *self._made):
            model.stay_on(loop)

    def start(self) -> None:
        self._current.start()

    async def close(self) -> None:
        await asyncio.gather(*(model.close() for model in (self._usual, *self._made)))

    def _server(self, address: str, model: str, key: str) -> Model:
        """The settings' key and options are for the settings' server, so none of them is sent here."""
        try:
            url = HttpUrl(address.strip())
        except ValidationError:
            raise ValueError(say.both("bad_address")) from None
        if url.username or url.query:
            raise ValueError(say.both("bad_address"))
        own = {
            "openai_base_url": str(url).rstrip("/"),
            "openai_api_key": SecretStr(key),
            "model": model.strip() or None,
        }
        server = ServerModel(
            self._settings.model_copy(update=own | {"model_options": {}, "model_context": None}), self._permit
        )
        if self._loop:
            server.stay_on(self._loop)
        self._made.append(server)
        return server

    def _keep(self, connection: dict[str, str]) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with open(self._path, "w", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            json.dump(connection, file)


def _for_the_form(sentence: str, language: Language) -> str:
    """A fault names a setting, where the form has a field."""
    for setting, field in (("OPENAI_BASE_URL", "address"), ("OPENAI_API_KEY", "key"), ("SWITCHBOARD_MODEL", "name")):
        sentence = re.sub(rf"{setting}(?![A-Z_])", say(f"field_{field}", language), sentence)
    return sentence
