"""A reply as it arrives, and the part of it that may be shown."""

from collections.abc import Callable

from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.messages.ai import add_ai_message_chunks

from agent.models.base import Reply
from agent.models.faults import Fault
from agent.text import Language

THINK, END_THINK = "<think>", "</think>"
HIDDEN = "[key]"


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
        self._calls: list[AIMessageChunk] = []
        self.raw = ""
        self.shown = ""
        self.finish: str | None = None

    def add(self, chunk: AIMessageChunk) -> None:
        self.finish = chunk.response_metadata.get("finish_reason") or self.finish
        if chunk.tool_call_chunks:
            self._calls.append(chunk)
        self.raw += chunk.text
        if self._secret:
            self.raw = self.raw.replace(self._secret, HIDDEN)
        if not THINK.startswith(self.raw.lstrip()):
            self._show(_settled(without_thought(self.raw), self._secret))

    def reply(self, fault: Fault | None, language: Language) -> Reply:
        """What there is to keep, now that the stream has ended or met a fault. With nothing, raises the cause."""
        text = self.shown if fault else without_thought(self.raw)
        if not text and (fault or not self._calls):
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
        calls = add_ai_message_chunks(AIMessageChunk(content=""), *self._calls)
        return AIMessage(text, tool_calls=calls.tool_calls, invalid_tool_calls=calls.invalid_tool_calls)
