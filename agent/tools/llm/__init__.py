"""Open questions and small talk, answered by the language model."""

from collections.abc import Callable
from pathlib import Path

from agent import decorator
from agent.contract import Request, Tool, examples_in
from agent.models.base import Model
from agent.records import Result
from agent.runtime.threads import in_thread
from agent.tools.llm.answering import answer


def tool(model: Model, abilities: Callable[[Request], str | None] | None = None) -> Tool:
    """`abilities` answers a question about what the assistant can do, and gives None for any other."""

    async def reply(request: Request) -> Result:
        text = await in_thread(abilities, request) if abilities else None
        return Result(text=text, value=text) if text else await answer(model, request)

    return decorator.tool(
        reply,
        name="llm",
        description="General knowledge, explanations, advice, writing, code, small talk: all that no other tool does.",
        description_zh="常识、解释、建议、写作、代码、闲聊：其他工具不管的都归它。",
        icon="💬",
        is_fallback=True,
        examples=examples_in(Path(__file__).parent),
        timeout=None,
        showcase={"en": "Why is the sky blue?", "zh": "天空为什么是蓝色的？"},
    )
