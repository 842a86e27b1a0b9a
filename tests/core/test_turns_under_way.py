"""Turns that overlap with each other, with a deletion, or with another program's lock."""

import asyncio
import sqlite3
import threading
from contextlib import closing

import pytest

from agent import default_tools, tool
from agent.contract import Reading
from agent.records import Result
from tests.support.servers import Redis, eventually, free_port


@pytest.fixture
def gate():
    return threading.Event()


@pytest.fixture(params=["sqlite", "redis"])
def assistant(request, make_assistant, gate, tmp_path):
    @tool(name="calculator2", parse=lambda request: Reading("slow") if request.message == "slow" else None)
    async def slow(message):
        await asyncio.to_thread(gate.wait, 30)
        return Result(tool="calculator", text="21", value="21", memo={"asked": "3*7", "value": "21"})

    tools = [*default_tools(), slow]
    if request.param == "sqlite":
        yield make_assistant(tools=tools)
    else:
        with Redis(tmp_path) as redis:
            yield make_assistant(tools=tools, redis_url=redis.url)


def queries(assistant):
    return [turn.query for turn in assistant.store.turns("local", "c")]


def test_a_follow_up_reads_the_turn_that_is_still_running(assistant, gate):
    assistant.ask("5*5", conversation="c")
    assistant.begin("slow", conversation="c")
    follow_up = assistant.begin("now double that", conversation="c")
    threading.Timer(0.3, gate.set).start()
    assert follow_up.result().results[0].value == "42"


def test_turns_keep_the_order_in_which_they_were_sent(assistant, gate):
    slow = assistant.begin("slow", conversation="c")
    assistant.ask("5*5", conversation="c")
    gate.set()
    slow.result()
    assert queries(assistant) == ["slow", "5*5"]
    assert assistant.ask("now double that", conversation="c").results[0].value == "50"


def test_a_deleted_conversation_stays_deleted_and_takes_its_corrections_with_it(assistant, gate):
    assistant.correct(assistant.ask("4821*2", conversation="c").id, "time")
    slow = assistant.begin("slow", conversation="c")
    eventually(slow.monitor.progress)
    assert assistant.turns.unsaved.delete_conversation("local", "c")
    gate.set()
    slow.result()
    assert assistant.store.conversations("local") == assistant.store.corrections("local") == []
    assert assistant.route("4821*2").stage == "rule"
    assert not any(b"4821*2" in file.read_bytes() for file in assistant.settings.data_dir.glob("history.*"))


def test_another_programs_lock_stops_no_turn_and_loses_none(make_assistant):
    assistant = make_assistant()
    assistant.ask("1+1", conversation="c")
    with closing(sqlite3.connect(assistant.settings.data_dir / "history.sqlite")) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "not saved yet" in assistant.ask("5*5", conversation="c").answer
        assert assistant.ask("now double that", conversation="c").results[0].value == "50"
    eventually(lambda: queries(assistant) == ["1+1", "5*5", "now double that"])


def test_a_tool_whose_prepare_fails_fails_alone(make_assistant):
    prepared = threading.Event()
    tools = [tool(lambda message: "", name=name, examples=[name]) for name in ("broken", "sound")]
    tools[0].prepare, tools[1].prepare = lambda: 1 / 0, prepared.set
    make_assistant(tools=tools).start()
    assert prepared.wait(30)


def test_a_redis_cluster_is_refused_by_name(make_assistant, tmp_path):
    with Redis(tmp_path, "--cluster-enabled", "yes", "--cluster-port", str(free_port())) as redis:
        assert "Redis Cluster" in make_assistant(redis_url=redis.url).ask("1+1").answer


def test_hints_take_one_place_at_most_among_the_messages_that_wait(make_assistant, gate):
    asked = []

    @tool(relevance=lambda request: asked.append(request.message) or gate.wait(30) * 0)
    def slow(message): ...

    assistant = make_assistant(tools=[*default_tools()[1:], slow])
    assistant.router.prepare()
    first = threading.Thread(target=assistant.hint, args=["why is the sea salty"])
    first.start()
    eventually(lambda: asked)
    assert (assistant.hint("why is grass green"), assistant.hint("6*7")) == ([], ["calculator"])
    gate.set()
    first.join()
    assert asked == ["why is the sea salty"]
