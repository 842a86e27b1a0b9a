"""Puts the message to the model, with as much of the conversation as fits."""

import re
from functools import partial
from pathlib import Path

from langchain_core.messages import HumanMessage, SystemMessage

from agent import proposals
from agent.contract import Request
from agent.language.patterns import shared
from agent.models.base import Model, ModelError, Reply, TooLong
from agent.models.history import recent, tokens
from agent.records import Result
from agent.text import Phrases, literal
from knowledge.common.status import Busy

say = Phrases(Path(__file__).with_name("phrases.toml"))
AMOUNT = re.compile(
    r"(?i)how (?:much|many|long|old|far)|\b(?:total|percent|average|share|calculate|work out|owe|each|cheaper)\b"
    r"|[%$£€]|多[少久大]|几|算"
)


async def answer(model: Model, request: Request, instructions: str = "", name: str | None = None) -> Result:
    """`name` is that of another model on the same server."""
    try:
        reply = await _ask(model, request, instructions, name)
    except (ModelError, Busy) as error:
        return Result(tool="llm", ok=False, text=literal(str(error)), needs_model=not model.is_server)
    written = _with_code_closed(reply.text) if reply.incomplete else reply.text
    text = f"{written}\n\n{literal(reply.cause)}" if reply.cause else written
    if not model.is_server and looks_like_a_sum(request.text):
        text = f"{text}\n\n{say('not_calculated', request.language)}"
    return Result(tool="llm", ok=not reply.cause, text=text, value=reply.text, incomplete=reply.incomplete)


def looks_like_a_sum(text: str) -> bool:
    return bool(re.search(shared()["number"], text.lower()) and AMOUNT.search(text))


async def _ask(model: Model, request: Request, instructions: str, name: str | None) -> Reply:
    parts = [_prompt(request), request.instructions, instructions]
    prompt, message = SystemMessage("\n\n".join(filter(None, parts))), HumanMessage(request.message)
    history = recent(request.history, model.prompt_tokens - tokens(prompt.text) - tokens(request.message))
    write = partial(proposals.write, model, request, "llm", emit=request.emit, name=name)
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
