"""A reply as it arrives, and the part of it that may be shown."""

from collections.abc import Callable

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.ai import add_ai_message_chunks

from agent.models.base import Reply
from agent.models.faults import Fault
from agent.text import Language

THINK, END_THINK = "<think>", "</think>"
HIDDEN = "[key]"
REASONING = ("reasoning_content", "reasoning")
"""The fields in which servers send a model's thoughts apart from its reply."""
SIGNATURES = "signatures"
"""Where a message keeps what came with its tool calls, such as Gemini's `thought_signature`."""


def finish_of(message: BaseMessage) -> str | None:
    """Why a reply ended, in the words of the Chat Completions API. The Responses API has a status."""
    metadata = message.response_metadata
    if metadata.get("status") == "incomplete":
        return "content_filter" if "content_filter" in str(metadata.get("incomplete_details")) else "length"
    return "stop" if metadata.get("status") == "completed" else metadata.get("finish_reason")


def without_thought(raw: str) -> str:
    """What follows the reasoning that a model puts first, which may never close."""
    text = raw.lstrip()
    return text.partition(END_THINK)[2].lstrip() if text.startswith(THINK) else text


def _settled(text: str, secret: str) -> str:
    """The text, less any ending that the next chunk could turn into the secret."""
    start = text.find(secret[0], max(0, len(text) - len(secret))) if secret else -1
    while start >= 0 and not secret.startswith(text[start:]):
        start = text.find(secret[0], start + 1)
    return text if start < 0 else text[:start]


class ReplyBuffer:
    """Gathers chunks, and emits their text without the reasoning or the secret, however the chunks split those."""

    def __init__(self, emit: Callable[[str], None], secret: str = "") -> None:
        self._emit = emit
        self._secret = secret
        self._beside: list[AIMessageChunk] = []
        """The chunks that hold more than text."""
        self._has_calls = False
        self.raw = ""
        self.shown = ""
        self.finish: str | None = None

    def add(self, chunk: AIMessageChunk) -> None:
        self.finish = finish_of(chunk) or self.finish
        self._has_calls |= bool(chunk.tool_call_chunks)
        if chunk.tool_call_chunks or chunk.additional_kwargs or not isinstance(chunk.content, str):
            self._beside.append(chunk)
        self.raw += chunk.text
        if self._secret:
            self.raw = self.raw.replace(self._secret, HIDDEN)
        if not THINK.startswith(self.raw.lstrip()):
            self._show(_settled(without_thought(self.raw), self._secret))

    def reply(self, fault: Fault | None, language: Language) -> Reply:
        """What there is to keep, now that the stream has ended or met a fault. With nothing, raises the cause."""
        text = self.shown if fault else without_thought(self.raw)
        if not text and (fault or not self._has_calls):
            thought = self.raw.strip() or self.finish == "length"
            raise fault or Fault("only_thought" if thought else "empty")
        self._show(text)
        if THINK not in self.raw:
            # Some chat templates open the reasoning in the prompt, so that only its end is in the reply.
            text = text.split(f"\n{END_THINK}\n", 1)[-1]
        text = text.strip()
        if fault:
            return Reply(text, self.raw, "broken", fault.worded(language))
        return Reply(text, self.raw, "length" if self.finish == "length" else None, message=self._message(text))

    def _show(self, text: str) -> None:
        text = text.rstrip()  # what is shown must stay the start of the finished reply, which is stripped
        if len(text) > len(self.shown):
            self._emit(text[len(self.shown) :])
            self.shown = text

    def _message(self, text: str) -> AIMessage:
        whole = add_ai_message_chunks(AIMessageChunk(content=""), *self._beside)
        thoughts = [block for block in whole.content if isinstance(block, dict) and block.get("type") == "reasoning"]
        return AIMessage(
            [*thoughts, *([{"type": "text", "text": text}] if text else [])] if thoughts else text,
            tool_calls=whole.tool_calls,
            invalid_tool_calls=whole.invalid_tool_calls,
            additional_kwargs={k: v for k, v in whole.additional_kwargs.items() if k in (*REASONING, SIGNATURES)},
        )
