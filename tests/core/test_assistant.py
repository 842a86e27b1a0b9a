import logging
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from agent.records import Decision, Turn
from agent.text import code, literal, plain
from knowledge.common.status import Busy
from tests.support.model_server import Error, ModelServer, Says
from tests.support.servers import eventually

ROOT = Path(__file__).parents[2]


def test_a_turn_leaves_a_record_that_survives_a_restart(make_assistant):
    with make_assistant() as assistant:
        turn = assistant.ask("  what is 2^8 ", conversation="c", timezone="Asia/Tokyo")
    assert (turn.query, turn.results[0].value, turn.timezone) == ("  what is 2^8 ", "256", "Asia/Tokyo")
    assert set(turn.timings) == {"route", "guard", "tools", "compose"}
    assert make_assistant().store.turns("local", "c") == [turn]


def test_routing_stores_nothing_and_a_turn_without_a_conversation_has_no_history(assistant):
    assistant.route("6*7", conversation="c")
    assert assistant.store.turns("local") == []
    assistant.ask("6*7")
    assert assistant.ask("now divide that by 2").results[0].value is None


def test_a_conversation_is_its_users_own(assistant):
    assistant.ask("6*7", conversation="c", user="ada")
    assert assistant.ask("now divide that by 2", conversation="c", user="bob").results[0].value is None
    assert assistant.ask("now divide that by 2", conversation="c", user="ada").results[0].value == "21"


def test_a_forced_tool_gets_the_message_unchanged(assistant):
    decision = assistant.ask(" 17*23 ", tool="time").decision
    assert (decision.stage, decision.calls[0].tool, decision.calls[0].input) == ("user", "time", " 17*23 ")


@pytest.mark.parametrize(
    ("message", "options", "cause"),
    [
        (" \n", {}, "empty"),
        ("x" * 20_001, {}, "20,000"),
        ("a\ud83d", {}, "broken character at position 2"),
        ("2+2", {"timezone": "Mars/Olympus"}, "no time zone 'Mars/Olympus'"),
        ("2+2", {"timezone": "../etc"}, "no time zone"),
        ("2+2", {"tool": "oracle"}, "no tool 'oracle'"),
    ],
    ids=["empty", "long", "surrogate", "zone", "path", "tool"],
)
def test_bad_input_is_refused_with_its_cause(assistant, message, options, cause):
    with pytest.raises(ValueError, match=cause):
        assistant.ask(message, **options)


def test_a_tool_that_raises_gives_a_readable_failure_and_spoils_no_other(assistant, caplog):
    async def broken(request):
        raise KeyError(request.message)

    assistant.tools["time"].answer = broken
    with caplog.at_level(logging.INFO):
        turn = assistant.ask("What time is it in Reykjavik? What is 6*7?")
    assert [(result.ok, result.value) for result in turn.results] == [(False, None), (True, "42")]
    assert "The time tool failed unexpectedly (KeyError)" in turn.answer
    assert "time raised KeyError" in caplog.text
    assert "Reykjavik" not in caplog.text


def test_logs_hold_the_message_when_asked_to(make_assistant, caplog):
    with caplog.at_level(logging.INFO):
        make_assistant(log_messages=True).ask("12345+1")
    assert "12345+1" in caplog.text


def test_an_exact_result_streams_as_a_models_text_does(assistant):
    decision, *text, turn = assistant.stream("17*23")
    assert isinstance(decision, Decision)
    assert isinstance(turn, Turn)
    assert "".join(text) == turn.answer


def test_parallel_calls_stream_in_the_order_asked(make_assistant):
    hold = threading.Event()
    with ModelServer(Says("Knock knock, who is there?", hold=hold)) as server:
        stream = make_assistant(server.settings(router="local")).stream("Tell me a joke and then work out 72/8")
        assert [call.tool for call in next(stream).calls] == ["llm", "calculator"]
        assert next(stream) == "Knock"
        hold.set()
        *text, turn = stream
    assert "".join(["Knock", *text]) == turn.answer
    assert turn.results[1].value == "9"


def test_leaving_a_stream_stops_the_turn_and_keeps_what_was_written(make_assistant):
    with ModelServer(Says("Once upon a time", hold=threading.Event())) as server:
        assistant = make_assistant(server.settings())
        stream = assistant.stream("tell me a story", tool="llm", conversation="c")
        assert [next(stream), next(stream)][1] == "Once"
        stream.close()
        [turn] = eventually(lambda: assistant.store.turns("local", "c"))
    assert (turn.results[0].incomplete, turn.answer) == ("stopped", "Once\n\n*Stopped.*")


def test_a_reply_at_the_length_limit_is_marked(make_assistant):
    with ModelServer(Says("and so on", finish="length")) as server:
        assert "Cut short" in make_assistant(server.settings()).ask("go on", tool="llm").answer


def test_a_rejected_key_is_named_and_never_shown(make_assistant, caplog):
    key = "sk-secret-0123456789"
    with ModelServer(default=Error(401, f"Incorrect API key: {key}")) as server, caplog.at_level(logging.INFO):
        turn = make_assistant(server.settings(openai_api_key=key, router="model")).ask("tell me a joke")
    assert "OPENAI_API_KEY" in plain(turn.answer)
    assert key not in turn.model_dump_json() + caplog.text


def test_visitors_have_a_rate_limit_each_and_share_a_cap_on_model_calls(make_assistant):
    with ModelServer() as server:
        assistant = make_assistant(server.settings(messages_per_minute=2, model_calls_per_day=2))
        for caller in ("ada", "ada", "bob", "local", "local", "local"):
            assistant.limits.admit(caller)
        with pytest.raises(Busy, match="2 messages in a minute"):
            assistant.limits.admit("ada")
        turns = [assistant.ask("hi", tool="llm", user=user) for user in ("ada", "bob", "eve", "local")]
    assert [turn.results[0].ok for turn in turns] == [True, True, False, True]


def test_an_assistant_left_open_does_not_keep_the_process_alive():
    program = "from agent import Assistant; a = Assistant(); print(a.ask('6*7').results[0].value)"
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, timeout=120) == b"42\n"


@pytest.mark.parametrize(
    "text", ["2*3*4", "_a_ ~~b~~ `c`", "<b>x</b> &amp;", "![i](http://x/i.png)", "# 1", "1. a", "- a", "a | b", "\\*"]
)
def test_users_text_shows_exactly_as_written(text):
    for markdown in (literal(text), code(text)):
        _, inline, _ = MarkdownIt("gfm-like", {"linkify": False}).parse(markdown)
        assert [token.content for token in inline.children] == [text]
    assert plain(literal(text)) == text
