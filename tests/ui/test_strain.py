"""One app, which loses its Redis and is then interrupted."""

import signal

import httpx
import pytest
from playwright.sync_api import expect

from knowledge.reading import MAX_BYTES
from tests.support.app import App
from tests.support.servers import Redis, eventually

TOKEN = {"x_switchboard_token": "t" * 20}
QUESTION = "How many days of annual leave do I get?"


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as redis:
        yield redis


@pytest.fixture(scope="module")
def strained(tmp_path_factory, redis):
    folder = tmp_path_factory.mktemp("strained")
    (folder / "tmp").mkdir()
    settings = {"SWITCHBOARD_REDIS_URL": redis.url, "SWITCHBOARD_PUBLIC": "1", "SWITCHBOARD_MESSAGES_PER_MINUTE": "5"}
    with App(folder, TMPDIR=str(folder / "tmp"), **settings) as app:
        yield app


def test_a_forwarded_address_counts_only_from_a_trusted_proxy(strained):
    replies = (
        strained.post("/gradio_api/run/route", {"data": ["1+1"]}, x_forwarded_for=f"8.8.8.{number}")
        for number in range(12)
    )
    assert not all(reply.is_success for reply in replies)


def test_an_upload_that_is_too_large_is_refused_by_name_and_in_the_pages_language(strained):
    headers = {"x-switchboard-token": "u" * 20, "x-language": "zh-CN"}
    url = f"{strained.url}/page/documents/add?name=big.pdf"
    reply = httpx.post(url, content=bytes(MAX_BYTES + 2), headers=headers, timeout=60, trust_env=False)
    assert reply.status_code == 413 and "big.pdf" in reply.json()["error"] and "上限" in reply.json()["error"]


def test_with_redis_away_the_page_and_http_keep_a_quoted_answer(strained, redis, visit):
    strained.wait_until_loaded()
    redis.stop()
    person = visit(strained, locale="zh-CN")
    expect(person.ask(QUESTION)).to_contain_text("was not saved")
    expect(person.turns.locator("blockquote")).to_contain_text("days")
    turn = strained.ask(QUESTION, "c", **TOKEN)
    assert turn["results"][0]["value"] and "was not saved" in turn["answer"]

    person.upload("#attach", "empty.txt", "")
    expect(person.page.locator("#attached")).to_contain_text("文件是空的")
    person.page.locator("[data-do=history]").click()
    expect(person.notice).to_contain_text("Redis 无法使用")


def test_ctrl_c_in_the_middle_of_an_upload_ends_cleanly_and_leaves_no_file(strained):
    text = "".join(
        f"Paragraph {number} is about the harbour and its many boats. " * 4 + "\n\n" for number in range(1500)
    )
    url, headers = f"{strained.url}/page/documents/add?name=long.txt", {"x-switchboard-token": "v" * 20}
    ids = [httpx.post(url, content=text, headers=headers, timeout=120, trust_env=False).json()["upload"]]
    eventually(
        lambda: "value=" in strained.post("/page/documents/uploads", {"ids": ids}, x_switchboard_token="v" * 20).text
    )
    strained.process.send_signal(signal.SIGINT)
    assert strained.process.wait(60) == 0
    assert not list((strained.folder / "tmp").glob("switchboard-*"))
