"""A conversation with one tool, without the router."""

from dataclasses import replace

from agent.contract import Request
from agent.records import Decision, Result, Turn


class Talk:
    def __init__(self, tool, now):
        self.tool, self.now, self.history = tool, now, []

    def claims(self, message):
        """What the tool's parser makes of a message, at this point in the conversation."""
        return self.tool.parse(Request(message, self.now, history=self.history))

    async def say(self, message):
        request = Request(message, self.now, history=self.history)
        reading = self.claims(message)
        request = replace(request, follows=bool(reading and reading.follows))
        outcome = await self.tool.ainvoke({"input": message, "request": request})
        self.remember(*([outcome] if isinstance(outcome, Result) else outcome))
        return outcome

    def remember(self, *results):
        decision = Decision(calls=(), stage="rule", confidence=1, scores={})
        turn = Turn(id="", query="", decision=decision, results=results, answer="", created=self.now, timezone="")
        self.history = [*self.history, Turn.model_validate_json(turn.model_dump_json())]  # as the store keeps it
