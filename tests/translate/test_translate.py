"""The translate tool's answers, and conversations with it."""

from datetime import UTC, datetime

import pytest

from agent.contract import Request
from agent.models import choose
from agent.records import Decision, Result, Turn
from agent.settings import Settings
from agent.tools import translate
from tests.support.model_server import ModelServer, Says


@pytest.fixture
def server():
    with ModelServer(default="Bonjour") as server:
        yield server


@pytest.fixture
async def tool(server):
    model = choose(server.settings())
    yield translate.tool(model)
    await model.close()


def after(result):
    decision = Decision(calls=(), stage="rule", confidence=1, scores={})
    now = datetime.now(UTC)
    return [
        Turn(id="1", query="", decision=decision, results=(result,), answer=result.text, created=now, timezone="UTC")
    ]


async def test_the_answer_says_how_it_was_read_and_shows_the_translation_as_written(server, tool):
    server.then("<b>2*3</b> ist was?")
    pieces = []
    result = await tool.answer(Request("translate 'what is <b>2*3</b>?' into German", emit=pieces.append))
    assert server.requests[0].message == "Translate this text into German:\n\nwhat is <b>2*3</b>?"
    assert result.value == "<b>2*3</b> ist was?"
    assert (
        result.text == "".join(pieces) == "“what is \\<b\\>2\\*3\\</b\\>?” in German:\n\n\\<b\\>2\\*3\\</b\\> ist was?"
    )


@pytest.mark.parametrize(
    ("message", "order"),
    [
        ("and in Italian?", "Italian:\n\ngood day"),
        ("what about Spanish", "Spanish:\n\ngood day"),
        ("那日语呢", "日语：\n\ngood day"),
        ("再翻译成韩语", "韩语：\n\ngood day"),
        ("translate that into German", "German:\n\ngood day"),
        ("translate it back to English", "English:\n\nBonjour"),
        ('and "good night"?', "French:\n\ngood night"),
        ("this one too: see you soon", "French:\n\nsee you soon"),
    ],
)
async def test_a_follow_up_builds_on_the_last_translation(server, tool, message, order):
    request = Request(message, history=after(await tool.answer(Request("translate good day into French"))))
    assert tool.parse(request).follows
    await tool.answer(request)
    assert server.requests[1].message.endswith(order)


@pytest.mark.parametrize("message", ["and in Paris?", "thanks", "那东京呢"])
async def test_another_subject_after_a_translation_is_left_alone(tool, message):
    history = after(await tool.answer(Request("translate good day into French")))
    assert tool.parse(Request(message, history=history)) is None


@pytest.mark.parametrize("message", ["translate that into German", "把上面的回答翻译成德语", "翻译成德语"])
async def test_that_means_the_last_answer(server, tool, message):
    request = Request(message, history=after(Result(tool="llm", ok=True, text="The sky is **blue**.")))
    assert tool.parse(request).follows
    await tool.answer(request)
    assert server.requests[0].message.endswith("\n\nThe sky is **blue**.")


@pytest.mark.parametrize("message", ["translate this into German", "Can you translate my essay into German?"])
async def test_with_no_text_it_asks_and_the_reply_completes_the_request(server, tool, message):
    question = await tool.answer(Request(message))
    assert question.asks
    request = Request("It was a dark night.", history=after(question))
    assert tool.parse(request).follows
    await tool.answer(request)
    assert [asked.message for asked in server.requests] == ["Translate this text into German:\n\nIt was a dark night."]


async def test_picked_by_hand_it_translates_the_whole_message(server, tool):
    await tool.answer(Request("what time is it", forced=True))
    assert server.requests[0].message == "Translate this text into Chinese:\n\nwhat time is it"


@pytest.mark.parametrize(
    "message", ["translate hello into Elvish", "how do I ask the way in German", "法国人怎么说晚安"]
)
async def test_where_no_text_can_be_singled_out_the_model_gets_the_whole_request(server, tool, message):
    result = await tool.answer(Request(message))
    assert server.requests[0].message == message
    assert "whole request" in result.text or "整个请求" in result.text


async def test_a_broken_translation_is_shown_and_gives_no_value(server, tool):
    server.then(Says("Il était une", finish="cut"))
    result = await tool.answer(Request("translate once upon a time into French"))
    assert (result.incomplete, result.value) == ("broken", None)
    assert "Il était une" in result.text


async def test_a_small_model_on_a_server_gets_the_warning_too(server):
    model = choose(server.settings(model="qwen2.5:0.5b"))
    assert "太小" in (await translate.tool(model).answer(Request("把谢谢翻译成法语"))).text
    await model.close()


async def test_with_no_model_it_says_how_to_get_one():
    result = await translate.tool(choose(Settings())).answer(Request("translate hello into French"))
    assert not result.ok
    assert result.needs_model and "none is connected" in result.text
