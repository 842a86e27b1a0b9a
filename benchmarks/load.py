"""The app under load, over HTTP on loopback: throughput, quick turns beside slow ones, and memory."""

import asyncio
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import httpx
import numpy as np
import psutil

from benchmarks.measure import report
from tests.support.app import App
from tests.support.model_server import ModelServer, Says

EMPTY_GRAPH = Path(__file__).parent / "baselines" / "empty_graph.py"
CLIENTS = 8
ROUNDS, TURNS_A_ROUND = 15, 150
STREAMS, WORD_SECONDS = 50, 0.25
MOST_SECONDS = 900


def client(url: str) -> httpx.AsyncClient:
    return httpx.AsyncClient(base_url=url, timeout=60, trust_env=False)


async def turns(url: str, count: int, clients: int = CLIENTS) -> list[float]:
    """Send calculator turns, and give the seconds that each took."""
    numbers, seconds = iter(range(count)), []

    async def send() -> None:
        async with client(url) as http:
            for number in numbers:
                began = time.perf_counter()
                reply = await http.post("/gradio_api/run/ask", json={"data": [f"what is {number}*23"]})
                seconds.append(time.perf_counter() - began)
                reply.raise_for_status()

    await asyncio.gather(*(send() for _ in range(clients)))
    return seconds


def one_by_one(url: str) -> list[float]:
    return asyncio.run(turns(url, 300, clients=1))


async def timed_apart(url: str) -> list[float]:
    """In a process of its own, since this one is busy playing the model and reading the streams."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return await asyncio.wrap_future(pool.submit(one_by_one, url))


async def throughput(app: App, empty: App) -> None:
    rates: dict[App, list[float]] = {app: [], empty: []}
    for _ in range(ROUNDS):
        for server, measured in rates.items():
            began = time.perf_counter()
            await turns(server.url, TURNS_A_ROUND)
            measured.append(TURNS_A_ROUND / (time.perf_counter() - began))
    report("throughput, beside an empty graph's", *map(np.median, rates.values()), "turns/s", at_least=0.5)


async def beside_slow_streams(app: App, model: ModelServer) -> None:
    events = httpx.get(f"{app.url}/config", trust_env=False).json()["dependencies"]
    ids = {event["api_name"]: event["id"] for event in events}

    async def watch(number: int) -> None:
        """As the page does: one event sends the message, and the next draws the answer as it grows."""
        own = {"session_hash": str(number)}
        sent = [{"text": "Tell me a story"}, "llm", "", str(number), ""]
        async with client(app.url) as http:
            for name, data in (("chat_send", sent), ("conversationview_follow", [str(number), "", ""])):
                await http.post("/gradio_api/queue/join", json=own | {"fn_index": ids[name], "data": data})
                async with http.stream("GET", "/gradio_api/queue/data", params=own) as reply:
                    async for _ in reply.aiter_raw():
                        pass

    idle = await timed_apart(app.url)
    streams = [asyncio.create_task(watch(number)) for number in range(STREAMS)]
    while len(model.requests) < STREAMS:
        await asyncio.sleep(0.1)
    busy = await timed_apart(app.url)
    assert not any(stream.done() for stream in streams)
    for stream in streams:
        stream.cancel()
    p95 = [np.percentile(seconds, 95) * 1000 for seconds in (busy, idle)]
    report(f"p95 with {STREAMS} model streams open, beside none", *p95, "ms", at_most=2)


async def memory(app: App) -> None:
    sizes = []
    for count in (1000, 9000):
        await turns(app.url, count)
        sizes.append(psutil.Process(app.process.pid).memory_info().rss / 1e6)
    report("memory after 10,000 turns, beside 1,000", *reversed(sizes), "MB", at_most=1.1)


async def main(folder: str) -> None:
    with (
        ModelServer(default=Says("and so on " * 1000, delay=WORD_SECONDS)) as model,
        App(folder, **model.environment) as app,
        App(folder, script=EMPTY_GRAPH) as empty,
    ):
        app.wait_until_loaded()
        async with asyncio.timeout(MOST_SECONDS):
            await memory(app)
            await throughput(app, empty)
            await beside_slow_streams(app, model)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(folder))
