"""Talking to the calculator alone, as the router and the graph would."""

from agent.contract import Reading, Request
from agent.records import Call, Decision, Result, Turn
from agent.tools.calculator.answering import parse, reply


def calculate(*messages: str, forced: bool = False) -> tuple[Reading | None, Result]:
    """What the parser made of a conversation's last message, and the answer to it, claimed or not."""
    history: list[Turn] = []
    for message in messages:
        request = Request(message, history=history)
        reading = parse(request)
        given = reading.expression if reading and reading.expression else message
        *_, result = reply(Request(message, history=history, input=given, forced=forced))
        decision = Decision(calls=(Call(tool="calculator", input=given),), stage="rule", confidence=1, scores={})
        said = {"query": message, "answer": result.text, "created": request.now, "timezone": "UTC"}
        history = [Turn(id="earlier", decision=decision, results=(result,), **said)]
    return reading, result


def value_of(expression: str) -> str | None:
    """The value of an expression that comes with no wording, as from a model or a workflow."""
    return reply(Request("", input=expression))[0].value
