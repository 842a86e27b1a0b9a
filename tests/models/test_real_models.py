"""The llm tool on a real model: embedded, and behind `transformers serve`."""

import asyncio
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import httpx
import pytest
from langchain_core.messages import HumanMessage

from agent.contract import Request
from agent.models import choose
from agent.models.embedded import model as embedded
from agent.models.embedded.download import download
from agent.settings import Settings
from agent.tools import llm, translate

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION = "What is the capital of France? Answer in one short sentence."
STORY = "Write a long story about a lighthouse."

pytestmark = [pytest.mark.heavy, pytest.mark.asyncio(loop_scope="module")]


@pytest.fixture(scope="module")
def folder():
    return download(NAME, lambda done, total: None)


@pytest.fixture(scope="module")
def model(folder, tmp_path_factory):
    """The embedded model, where the first choice is a folder with no model in it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(embedded, "DEFAULTS", (str(tmp_path_factory.mktemp("first-choice")), NAME))
        return embedded.EmbeddedModel()


@pytest.fixture(scope="module")
def served(folder):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        NAME,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with subprocess.Popen([*command, "--dtype", "float32"], env={**os.environ, "HF_HUB_OFFLINE": "1"}) as process:
        try:
            wait_for(f"http://127.0.0.1:{port}/health", process)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def wait_for(url, process):
    for _ in range(1500):
        assert process.poll() is None, "the server did not start"
        try:
            return httpx.get(url, trust_env=False)
        except httpx.TransportError:
            time.sleep(0.2)
    raise TimeoutError(url)


async def test_the_embedded_model_answers_once_loaded_and_says_which_is_in_use(model):
    pieces, waits = [], []
    result = await llm.tool(model).answer(Request(QUESTION, emit=pieces.append, queued=waits.append))
    assert "Paris" in result.text
    assert len(pieces) > 1
    assert "".join(pieces).strip() == result.text
    assert waits == [True, False]
    assert (model.status.name, model.status.state) == (NAME, "ready")
    assert "in place of" in model.status.detail


async def test_the_embedded_model_marks_a_reply_that_hit_the_limit(model):
    assert (await model.write([HumanMessage(STORY)], max_tokens=4)).incomplete == "length"


async def test_stopping_ends_the_embedded_models_generation(model):
    begun, passes = asyncio.Event(), []
    turn = asyncio.create_task(model.write([HumanMessage(STORY)], emit=lambda _: begun.set()))
    await begun.wait()
    turn.cancel()
    await asyncio.wait([turn])
    with model._chat.network.register_forward_hook(lambda *_: passes.append(1)):
        for thread in threading.enumerate():
            if thread.name == "generation":
                await asyncio.to_thread(thread.join)
    assert len(passes) <= 1
    assert (await model.write([HumanMessage(QUESTION)], max_tokens=3)).text


async def test_a_message_too_long_for_the_embedded_model_is_refused(model):
    result = await llm.tool(model).answer(Request("A long message. " * 1200))
    assert "too long" in result.text


@pytest.mark.parametrize(
    ("package", "message", "said"),
    [(translate, "translate 'good morning' into French", "only English"), (llm, "天空为什么是蓝色的？", "只会写英文")],
)
async def test_a_model_that_knows_only_english_says_so_and_writes_nothing(model, package, message, said):
    result = await package.tool(model).answer(Request(message))
    assert (result.ok, result.value) == (False, None)
    assert said in result.text


async def test_a_sum_that_reaches_the_embedded_model_is_marked_as_not_calculated(model, monkeypatch):
    monkeypatch.setattr("agent.models.embedded.model.REPLY_TOKENS", 4)
    ask = llm.tool(model).answer
    assert "not calculated" in (await ask(Request("4 painters take 6 days, how long would 3 take?"))).text
    assert "not calculated" not in (await ask(Request(QUESTION))).text


async def test_a_real_server_streams_a_reply_and_marks_one_that_hit_the_limit(served):
    server = choose(Settings(openai_base_url=served, model=NAME))
    result = await llm.tool(server).answer(Request(QUESTION))
    assert "Paris" in result.text
    assert result.incomplete is None
    assert (await server.write([HumanMessage(STORY)], max_tokens=4)).incomplete == "length"
    await server.close()


async def test_a_first_start_with_no_network_says_what_to_do(tmp_path, nowhere):
    script = """
import asyncio
from agent.models.embedded.model import EmbeddedModel
from agent.tools import llm
model = EmbeddedModel()
print(asyncio.run(llm.tool(model).ainvoke("hello")).text, model.status.state)
"""
    offline = {"HF_ENDPOINT": nowhere, "HF_HUB_CACHE": str(tmp_path), "PYTHONPATH": str(Path(__file__).parents[2])}
    run = subprocess.run([sys.executable, "-c", script], env=os.environ | offline, capture_output=True, text=True)
    assert "could not be downloaded. Check the network" in run.stdout, run.stderr
    assert run.stdout.endswith("failed\n")
