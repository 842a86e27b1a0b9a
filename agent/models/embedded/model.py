"""A small chat model that runs in this process."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent.models.embedded.download import download
from agent.models.faults import Fault, brief
from agent.models.queue import AsyncQueue
from agent.models.streaming import StreamingModel
from agent.runtime.threads import in_thread
from knowledge.common.status import Status
from knowledge.models.loading import ONE_AT_A_TIME

if TYPE_CHECKING:
    from agent.models.embedded.chat import EmbeddedChat

DEFAULTS = ("Qwen/Qwen2.5-0.5B-Instruct", "HuggingFaceTB/SmolLM2-360M-Instruct")
"""The first that can be loaded is used."""
REPLY_TOKENS = 512
WAITING = 8
SMALL_PARAMETERS = 3e9
ENGLISH_ONLY = "smollm2"


class EmbeddedModel(StreamingModel):
    is_small = True
    prompt_tokens = 1200  # a CPU reads the whole prompt before the first word

    def __init__(self, name: str | None = None) -> None:
        self._names = (name,) if name else DEFAULTS
        self._chat: EmbeddedChat | None = None
        super().__init__(self._names[0], AsyncQueue(running=1, waiting=WAITING))

    def _load(self) -> "EmbeddedChat":
        faults = []
        for name in self._names:
            self._status = Status(name, "loading")
            try:
                self._chat = self._open(name)
            except Fault as fault:
                faults.append(fault)
                continue
            self._status = Status(name, "loading", f"in place of {self._names[0]}" if faults else "")
            self.is_small = self._chat.network.num_parameters() < SMALL_PARAMETERS
            self.is_english_only = ENGLISH_ONLY in name.lower()
            return self._chat
        raise faults[-1]

    def _open(self, name: str) -> "EmbeddedChat":
        folder = Path(name).expanduser()
        if not folder.is_dir():
            folder = download(name, self._downloaded)
        self._status = Status(name, "loading")
        try:
            with ONE_AT_A_TIME:
                from agent.models.embedded.chat import EmbeddedChat

                return EmbeddedChat.load(name, folder)
        except Exception as error:
            raise Fault("not_loaded", model=name, detail=brief(error)) from error

    def _downloaded(self, done: int, total: int) -> None:
        detail = f"downloading: {done / 1e6:.0f} of {total / 1e6:.0f} MB"
        self._status = replace(self._status, detail=detail, progress=done / total)

    async def _arguments(self, user: str, max_tokens: int | None) -> dict[str, Any]:
        return {"max_tokens": max_tokens or REPLY_TOKENS}

    async def close(self) -> None:
        if self._chat:
            await in_thread(self._chat.halt)
