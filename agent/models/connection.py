"""A model server that the local user connects on the page. It stands in for the settings' model until disconnected."""

import asyncio
import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from langchain_core.messages import BaseMessage, HumanMessage
from pydantic import HttpUrl, SecretStr, ValidationError

from agent.models.base import Model, ModelError, OnlyThought, Reply
from agent.models.faults import say
from agent.models.server.model import ServerModel
from agent.runtime.threads import in_thread
from agent.settings import Settings
from agent.text import HAN, Language
from knowledge.common.phrases import in_both
from knowledge.common.status import Status
from knowledge.common.users import LOCAL

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

FILE = "model.json"
TEST_SECONDS, TEST_TOKENS = 30, 16
PRESETS = {
    "Ollama": "http://127.0.0.1:11434/v1",
    "LM Studio": "http://127.0.0.1:1234/v1",
    "OpenAI": "https://api.openai.com/v1",
    "DeepSeek": "https://api.deepseek.com/v1",
    "DashScope": "https://dashscope.aliyuncs.com/compatible-mode/v1",
    "Hugging Face": "https://router.huggingface.co/v1",
}
FIELDS = {"OPENAI_BASE_URL": "field_address", "OPENAI_API_KEY": "field_key", "SWITCHBOARD_MODEL": "field_name"}
"""The dialog's field for each setting that a fault may name."""


class ConnectableModel(Model):
    def __init__(self, usual: Model, settings: Settings, permit: Callable[[str], bool]) -> None:
        self._usual, self._settings, self._permit = usual, settings, permit
        self.timeout = settings.model_timeout
        self._path = settings.data_dir / FILE
        self._made: list[Model] = []
        """Each stays open to the end, since a turn may be using it."""
        self._loop: asyncio.AbstractEventLoop | None = None
        self._current, self.address, self.name = usual, "", ""
        with suppress(OSError, ValueError, TypeError):
            saved = json.loads(self._path.read_text(encoding="utf-8"))
            self._current, self.address, self.name = self._server(**saved), saved["address"], saved["model"]

    def models(self, address: str, key: str) -> list[str]:
        """The names that a server lists. Raises ValueError, naming what went wrong."""
        from agent.models.server.chat import Endpoint

        endpoint = Endpoint(_checked(address), key.strip(), TEST_SECONDS)
        try:
            return endpoint.models()
        except Exception as error:
            raise ValueError(_for_the_form(str(endpoint.fault(error)))) from None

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
            raise ValueError(_for_the_form(str(error))) from None
        return server

    async def connect(self, address: str, model: str, key: str, language: Language) -> None:
        server = await self.test(address, model, key, language)
        await in_thread(self._keep, {"address": address, "model": model, "key": key})
        self._current, self.address, self.name, self.thinks = server, address, model, False
        await server.passes_trial(waits=False)

    def disconnect(self) -> None:
        self._path.unlink(missing_ok=True)
        self._current, self.address, self.name = self._usual, "", ""
        self._usual.start()

    @property
    def status(self) -> Status:
        status = self._current.status
        return replace(status, detail=_for_the_form(status.detail)) if self.address else status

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
        try:
            return await self._current.write(messages, **options)
        except ModelError as error:
            if self.address:
                error.args = (_for_the_form(str(error)),)
            raise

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
        own = {"openai_base_url": _checked(address), "openai_api_key": SecretStr(key), "model": model.strip() or None}
        server = ServerModel(self._settings.model_copy(update=own | {"model_options": {}}), self._permit)
        if self._loop:
            server.stay_on(self._loop)
        self._made.append(server)
        return server

    def _keep(self, connection: dict[str, str]) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with open(self._path, "w", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            json.dump(connection, file)


def _checked(address: str) -> str:
    try:
        url = HttpUrl(address.strip())
    except ValidationError:
        raise ValueError(say.both("bad_address")) from None
    if url.username or url.query:
        raise ValueError(say.both("bad_address"))
    return str(url).rstrip("/")


def _for_the_form(sentence: str) -> str:
    """A fault names a setting, where a model that was connected on the page has a field."""

    def reworded(text: str) -> str:
        language: Language = "zh" if HAN.search(text) else "en"
        return re.sub(rf"({'|'.join(FIELDS)})(?![A-Z_])", lambda setting: say(FIELDS[setting[0]], language), text)

    return in_both(sentence, reworded)
