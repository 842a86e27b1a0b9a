"""OpenAI's own client, and LangChain's, use Switchboard as a model."""

import secrets

import httpx
import openai
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from langchain_openai import ChatOpenAI

from agent import mount
from tests.support.travel import HOTEL

MODEL = "switchboard"


def client(app, key="unused", **headers):
    http = openai.DefaultHttpxClient(trust_env=False)
    return openai.OpenAI(
        base_url=f"{app.url}/v1", api_key=key, max_retries=0, http_client=http, default_headers=headers
    )


def user(text):
    return {"role": "user", "content": text}


def test_it_lists_itself_answers_and_follows_the_messages_sent(app):
    assert [model.id for model in client(app).models.list()] == [MODEL]
    first = client(app).chat.completions.create(model=MODEL, messages=[user("17*23")], temperature=0.2, n=1)
    assert first.model_extra[MODEL]["decision"]["calls"][0]["input"] == "17*23" and first.usage.total_tokens == 0
    messages = [user("17*23"), first.choices[0].message, user([{"type": "text", "text": "double that"}])]
    assert "**782**" in client(app).chat.completions.create(model=MODEL, messages=messages).choices[0].message.content


def test_a_stream_has_the_same_text_and_ends_with_the_decision(app):
    asked = {"model": MODEL, "messages": [user("it says up to 60% off and the lamp was 150, what does it cost now?")]}
    *chunks, usage = client(app).chat.completions.create(**asked, stream=True, stream_options={"include_usage": True})
    text = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
    assert text == client(app).chat.completions.create(**asked).choices[0].message.content and "150 * (1 - 60%)" in text
    assert (chunks[-1].choices[0].finish_reason, usage.usage.total_tokens) == ("stop", 0)
    assert chunks[-1].model_extra[MODEL]["decision"]["calls"][0]["tool"] == "calculator"


def test_chat_openai_holds_a_conversation(app):
    chat = ChatOpenAI(model=MODEL, base_url=f"{app.url}/v1", api_key="unused", openai_proxy=None)
    messages = [("user", "time in Tokyo"), chat.invoke("time in Tokyo"), ("user", "and in Paris?")]
    assert "Paris" in "".join(chunk.text for chunk in chat.stream(messages))


@pytest.mark.parametrize(
    ("asked", "status", "named"),
    [
        ({"model": "gpt-5"}, 404, "gpt-5"),
        ({"n": 2}, 400, "honour n"),
        ({"tools": [{"type": "function", "function": {"name": "f"}}]}, 400, "tools"),
        ({"response_format": {"type": "json_object"}}, 400, "response_format"),
        ({"messages": []}, 400, "last message"),
        ({"messages": [user(" ")], "stream": True}, 400, "empty"),
        ({"messages": [user([{"type": "image_url", "image_url": {"url": "data:,"}}])]}, 400, "only text"),
        ({"extra_body": {"timezone": "Mars/Olympus"}}, 400, "Mars/Olympus"),
    ],
)
def test_a_refusal_has_openais_form_and_names_its_cause(app, asked, status, named):
    with pytest.raises(openai.APIStatusError) as refusal:
        client(app).chat.completions.create(**{"model": MODEL, "messages": [user("2+2")], **asked})
    assert refusal.value.status_code == status and named in refusal.value.body["message"]


def test_a_web_page_cannot_call_it_from_the_local_users_browser(app):
    with pytest.raises(openai.PermissionDeniedError):
        client(app, origin="https://example.org").chat.completions.create(model=MODEL, messages=[user("2+2")])
    assert httpx.post(f"{app.url}/v1/chat/completions", content="[", trust_env=False).status_code == 400


def test_the_key_is_the_visitors_token_and_only_their_yes_confirms(public_app, desk):
    with pytest.raises(openai.AuthenticationError):
        client(public_app).models.list()
    own, other = (client(public_app, secrets.token_hex(16)).chat.completions for _ in range(2))
    before, asked = len(desk.bookings), own.create(model=MODEL, messages=[user(HOTEL)])
    assert asked.model_extra[MODEL]["waiting"][0]["tool"] == "book_hotel"
    messages = [user(HOTEL), asked.choices[0].message, user("yes")]
    replies = [each.create(model=MODEL, messages=messages).choices[0].message.content for each in (other, own, own)]
    assert ["Booked" in reply for reply in replies] == [False, True, False]
    assert len(desk.bookings) == before + 1


def test_with_logins_the_key_is_a_login(make_assistant):
    app = mount(FastAPI(), make_assistant(logins="ann:pass:word"), path="/assistant")
    body = {"model": MODEL, "messages": [user("2+2")]}
    with TestClient(app, base_url="http://localhost") as http:
        for key, status in {"ann:pass:word": 200, "ann:wrong": 401, secrets.token_hex(): 401}.items():
            reply = http.post("/assistant/v1/chat/completions", json=body, headers={"authorization": f"Bearer {key}"})
            assert reply.status_code == status
