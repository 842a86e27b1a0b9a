"""One app of its own, since it loses its Redis and is then interrupted."""

import re
import signal
import threading
from hashlib import sha256

import pytest
from playwright.sync_api import expect

from knowledge.reading import MAX_BYTES
from tests.support.app import App
from tests.support.model_server import ModelServer, Says
from tests.support.servers import Redis

pytestmark = pytest.mark.heavy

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
    with (
        ModelServer(default=Says("Once upon a time", hold=threading.Event())) as model,
        App(folder, TMPDIR=str(folder / "tmp"), SWITCHBOARD_ROUTER="local", **model.environment, **settings) as app,
    ):
        model.is_weak = True  # So that it is not asked about the documents.
        yield app


def test_a_forwarded_address_counts_only_from_a_trusted_proxy(strained):
    replies = (
        strained.post("/gradio_api/run/route", {"data": ["1+1"]}, x_forwarded_for=f"8.8.8.{number}")
        for number in range(12)
    )
    assert not all(reply.is_success for reply in replies)


def test_with_redis_away_the_page_and_http_keep_a_quoted_answer(strained, redis, visit, tmp_path):
    strained.wait_until_loaded()
    redis.stop()
    person = visit(strained, locale="zh-CN")
    expect(person.ask(QUESTION)).to_contain_text("was not saved")
    expect(person.turns.locator("blockquote")).to_contain_text("days")
    turn = strained.ask(QUESTION, "c", **TOKEN)
    assert turn["results"][0]["value"] and "was not saved" in turn["answer"]

    person.upload("#attach", "empty.txt", "")
    expect(person.page.locator("#attached")).to_contain_text("文件是空的")
    with (tmp_path / "big.pdf").open("wb") as big:
        big.truncate(MAX_BYTES + 1)
    person.choose_files("#attach", tmp_path / "big.pdf")
    expect(person.page.locator("#attached")).to_contain_text(re.compile("big.pdf.*上限", re.S))
    person.page.locator("#status .pill").click()
    expect(person.page.locator("#statuses")).to_contain_text("读错了几道测试题")
    person.press("历史")
    expect(person.notice).to_contain_text("Redis 无法使用")


def test_ctrl_c_keeps_what_was_being_written_and_leaves_no_file(strained, redis, visit, make_assistant):
    redis.start()
    person = visit(strained)
    person.pick("#pick", "llm")
    person.type("Tell me a story")
    expect(person.turns).to_contain_text("Once")
    text = "".join(f"Paragraph {n} is about the harbour and its many boats. " * 4 + "\n\n" for n in range(1500))
    person.upload("#attach", "long.txt", text)
    person.page.locator("#attached progress[value]").wait_for()
    strained.process.send_signal(signal.SIGINT)
    assert strained.process.wait(60) == 0
    assert not [
        path for path in (strained.folder / "tmp").rglob("*") if path.suffix == ".txt" or "switchboard-" in path.name
    ]
    user = f"visitor:{sha256(person.stored('token').encode()).hexdigest()}"
    [turn] = make_assistant(redis_url=redis.url).store.turns(user)
    assert (turn.results[0].text, turn.results[0].incomplete) == ("Once", "stopped")
