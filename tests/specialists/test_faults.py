"""MCP servers that will not start, hang, die or return something huge."""

import asyncio
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from agent.contract import Request
from agent.models import choose
from agent.tools import specialists
from tests.support.model_server import Calls, ModelServer
from tests.support.servers import free_port
from tests.support.talk import Talk
from tests.support.travel import listening

FAULTY = Path(__file__).with_name("faulty_server.py")
LONG_NAME = "shop.stock/" + "x" * 70
STDIO = {"command": "${python}", "args": [str(FAULTY)]}


def call_the_named_tool(asked):
    results = asked.said_by("tool")
    return results[0] if results else Calls(asked.message, {})


def write_roster(folder, server):
    entry = {
        "name": "tester",
        "description": "Tests.",
        "examples": ["test"],
        "prompt": "Test.",
        "allow": ["die", "charge"],
    }
    entry["tools"] = {"faulty": ["pid", "huge", "hang", "die", "charge", "sound", LONG_NAME]}
    path = folder / "specialists.json"
    path.write_text(json.dumps({"mcpServers": {"faulty": server}, "specialists": [entry]}))
    return path


@pytest.fixture
def model_server():
    with ModelServer(default=call_the_named_tool) as server:
        yield server


@pytest.fixture
async def hire(model_server, tmp_path):
    model, made = choose(model_server.settings()), []

    def hire(server):
        made.extend(specialists.tools(write_roster(tmp_path, server), model))
        return made[-1]

    yield hire
    for closable in (*made, model):
        await closable.close()


async def run(tester, tool):
    return await tester.answer(Request(tool))


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def ended(*pids):
    async with asyncio.timeout(30):
        while any(map(is_running, pids)):
            await asyncio.sleep(0.05)
    return True


@pytest.mark.parametrize(
    ("server", "cause"),
    [
        ({"command": "./no-such-program"}, "./no-such-program was not found"),
        ({"command": "${python}", "args": ["-c", "raise SystemExit(3)"]}, "did not start"),
        ({**STDIO, "cwd": "no-such-folder"}, "No such file"),
        ({"command": "${python}", "args": ["-c", "import sys; sys.stdin.read()"], "timeout": 0.3}, "within 0.3 s"),
    ],
)
async def test_a_server_that_will_not_start_fails_its_specialist_with_the_cause(hire, server, cause):
    result = await run(hire(server), "pid")
    assert not result.ok
    assert cause in result.text


async def test_an_address_that_refuses_is_reported_without_its_token(hire, nowhere):
    text = (await run(hire({"url": f"{nowhere}/mcp?token=hush"}), "pid")).text
    assert "could not be reached (ConnectError)" in text
    assert "hush" not in text


async def test_one_connection_is_kept_through_turns_and_a_huge_result_until_closed(hire):
    tester = hire(STDIO)
    first, second = await asyncio.gather(run(tester, "pid"), run(tester, "pid"))
    assert "returned 2,000,000 characters" in (await run(tester, "huge")).text
    assert first.text == second.text == (await run(tester, "pid")).text
    await tester.close()
    assert await ended(int(first.text))


async def test_a_server_that_dies_is_started_again_and_the_call_is_not_repeated(hire):
    tester = hire(STDIO)
    result = await run(tester, "die")
    assert "was lost" in result.text
    assert "may or may not" in result.text
    assert [step.status for step in result.steps] == ["unknown"]
    assert (await run(tester, "pid")).ok


async def test_a_server_that_hangs_is_ended_with_its_children(hire, monkeypatch):
    tester = hire(STDIO)
    server = int((await run(tester, "pid")).text)
    monkeypatch.setattr(tester.answer.__self__._connections[0]._sessions[0], "_timeout", 1.5)
    assert "did not answer" in (await run(tester, "hang")).text
    children = [child.pid for child in psutil.Process(server).children()]
    assert int((await run(tester, "pid")).text) != server
    assert await ended(server, *children)


async def test_an_http_server_may_die_and_come_back_whatever_the_proxy_variables(hire, nowhere, monkeypatch):
    for name in ("HTTP_PROXY", "http_proxy"):
        monkeypatch.setenv(name, nowhere)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    port = free_port()
    with listening(FAULTY, port) as url:
        tester = hire({"url": url, "timeout": 5})
        assert (await run(tester, "pid")).ok
    with listening(FAULTY, port):
        assert (await run(tester, "pid")).ok
        result = await run(tester, "die")
    assert not result.ok
    assert "may or may not" in result.text


@pytest.mark.heavy
async def test_no_child_outlives_an_app_that_is_killed(model_server, tmp_path):
    script = """
import asyncio
from agent.models import choose
from agent.settings import Settings
from agent.tools import specialists
settings = Settings()
asyncio.run(specialists.tools(settings.specialists, choose(settings))[0].ainvoke("hang"))
"""
    roster, root = str(write_roster(tmp_path, STDIO)), str(Path(__file__).parents[2])
    environment = os.environ | model_server.environment | {"SWITCHBOARD_SPECIALISTS": roster, "PYTHONPATH": root}
    with subprocess.Popen([sys.executable, "-c", script], env=environment, stderr=subprocess.PIPE, text=True) as app:
        line = next(line for line in app.stderr if line.startswith("hanging"))
        descendants = [int(pid) for pid in line.split()[1:]]
        assert all(map(is_running, descendants))
        app.kill()
    assert await ended(*descendants)


async def test_a_results_blocks_stay_apart_and_a_name_is_one_that_a_function_can_have(hire, model_server):
    tester = hire(STDIO)
    model_server.then(lambda asked: Calls(asked.tools[-1], {}))
    listed = await run(tester, "list the stock")
    assert (listed.value, listed.steps[0].name) == ("12\n34", LONG_NAME)
    assert all(re.fullmatch(r"[\w-]{1,64}", name) for name in model_server.requests[0].tools)
    assert (await run(tester, "sound")).value == '[audio: audio/wav; not shown]\n{"seconds": 3}'


async def test_an_action_that_timed_out_is_in_doubt_and_never_runs_again_unasked(hire, model_server):
    tester = hire(STDIO | {"timeout": 4})
    model_server.then(Calls("charge", {"amount": 5}), Calls("charge", {"amount": 6}))
    first, talk = await run(tester, "charge me"), Talk(tester, Request("").now)
    assert "may or may not have taken effect" in first.text and first.steps[0].status == "unknown"
    talk.remember(first)
    again = await tester.answer(Request("try once more", history=talk.history))
    assert again.waiting and "An earlier call" in again.text
