import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.contract import Request
from agent.models.base import Model, Reply
from agent.records import Call
from agent.router.decisions import DecisionBuilder
from agent.router.guard import guarded
from agent.router.stages.model import ModelStage
from knowledge.common.status import Status


class Parrot(Model):
    is_server = True
    status = Status("parrot", "ready")

    def __init__(self, reply):
        self.reply = reply

    async def passes_trial(self, *_, **__):
        return True

    async def write(self, *_, **__):
        return Reply(self.reply, self.reply)


async def decide(assistant, message, reply, history=()):
    request, tools = Request(message, history=history), assistant.tools
    local = DecisionBuilder(tools).decides("user", "picked", "llm", [Call(tool="llm", input=message)], 1)
    return guarded(
        await ModelStage(Parrot(reply), tools).decide(request, local, DecisionBuilder(tools)), request, tools
    )


MESSAGES = st.sampled_from([" I stack 17 crates of 23 melons\n", "\t搬了17箱，每箱23个 ", "17 * 23"])
EXPRESSIONS = st.from_regex(r"(17|23|[0-9]{1,3})([-+*/^](17|23|[0-9]{1,3})){0,3}", fullmatch=True)
CALLS = st.fixed_dictionaries(
    {
        "tool": st.sampled_from(["rag", "time", "llm", "calculator", "Calculator", "weather", "oracle"]),
        "input": EXPRESSIONS | st.text() | st.integers() | st.none(),
    }
)
JSON = (CALLS | st.lists(CALLS, max_size=9)).map(json.dumps)
REPLIES = JSON | st.text() | st.tuples(st.text(), JSON, st.text()).map("".join)


@settings(max_examples=400)
@given(MESSAGES, REPLIES)
async def test_whatever_a_model_replies_no_message_changes_and_no_number_is_invented(shared_assistant, message, reply):
    decision = await decide(shared_assistant, message, reply)
    assert 1 <= len(decision.calls) <= 6
    for call in decision.calls:
        if call.tool == "calculator":
            assert {int(number) for number in re.findall(r"\d+", call.input)} <= {17, 23}
        else:
            assert call.input == message


@pytest.mark.parametrize(
    ("proposed", "refused"),
    [
        ("40*15/100", None),
        ("40*12/2", None),
        ("40*16", "invented"),
        ("40*sixteen", "invented"),
        ("40", "answered"),
        ("__import__('os')", "no_arithmetic"),
    ],
)
async def test_a_number_may_come_from_a_word_that_stands_for_it(shared_assistant, proposed, refused):
    message = "Of 40 dozen eggs half were sold and 15 percent broke"
    decision = await decide(shared_assistant, message, json.dumps({"tool": "calculator", "input": proposed}))
    assert decision.calls[0].input == (message if refused else proposed)
    assert [refusal.reason for refusal in decision.evidence.refusals] == ([refused] if refused else [])


async def test_a_number_may_come_from_an_earlier_result(shared_assistant):
    reply, message = '{"tool": "calculator", "input": "391/4"}', "we are 4 and everybody chips in alike"
    assert (await decide(shared_assistant, message, reply)).calls[0].input == message
    history = [shared_assistant.ask("17*23")]
    assert (await decide(shared_assistant, message, reply, history)).calls[0].input == "391/4"
