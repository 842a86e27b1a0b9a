"""A transformers model as a LangChain chat model that can be stopped at any moment. Slow to import."""

import asyncio
import atexit
import threading
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any, Self

import torch
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessageChunk, BaseMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from pydantic import PrivateAttr
from transformers import AutoModelForCausalLM, AutoTokenizer, TextStreamer

from agent.models.faults import Fault, brief

MOST_PROMPT_TOKENS = 4096
"""A CPU takes minutes over a longer prompt, while everybody else waits."""
REPETITION_PENALTY = 1.1
"""Small models that always take the likeliest word fall into loops without it."""


class Stopped(Exception):
    """Unwinds a generation that nobody is waiting for."""


class Streamer(TextStreamer):
    def __init__(self, tokenizer: Any, send: Callable[[str], None]) -> None:
        super().__init__(tokenizer, skip_prompt=True, skip_special_tokens=True)
        self.send = send

    def on_finalized_text(self, text: str, stream_end: bool = False) -> None:
        if text:
            self.send(text)


class EmbeddedChat(BaseChatModel):
    model: str
    tokenizer: Any
    network: Any
    _running: threading.Lock = PrivateAttr(default_factory=threading.Lock)
    _stop: threading.Event = PrivateAttr(default_factory=threading.Event)

    @classmethod
    def load(cls, name: str, folder: Path) -> Self:
        tokenizer = AutoTokenizer.from_pretrained(folder)
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template")
        # Most CPUs only emulate the 16-bit floats that models are stored in.
        loaded: Any = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32, output_loading_info=True)
        network, report = loaded
        if report["missing_keys"]:
            raise ValueError(f"it has no weights for {min(report['missing_keys'])}")
        chat = cls(model=name, tokenizer=tokenizer, network=network)
        # A stopping criterion is asked only between tokens, and a long prompt takes many seconds to the first.
        for layer in network.modules():
            if isinstance(layer, torch.nn.Linear):
                layer.register_forward_pre_hook(chat._check_stop)
        return chat

    @property
    def _llm_type(self) -> str:
        return "embedded"

    def halt(self) -> None:
        """End the generation that is running, and wait until it has."""
        self._stop.set()
        with self._running:
            pass

    def _check_stop(self, *_: object) -> None:
        if self._stop.is_set():
            raise Stopped

    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        raise NotImplementedError("The embedded model only streams, so that it can be stopped: use astream.")

    async def _astream(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        loop = asyncio.get_running_loop()
        pieces: asyncio.Queue[AIMessageChunk | Fault] = asyncio.Queue()
        stopped = threading.Event()

        def send(piece: AIMessageChunk | Fault) -> None:
            if not stopped.is_set() and not loop.is_closed():
                loop.call_soon_threadsafe(pieces.put_nowait, piece)

        work = (messages, kwargs["max_tokens"], send, stopped)
        threading.Thread(target=self._run, args=work, name="generation", daemon=True).start()
        try:
            while isinstance(piece := await pieces.get(), AIMessageChunk):
                yield ChatGenerationChunk(message=piece)
                if "finish_reason" in piece.response_metadata:
                    return
            raise piece
        finally:
            stopped.set()

    def _run(
        self,
        messages: list[BaseMessage],
        max_tokens: int,
        send: Callable[[AIMessageChunk | Fault], None],
        stopped: threading.Event,
    ) -> None:
        with self._running:
            self._stop = stopped
            atexit.register(self.halt)  # a process that exits while torch is computing aborts
            try:
                finish = self._continue(messages, max_tokens, lambda text: send(AIMessageChunk(content=text)))
                send(AIMessageChunk(content="", response_metadata={"finish_reason": finish}))
            except Fault as fault:
                send(fault)
            except Exception as error:
                send(Fault("generation_failed", detail=brief(repr(error))))
            finally:
                atexit.unregister(self.halt)

    def _continue(self, messages: list[BaseMessage], max_tokens: int, send: Callable[[str], None]) -> str:
        """Write the next message, and say why it ended."""
        prompt = self.tokenizer.apply_chat_template(
            convert_to_openai_messages(messages), add_generation_prompt=True, return_tensors="pt", return_dict=True
        )
        length = prompt["input_ids"].shape[1]
        context = getattr(self.network.config, "max_position_embeddings", MOST_PROMPT_TOKENS)
        if length >= min(context, MOST_PROMPT_TOKENS):
            raise Fault("too_long")
        limit = min(max_tokens, context - length)
        output = self.network.generate(
            **prompt,
            max_new_tokens=limit,
            do_sample=False,
            repetition_penalty=REPETITION_PENALTY,
            streamer=Streamer(self.tokenizer, send),
        )
        ran_out = output.shape[1] - length >= limit and int(output[0, -1]) not in self.tokenizer.all_special_ids
        return "length" if ran_out else "stop"
