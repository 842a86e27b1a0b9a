"""Open questions and small talk, answered by the language model."""

from functools import partial
from pathlib import Path

from langchain_core.messages import HumanMessage, SystemMessage

from agent.contract import Request, Tool, examples_beside
from agent.models.base import Model, ModelError, Reply, TooLong
from agent.models.history import recent, tokens
from agent.records import Result
from agent.text import Phrases, literal
from knowledge.status import Busy

say = Phrases(Path(__file__).with_name("phrases.toml"))


def tool(model: Model) -> Tool:
    return Tool(
        name="llm",
        description="General knowledge, explanations, advice, writing, code, small talk: all that no other tool does.",
        icon="💬",
        answer=partial(answer, model),
        is_fallback=True,
        examples=examples_beside(__file__),
        showcase={"en": "Why is the sky blue?", "zh": "天空为什么是蓝色的？"},
    )


async def answer(model: Model, request: Request) -> Result:
    try:
        reply = await _ask(model, request)
    except (ModelError, Busy) as error:
        return Result(tool="llm", ok=False, text=literal(str(error)))
    written = _with_code_closed(reply.text) if reply.incomplete else reply.text
    text = f"{written}\n\n{literal(reply.cause)}" if reply.cause else written
    return Result(tool="llm", ok=not reply.cause, text=text, value=reply.text, incomplete=reply.incomplete)


async def _ask(model: Model, request: Request) -> Reply:
    prompt, message = SystemMessage(_prompt(request)), HumanMessage(request.message)
    history = recent(request.history, model.prompt_tokens - tokens(prompt.text) - tokens(request.message))
    write = partial(model.write, user=request.user, language=request.language, emit=request.emit, queued=request.queued)
    try:
        return await write([prompt, *history, message])
    except TooLong:
        if not history:
            raise
    return await write([prompt, message])


def _prompt(request: Request) -> str:
    prompt = say("prompt", request.language, today=request.now.date())
    if request.text.strip() == request.message.strip():
        return prompt
    return f"{prompt}\n\n{say('own_part', request.language, part=request.text)}"


def _with_code_closed(text: str) -> str:
    """A reply that ends inside a code block would swallow the note that follows it."""
    fences = sum(line.lstrip().startswith("```") for line in text.splitlines())
    return f"{text}\n```" if fences % 2 else text
