"""One suite for both stores, then each one's own faults."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
import redis

from agent.errors import StoreError
from agent.records import Call, Correction, Decision, Result, Turn
from agent.settings import Settings
from agent.store import open_store
from agent.store.base import VERSIONS
from tests.support.servers import Redis, eventually

NOW = datetime(2026, 5, 12, tzinfo=UTC)


def turn(id, conversation="c", created=NOW, answer="4"):
    decision = Decision(calls=[Call(tool="calculator", input="2+2")], stage="rule", confidence=1, scores={})
    fields = {"created": created, "timezone": "UTC", "conversation": conversation, "answer": answer}
    return Turn(
        id=id, query=f"问 {id}", decision=decision, results=[Result(tool="calculator", ok=True, text="4")], **fields
    )


def correction(id, tool="rag"):
    return Correction(id=id, text="lunch?", tool=tool, was="llm", created=NOW)


@pytest.fixture
def server(tmp_path):
    with Redis(tmp_path) as server:
        yield server


@pytest.fixture(params=["sqlite", "redis"])
def store(request):
    url = request.getfixturevalue("server").url if request.param == "redis" else None
    with closing(open_store(Settings(redis_url=url))) as store:
        yield store


def test_turns_come_back_whole_and_in_order(store, monkeypatch):
    monkeypatch.setattr(f"{type(store).__module__}.BATCH", 3)
    turns = [turn("z"), turn("y", "other"), turn("x"), turn("w", None)]
    for each in turns:
        store.save("ada", each)
    assert store.turns("ada") == list(store.each_turn("ada")) == turns
    assert store.turns("ada", "c") == [turns[0], turns[2]]
    assert store.turns("ada", "c", last=1) == [store.turn("ada", "x")]
    assert [(c.id, c.title) for c in store.conversations("ada")] == [("c", "问 z"), ("other", "问 y")]


def test_saving_a_turn_again_replaces_it_in_its_place(store):
    for each in (turn("1"), turn("2"), turn("1", answer="done")):
        store.save("ada", each)
    assert [(each.id, each.answer) for each in store.turns("ada", "c")] == [("1", "done"), ("2", "4")]


@pytest.mark.parametrize("other", ["bob", "ada:order", "ADA", "%"])
def test_nobody_reaches_what_is_somebody_elses(store, other):
    store.save("ada", turn("1"), paused="state")
    store.add_correction("ada", correction("1"))
    assert store.turns(other) == store.turns(other, "c") == store.conversations(other) == store.corrections(other) == []
    assert store.turn(other, "1") is store.take_paused(other, "1") is None
    assert not store.delete_conversation(other, "c")
    assert not store.undo_correction(other, "1")
    assert (len(store.turns("ada")), len(store.corrections("ada")), store.take_paused("ada", "1")) == (1, 1, "state")


def test_a_deleted_conversation_takes_its_turns_with_it(store):
    store.save("ada", turn("1"), paused="state")
    store.save("ada", turn("2", "kept"))
    assert store.delete_conversation("ada", "c")
    assert [each.id for each in store.turns("ada")] == ["2"]
    assert [each.id for each in store.conversations("ada")] == ["kept"]
    assert store.take_paused("ada", "1") is None


def test_of_many_clicks_one_gets_a_waiting_action(store):
    store.save("ada", turn("1"), paused="state")
    with ThreadPoolExecutor(8) as pool:
        taken = list(pool.map(lambda _: store.take_paused("ada", "1"), range(8)))
    assert [state for state in taken if state] == ["state"]


def test_the_stamp_changes_with_each_correction(store):
    stamps = [store.corrections_stamp("ada")]
    for each in (correction("1"), correction("2"), correction("1", "time")):
        store.add_correction("ada", each)
        stamps.append(store.corrections_stamp("ada"))
    assert [(each.id, each.tool) for each in store.corrections("ada")] == [("2", "rag"), ("1", "time")]
    assert store.undo_correction("ada", "2")
    assert len({*stamps, store.corrections_stamp("ada")}) == 5


def test_counts_start_again_in_each_window(store):
    uses = [("a", 0), ("a", 59), ("b", 59), ("a", 60)]
    assert [store.count(key, 60, NOW + timedelta(seconds=at)) for key, at in uses] == [1, 2, 1, 1]


def test_only_visitors_who_stayed_away_expire(store):
    for user in ("local", "gone", "back"):
        store.save(user, turn("1"))
        store.add_correction(user, correction("1"))
    store.save("back", turn("2", created=NOW + timedelta(days=5)))
    store.expire(NOW + timedelta(days=1))
    assert [len(store.turns(user)) for user in ("local", "gone", "back")] == [1, 0, 2]
    assert store.corrections("gone") == store.conversations("gone") == store.turns("gone", "c") == []


def newer(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 4")


@pytest.mark.parametrize(
    ("spoil", "advice"), [(newer, "upgrade Switchboard"), (lambda path: path.write_text("junk" * 99), "from a backup")]
)
def test_a_newer_or_damaged_history_is_named_and_left_untouched(assistant, spoil, advice):
    path = assistant.settings.data_dir / "history.sqlite"
    path.parent.mkdir(exist_ok=True)
    spoil(path)
    before = path.read_bytes()
    turn = assistant.ask("6*7", conversation="c")
    assert turn.results[0].value == "42"
    assert "not saved" in turn.answer
    assert advice in turn.answer
    assert path.read_bytes() == before


def test_a_newer_format_in_redis_is_refused(server):
    with redis.Redis.from_url(server.url) as db, closing(open_store(Settings(redis_url=server.url))) as store:
        db.set("switchboard:format", 4)
        with pytest.raises(StoreError, match="format 3"):
            store.save("ada", turn("1"))
        assert db.keys() == [b"switchboard:format"]


def test_while_redis_is_away_answers_go_on_and_say_that_they_were_not_saved(server, make_assistant):
    assistant = make_assistant(redis_url=server.url)
    assistant.ask("6*7", conversation="c")
    server.stop()
    away = assistant.ask("5*5", conversation="c")
    assert (away.results[0].value, "not saved" in away.answer) == ("25", True)
    server.start()
    eventually(lambda: "not saved" not in assistant.ask("1+1").answer)
    assert assistant.ask("now divide that by 2", conversation="c").results[0].value == "21"


def test_routes_have_versions_to_go_back_to_and_expire_with_their_visitor(store):
    assert (store.routes("ann"), store.undo_routes("ann")) == (("", False), False)
    stamps = set()
    for record in ("one", "two"):
        store.save_routes("ann", record, NOW)
        stamps.add(store.corrections_stamp("ann"))
    assert (store.routes("ann"), store.routes("bob")) == (("two", True), ("", False))
    assert store.undo_routes("ann")
    assert (store.routes("ann"), len(stamps | {store.corrections_stamp("ann")})) == (("one", True), 3)
    for number in range(VERSIONS):
        store.save_routes("ann", str(number), NOW)
    assert sum(store.undo_routes("ann") for _ in range(VERSIONS + 5)) == VERSIONS - 1
    assert store.routes("ann") == ("0", False)
    store.expire(NOW + timedelta(1))
    assert store.routes("ann") == ("", False)
