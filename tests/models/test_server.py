"""The llm tool on a model server that fails in each way."""

import asyncio
import logging
import subprocess
import sys
import threading
import traceback
from pathlib import Path

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import HumanMessage

from agent.contract import Request
from agent.models import choose
from agent.models.base import ModelError
from agent.models.server import model as server_module
from agent.settings import Settings
from agent.tools import llm
from tests.support.model_server import Error, ModelServer, Says, Silence

KEY = "sk-test-0123456789abcdefghij"


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
async def connect(server):
    models = []

    def connect(permit=lambda user: True, **settings):
        models.append(choose(server.settings(**settings), permit))
        return models[-1]

    yield connect
    for model in models:
        await model.close()


async def ask(model, message="Why is the sky blue?", **beside):
    return await llm.tool(model).answer(Request(message, **beside))


async def test_a_reply_streams_and_the_message_arrives_unchanged(server, connect):
    server.then("Light scatters in air.")
    pieces = []
    result = await ask(connect(), "  why *blue*?\n", emit=pieces.append)
    assert (result.ok, result.text, result.incomplete) == (True, "Light scatters in air.", None)
    assert pieces == ["Light", " scatters", " in", " air."]
    assert server.requests[0].message == "  why *blue*?\n"


@pytest.mark.parametrize(
    ("step", "cause", "tries"),
    [
        (Error(401), "rejected the API key", 1),
        (Error(403, "not in your region"), "not in your region", 1),
        (Error(404), "did not find the model scripted", 1),
        (Error(429, headers={"Retry-After": "90"}), "Try again in 90 s", 1),
        (Error(429, "quota used up"), "quota used up", 3),
        (Error(500, "out of memory"), "out of memory", 3),
        (Error(400, "This model's maximum context length is 8192 tokens"), "too long", 1),
        (Error(400, "the request exceeds the available context size"), "too long", 1),
        (Says(""), "empty reply", 1),
        (Says([], finish="cut"), "was lost", 3),
        (Says([], finish="content_filter"), "content filter", 1),
        (Says("<think>Let me see", finish="length"), "still thinking", 1),
    ],
)
async def test_a_fault_is_named_and_the_next_turn_works(server, connect, monkeypatch, step, cause, tries):
    monkeypatch.setattr("agent.models.streaming.BACKOFF_SECONDS", (0, 0))
    server.then(*[step] * tries)
    model = connect()
    result = await ask(model)
    assert not result.ok
    assert cause in result.text
    assert len(server.requests) == tries
    assert (await ask(model)).ok
    assert model.status.state == "ready"


@pytest.mark.parametrize("fault", [Error(429, headers={"Retry-After": "1"}), Error(503), Says([], finish="cut")])
async def test_a_passing_fault_is_tried_again(server, connect, fault):
    server.then(fault, "Here now.")
    assert (await ask(connect())).text == "Here now."


async def test_silence_ends_at_the_time_out(server, connect):
    server.then(Silence())
    assert "timed out" in (await ask(connect(model_timeout=0.5))).text


@pytest.mark.parametrize(("message", "cause"), [("hello", "Could not connect"), ("你好", "无法连接")])
async def test_a_server_that_is_down_is_named_in_the_messages_language(connect, nowhere, message, cause):
    model = connect(openai_base_url=nowhere)
    assert cause in (await ask(model, message)).text
    assert model.status.state == "failed"


@pytest.mark.parametrize(("finish", "cause"), [("cut", "was lost"), ("end", "was lost"), ("hang", "timed out")])
async def test_text_already_shown_is_kept_when_a_stream_breaks(server, connect, finish, cause):
    server.then(Says("Light scatters", finish=finish))
    result = await ask(connect(model_timeout=1.5))
    assert (result.value, result.incomplete) == ("Light scatters", "broken")
    assert result.text.startswith("Light scatters\n\n")
    assert cause in result.text
    assert len(server.requests) == 1


async def test_a_reply_that_hit_the_limit_is_marked(server, connect):
    server.then(Says("Light scatters", finish="length"))
    result = await ask(connect())
    assert (result.ok, result.text, result.incomplete) == (True, "Light scatters", "length")


async def test_a_model_in_a_loop_is_cut_short(server, connect):
    server.then(Says(["again " * 10_000] * 10, finish="hang"))
    assert (await ask(connect())).incomplete == "length"
    assert await asyncio.to_thread(server.requests[0].hung_up.wait, 10)


async def test_reasoning_split_across_chunks_is_never_shown(server, connect):
    server.then(Says(["\n<th", "ink>a decoy</thi", "nk>\n", "\nBlue", "."]))
    pieces = []
    assert (await ask(connect(), emit=pieces.append)).text == "".join(pieces) == "Blue."


class Errors(BaseCallbackHandler):
    def __init__(self):
        self.seen = []

    def on_chat_model_start(self, serialized, messages, **others):
        self.seen.append(repr((serialized, messages, others)))

    def on_llm_error(self, error, **others):
        self.seen.append("".join(traceback.format_exception(error)) + repr(others))


@pytest.mark.parametrize(
    "step",
    [
        Error(401, f"Incorrect key {KEY}"),
        Error(400, f"Bad header: Bearer {KEY}"),
        Error(403, f"Key {KEY[:12]}***ghij is barred"),
        Says(["Your key is ", KEY[:9], KEY[9:], "."]),
    ],
)
async def test_an_echoed_key_reaches_no_answer_status_log_or_trace(server, connect, caplog, step):
    caplog.set_level(logging.INFO)
    server.then(step)
    model, trace, pieces = connect(openai_api_key=KEY), Errors(), []
    arguments = {"input": "hi", "request": Request("hi", emit=pieces.append)}
    result = await llm.tool(model).ainvoke(arguments, {"callbacks": [trace]})
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert trace.seen
    assert KEY[:9] not in repr([result, model.status, caplog.text, trace.seen, "".join(pieces)])


async def test_a_key_with_a_stray_character_is_named_and_not_shown(connect):
    result = await ask(connect(openai_api_key=f"{KEY}”"))
    assert "Paste the key again" in result.text


async def test_stopping_a_turn_ends_the_generation(server, connect):
    server.then(Says("one two", hold=threading.Event()))
    begun = asyncio.Event()
    turn = asyncio.create_task(ask(connect(), emit=lambda _: begun.set()))
    await begun.wait()
    turn.cancel()
    assert await asyncio.to_thread(server.requests[0].hung_up.wait, 10)


async def test_a_hundred_streams_run_at_once_and_each_gets_its_own_text(server, connect):
    release, begun, model = threading.Event(), set(), connect()
    server.default = lambda asked: Says(f"For {asked.message}", hold=release)

    def note(number):
        begun.add(number)
        if len(begun) == 100:
            release.set()

    results = await asyncio.gather(*(ask(model, f"n{n}", emit=lambda _, n=n: note(n)) for n in range(100)))
    assert [result.text for result in results] == [f"For n{n}" for n in range(100)]


async def test_a_user_sees_the_wait_and_past_the_bound_gets_busy(server, connect, monkeypatch):
    monkeypatch.setattr(server_module, "RUNNING", 1)
    monkeypatch.setattr(server_module, "WAITING", 1)
    release, waits, model = threading.Event(), [], connect()
    server.then(Says("one two", hold=release))
    turns = [asyncio.create_task(ask(model)), asyncio.create_task(ask(model, queued=waits.append))]
    await asyncio.sleep(0)
    assert "busy" in (await ask(model)).text
    assert waits == [True]
    release.set()
    assert all(result.ok for result in await asyncio.gather(*turns))
    assert waits == [True, False]


async def test_past_the_days_cap_the_server_is_not_called(server, connect):
    model = connect(permit=lambda user: user == "ann")
    assert (await ask(model, user="ann")).ok
    assert "day's cap" in (await ask(model, user="bob")).text
    assert len(server.requests) == 1


async def test_the_servers_only_model_is_used_and_several_are_listed(server, connect):
    server.models = ["big", "tiny:0.5b"]
    model = connect(model=None)
    assert "big, tiny:0.5b" in (await ask(model)).text
    server.models = ["tiny:0.5b"]
    assert (await ask(model)).ok
    assert model.status.name == server.requests[0].body["model"] == "tiny:0.5b"
    assert model.is_small


async def test_options_go_with_each_request_and_win_over_a_callers_limit(server, connect):
    await connect(model_options={"enable_thinking": False}).write([HumanMessage("hi")], max_tokens=50)
    await connect(model_options={"max_completion_tokens": 900}).write([HumanMessage("hi")], max_tokens=50)
    first, second = (asked.body for asked in server.requests)
    assert (first["enable_thinking"], first["max_tokens"]) == (False, 50)
    assert (second["max_completion_tokens"], second.get("max_tokens")) == (900, None)


@pytest.mark.parametrize("scheme", ["http", "socks5", "nonsense"])
async def test_proxy_variables_do_not_divert_a_loopback_call(connect, nowhere, monkeypatch, scheme):
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "OPENAI_PROXY"):
        monkeypatch.setenv(name, nowhere.replace("http", scheme))
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    assert (await ask(connect(model=None))).ok


def test_a_key_alone_means_openai():
    model = choose(Settings(openai_api_key=KEY, model=None))
    assert (model.is_server, model.status.name) == (True, server_module.OPENAI_MODEL)


async def test_with_no_model_it_says_how_to_get_one():
    model = choose(Settings())
    assert model.status.state == "off"
    with pytest.raises(ModelError, match="OPENAI_BASE_URL"):
        await model.write([HumanMessage("hi")])


def test_choosing_a_model_imports_nothing_heavy():
    script = """
import sys
from agent.models import choose
from agent.settings import Settings
choose(Settings(model=None)), choose(Settings(model=None, openai_api_key="key"))
print(sys.modules.keys() & {"torch", "transformers", "langchain_openai", "openai"})
"""
    run = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert run.stdout.strip() == "set()", run.stderr
