"""A question outlives a crash in the middle of its answer."""

import os
import subprocess
import sys
import threading
from contextlib import ExitStack, closing

import pytest

from agent import Settings, tool
from agent.store import open_store
from tests.support.app import ROOT
from tests.support.servers import Redis, eventually

pytestmark = pytest.mark.heavy

STORY = "tell me a long story"
PROGRAM = f"""
import asyncio
from agent import Assistant, Request, tool

@tool(examples=["a story"])
async def story(request: Request):
    request.emit("Once")
    await asyncio.sleep(600)

Assistant(tools=[story]).ask({STORY!r}, tool="story", conversation="c")
"""


@pytest.fixture(params=["sqlite", "redis"])
def elsewhere(request, tmp_path, monkeypatch):
    """The store as another process sees it."""
    with ExitStack() as stack:
        if request.param == "redis":
            monkeypatch.setenv("SWITCHBOARD_REDIS_URL", stack.enter_context(Redis(tmp_path)).url)
        yield stack.enter_context(closing(open_store(Settings())))


def test_after_kill_9_the_question_is_back_with_the_answer_so_far(elsewhere, make_assistant):
    with subprocess.Popen([sys.executable, "-c", PROGRAM], env=os.environ | {"PYTHONPATH": str(ROOT)}) as process:
        try:
            eventually(lambda: any("Once" in turn.answer for turn in elsewhere.turns("local", "c")), 30)
        finally:
            process.kill()
    assistant = make_assistant()
    [turn] = assistant.store.turns("local", "c")
    assert (turn.query, turn.results[0].incomplete, turn.results[0].ok) == (STORY, "interrupted", False)
    assert turn.answer.startswith("Once\n\n*Interrupted")
    assert [each.title for each in assistant.store.conversations("local")] == [STORY]
    assert assistant.ask("6*7", conversation="c").results[0].value == "42"


def test_a_slow_turn_is_not_called_interrupted_by_the_process_that_runs_it(elsewhere, make_assistant):
    gate = threading.Event()
    assistant = make_assistant(tools=[tool(name="slow", examples=["wait"])(lambda message: str(gate.wait(30)))])
    run, store = assistant.begin("wait", tool="slow", conversation="c"), assistant.store
    [draft] = eventually(lambda: elsewhere.turns("local", "c"), 10)
    assert store.turns("local") == list(store.each_turn("local")) == store.conversations("local") == []
    assert store.turn("local", draft.id) is None
    gate.set()
    assert [run.result()] == store.turns("local", "c") == elsewhere.turns("local", "c")
    assert [each.id for each in store.conversations("local")] == ["c"]


def test_a_question_is_kept_before_the_router_has_chosen(elsewhere, make_assistant):
    gate = threading.Event()
    waits = tool(name="slow", parse=lambda request: gate.wait(30) and None)(lambda message: "done")
    assistant = make_assistant(tools=[waits])
    run = assistant.begin("wait", conversation="c")
    [draft] = eventually(lambda: elsewhere.turns("local", "c"), 10)
    assert (draft.query, draft.results[0].incomplete) == ("wait", "interrupted")
    run.stop()
    [turn] = eventually(lambda: assistant.store.turns("local", "c"), 10)
    gate.set()
    assert turn.results[0].incomplete == "stopped"
