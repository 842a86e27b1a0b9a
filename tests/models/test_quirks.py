import json

import pytest
from langchain_core.messages import HumanMessage, ToolMessage
from langchain_core.tools import tool

from agent import models
from agent.models.base import ModelError, TooLong
from agent.models.server.quirks import Quirks
from tests.support.model_server import Calls, Error, ModelServer, Says

HELLO = [HumanMessage("hello")]


@tool
def look(word: str) -> str:
    """Looks a word up."""


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
async def model(server):
    model = models.choose(server.settings())
    yield model
    await model.close()


async def answered_call(model):
    """Ask for a tool call, and send its result back."""
    asked = (await model.write(HELLO, tools=[look])).message
    return await model.write(
        [*HELLO, asked, ToolMessage("found", tool_call_id=asked.tool_calls[0]["id"])], tools=[look]
    )


async def test_reasoning_goes_back_with_a_tools_result(server, model):
    signature = {"google": {"thought_signature": "c2ln"}}
    server.then(Calls("look", {"word": "a"}, reasoning=["Let me ", "look."], extra=signature))
    await answered_call(model)
    sent = server.requests[1].messages[1]
    assert (sent["reasoning_content"], sent["tool_calls"][0]["extra_content"]) == ("Let me look.", signature)


async def test_a_model_that_wants_the_responses_api_gets_it(server, model):
    server.then(Error(400, "Function tools are not supported for this model. Use /v1/responses instead."))
    server.then(Calls("look", {"word": "a"}), "It is a letter.")
    assert (await answered_call(model)).text == "It is a letter."
    assert [asked.path for asked in server.requests] == ["/v1/chat/completions", "/v1/responses", "/v1/responses"]
    kinds = [item.get("type") for item in server.requests[2].body["input"][1:]]
    assert kinds == ["reasoning", "function_call", "function_call_output"]


async def test_the_responses_api_is_told_to_store_nothing(server, model):
    server.then(Error(400, "Use /v1/responses instead."), Calls("look", {"word": "a"}))
    await answered_call(model)
    assert [asked.body.get("store") for asked in server.requests[1:]] == [False, False]
    assert server.requests[2].body["input"][1]["encrypted_content"] == "sealed"


@pytest.mark.parametrize("limit", ["max_tokens", "max_completion_tokens"])
async def test_the_responses_api_gets_the_options_under_its_own_names(server, limit):
    model = models.choose(server.settings(model_options={"reasoning_effort": "low", limit: 900}))
    server.then(Error(400, "Use /v1/responses instead."))
    await model.write(HELLO, max_tokens=50)
    await model.close()
    sent = server.requests[-1].body
    assert (sent.get("reasoning"), sent.get("max_output_tokens")) == ({"effort": "low"}, 900)
    assert not sent.keys() & {"reasoning_effort", limit}


@pytest.mark.parametrize("name", [None, "scripted"])
async def test_an_address_that_serves_a_web_page_is_called_that(server, name):
    server.page, model = b"<!doctype html><title>Chat</title>", models.choose(server.settings(model=name))
    with pytest.raises(ModelError, match=r"web page.*OPENAI_BASE_URL"):
        await model.write(HELLO)
    await model.close()


async def test_ollama_is_asked_for_its_context(server, model):
    server.fingerprint, server.context = "fp_ollama", 32768
    assert (await model.write([HumanMessage("word " * 9000)])).text
    server.context = 2048
    with pytest.raises(TooLong, match="2,048 tokens"):
        await model.write([HumanMessage("word " * 2500)])
    assert model.prompt_tokens < 2048


async def test_rows_of_numbers_and_tools_schemas_count_towards_the_context(server):
    model = models.choose(server.settings(model_context=1000))
    with pytest.raises(TooLong):
        await model.write([HumanMessage("2026-03-14,4821,310.75\n" * 50)])
    with pytest.raises(TooLong):
        await model.write(HELLO, tools=[look.model_copy(update={"description": "word " * 900})])
    assert not server.requests
    await model.close()


async def test_a_server_that_wants_the_newer_limit_gets_it(server, model):
    server.then(Error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."))
    for _ in range(2):
        await model.write(HELLO, max_tokens=50)
    assert [asked.body.get("max_completion_tokens") for asked in server.requests] == [None, 50, 50]
    assert Quirks().given("address", "https://ours.openai.azure.com/openai/v1/").limit == "max_completion_tokens"


async def test_a_prompt_that_ollama_would_cut_is_refused(server, model):
    server.fingerprint = "fp_ollama"
    with pytest.raises(TooLong, match="4,096 tokens"):
        await model.write([HumanMessage("word " * 4000)])
    assert (await model.write(HELLO, max_tokens=50)).text
    assert server.requests[-1].body["reasoning_effort"] == "none"


def test_a_router_that_thinks_is_given_room_to(server, make_assistant):
    reply = json.dumps({"calls": [{"tool": "time"}]})
    server.default = lambda asked: reply if asked.body["max_tokens"] > 600 else Says("<think>hm", finish="length")
    assistant = make_assistant(server.settings(router="model"))
    assert [assistant.route("when is it").calls[0].tool for _ in range(2)] == ["time", "time"]
    assert len(server.requests) == 3
