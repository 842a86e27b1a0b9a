import asyncio
import json
import re
import secrets
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
from gradio_client import Client
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client

from tests.support.app import ROOT
from tests.support.travel import HOTEL


def run(app, endpoint, *data, **headers):
    reply = app.post(f"/gradio_api/run/{endpoint}", {"data": data}, **headers).json()
    return reply["data"][0] if "data" in reply else reply["error"]


def over_mcp(app, tool, headers=None, **arguments):
    async def call():
        async with (
            httpx.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
            streamable_http_client(f"{app.url}/gradio_api/mcp/", http_client=http) as (read, write, _),
            ClientSession(read, write) as session,
        ):
            await session.initialize()
            return (await session.list_tools()).tools, await session.call_tool(tool, arguments)

    with ThreadPoolExecutor() as thread:  # The browser's driver holds this thread's event loop.
        return thread.submit(asyncio.run, call()).result()


def test_gradio_client_sees_three_endpoints_and_holds_a_conversation(app):
    with closing(Client(app.url, verbose=False, analytics_enabled=False)) as client:
        listed = client.view_api(return_format="dict")
        assert (list(listed["named_endpoints"]), listed["unnamed_endpoints"]) == (["/route", "/ask", "/confirm"], {})
        assert client.predict("17*23", api_name="/route")["calls"][0]["tool"] == "calculator"
        client.predict("What time is it in Tokyo?", conversation="clocks", api_name="/ask")
        assert (
            client.predict("and in Paris?", conversation="clocks", api_name="/ask")["decision"]["stage"] == "follow-up"
        )
        with pytest.raises(Exception, match="There is no tool 'abacus'"):
            client.predict("1+1", tool="abacus", api_name="/ask")


def test_a_question_is_put_to_the_documents_that_it_is_sent_with(app):
    with closing(Client(app.url, verbose=False, analytics_enabled=False)) as client:
        turn = client.predict("when is payday?", documents=["示例员工手册.md"], tool="rag", api_name="/ask")
    assert {source["source"] for source in turn["results"][0]["sources"]} == {"示例员工手册.md"}


@pytest.mark.parametrize(("path", "body"), [("call/ask", {"data": ["17*23"]}), ("call/v2/ask", {"message": "17*23"})])
def test_curl_needs_only_the_message(app, path, body):
    event = app.post(f"/gradio_api/{path}", body).json()["event_id"]
    stream = httpx.get(f"{app.url}/gradio_api/{path}/{event}", timeout=60, trust_env=False).text
    assert json.loads(stream.split("event: complete\ndata: ")[1])[0]["results"][0]["value"] == "391"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([""], "empty"),
        ([], "empty"),
        ([17], "message must be a string"),
        (["x" * 20_001], "limit is 20,000"),
        (["1+1", "", "Mars/Olympus"], "no time zone 'Mars/Olympus'"),
        (["1+1", "", "", "", "flat"], "documents must be a list"),
        (["1+1", "", "", "", ["flat"]], "no collection or document 'flat'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(app, data, cause):
    assert cause in run(app, "ask", *data)


def test_mcp_offers_the_same_endpoints_and_answers_in_json(app):
    tools, result = over_mcp(app, "ask", message="17*23")
    assert [tool.name for tool in tools] == ["route", "ask", "confirm"]
    assert tools[1].inputSchema["required"] == ["message"]
    assert json.loads(result.content[0].text)["results"][0]["value"] == "391"


def test_an_mcp_call_from_outside_is_a_visitors(app):
    turn = run(app, "ask", "1+1")
    _, result = over_mcp(app, "confirm", {"X-Forwarded-For": "192.0.2.2"}, turn_id=turn["id"])
    assert result.isError
    assert "You have no turn" in result.content[0].text


def test_a_public_call_with_no_token_leaves_nothing_behind(public_app):
    turn = run(public_app, "ask", "What time is it in Tokyo?", "clocks")
    assert turn["conversation"] is None
    assert "You have no turn" in run(public_app, "confirm", turn["id"])


def test_a_waiting_turn_is_confirmed_once_and_by_its_owner_alone(public_app, desk):
    token, before = secrets.token_hex(), len(desk.bookings)
    turn = run(public_app, "ask", HOTEL, x_switchboard_token=token)
    assert turn["waiting"][0]["tool"] == "book_hotel"
    assert "You have no turn" in run(public_app, "confirm", turn["id"], x_switchboard_token=secrets.token_hex())
    assert "must be true or false" in run(public_app, "confirm", turn["id"], "no", x_switchboard_token=token)
    assert "Booked" in run(public_app, "confirm", turn["id"], True, x_switchboard_token=token)["answer"]
    assert "answered already" in run(public_app, "confirm", turn["id"], True, x_switchboard_token=token)
    assert len(desk.bookings) == before + 1


@pytest.mark.parametrize(("fence", "command"), [("sh", "sh"), ("py", sys.executable)], ids=["curl", "python"])
def test_the_manuals_examples_run(app, fence, command):
    examples = re.findall(rf"```{fence}\n(.*?)```", (ROOT / "docs" / "http.md").read_text(encoding="utf-8"), re.S)
    example = "\n".join(examples).replace("http://127.0.0.1:7860", app.url)
    ran = subprocess.run([command, "-c", example], capture_output=True, text=True, check=True, timeout=120)
    assert sum("391" in line for line in ran.stdout.splitlines()) >= len(examples) > 0
