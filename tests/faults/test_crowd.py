"""A hundred visitors at once, on the real app over HTTP."""

import asyncio
import re

import httpx
import pytest

from tests.support.app import App
from tests.support.model_server import ModelServer, Says

pytestmark = pytest.mark.heavy

VISITORS = 100
LUNCH = "Where can I get a good lunch?"


def echo(asked):
    """All that the model was shown, so that anybody else's text in a prompt would come back."""
    return Says(" ".join(message["content"] for message in asked.messages[1:]) + asked.system[-400:])


async def visit(http, number):
    """Every text that this visitor is sent."""
    headers = {"x-switchboard-token": f"the-token-of-visitor-{number}", "x-forwarded-for": f"10.0.0.{number}"}
    mark, seen = f"mark{number}x", []

    async def post(path, **request):
        reply = await http.post(path, headers=headers, **request)
        seen.append(reply.raise_for_status().text)
        return reply

    async def event(name, *inputs, **data):
        body = {"data": inputs, "event_data": data, "session_hash": str(number)}
        return await post(f"/gradio_api/run/{name}", json=body)

    async def ask(message, tool=""):
        return (await post("/gradio_api/run/ask", json={"data": [message, "same-id", "UTC", tool]})).json()["data"][0]

    assert (await ask(f"{number}*1000+7"))["results"][0]["value"] == str(number * 1000 + 7)
    assert (await ask("now add 1 to that"))["results"][0]["value"] == str(number * 1000 + 8)
    picked = "llm" if number % 10 else ""  # Each that is left to the router costs an embedding.
    assert mark in (await ask(f"Tell me a story about {mark}", picked))["answer"]
    if uploads := number % 20 == 0:
        locker = f"The combination of my locker is {mark}."
        [path] = (await post("/gradio_api/upload", files={"files": ("locker.txt", locker)})).json()
        await event(
            "documents_add",
            [{"path": path, "orig_name": "locker.txt", "size": len(locker), "meta": {"_type": "gradio.FileData"}}],
            "",
        )
        while "Added" not in (await event("uploadlist_follow", "library")).text:
            await asyncio.sleep(1)
    if number % 10 == 0:  # Each costs a reranking.
        assert (mark in (await ask("What is the combination of my locker?", "rag"))["results"][0]["text"]) == uploads
    if number % 2:
        await event("chat_correct", "same-id", turn=(await ask(LUNCH))["id"], tool="time")
    assert ((await ask(LUNCH))["decision"]["stage"] == "correction") == bool(number % 2)
    await event("history_show", "same-id")
    return set(re.findall(r"mark\d+x", " ".join(seen)))


async def test_each_gets_their_own_answers_and_nothing_of_anothers(tmp_path):
    settings = {"SWITCHBOARD_PUBLIC": "1", "SWITCHBOARD_ROUTER": "local", "SWITCHBOARD_MESSAGES_PER_MINUTE": "100"}
    with ModelServer(default=echo) as model, App(tmp_path, **model.environment, **settings) as app:
        app.wait_until_loaded()
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        async with httpx.AsyncClient(base_url=app.url, timeout=180, limits=limits, trust_env=False) as http:
            marks = await asyncio.gather(*(visit(http, number) for number in range(VISITORS)))
    assert marks == [{f"mark{number}x"} for number in range(VISITORS)]
    assert "Traceback" not in app.log.read_text()
