"""Two libraries on one Chroma server, which may go away."""

import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from knowledge import Unavailable
from knowledge.storage import chroma as connecting
from knowledge.storage import store
from knowledge.tables import QueryPlan


def best(library, query, user="local"):
    return next((passage.text for passage in library.search(query, user=user)), None)


def test_a_change_on_one_replica_counts_on_the_other_in_keyword_search_and_routing(served):
    one, other = served.open(), served.open()
    for number in range(4):
        other.add(served.file(f"{number}.txt", f"Pump QX-71{number} stands in the cellar."))
    question = "who repaired ZB-946"
    assert other.coverage(question).probability < 0.5

    one.add(served.file("pump.txt", "Marta repaired ZB-946."))
    assert best(other, "zb946") == "Marta repaired ZB-946."
    assert other.coverage(question).probability > 0.5

    other.add(served.file("pump.txt", "Jonas repaired ZB-946."))
    assert [p.text for p in one.search(question, k=9) if p.source == "pump.txt"] == ["Jonas repaired ZB-946."]

    one.remove("pump.txt")
    assert "ZB-946" not in best(other, question)


def test_a_visitors_upload_follows_them_to_the_other_replica(served):
    one, other = served.open(), served.open()
    assert other.documents(user="ann") == []
    one.add(served.file("mine.txt", "The gate code is 4417."), user="ann")
    assert (best(other, "gate", "ann"), best(other, "gate", "bob")) == ("The gate code is 4417.", None)


def test_replicas_that_start_and_write_at_once_agree(served):
    served.file("folder/rules.txt", "Bins go out on Monday.")
    replicas = [served.open(), served.open()]

    def work(number):
        for turn in range(4):
            path = served.file(f"{number}.txt", f"Replica {number} wrote version {turn}.")
            replicas[number].add(path, name="both.txt")
            replicas[number].add(path)

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, range(2)))
    seen = [sorted((p.source, p.text) for p in library.search("version", k=20)) for library in replicas]
    assert seen[0] == seen[1]
    assert [name for name, _ in seen[0]] == ["0.txt", "1.txt", "both.txt", "rules.txt"]


def test_while_the_server_is_away_calls_say_so_and_afterwards_they_work(served, chroma):
    running, starting = served.open(), served.open()
    running.add(served.file("gate.txt", "The gate code is 4417."))
    boiler = served.file("boiler.txt", "The boiler is serviced in October.")
    chroma.stop()
    try:
        for call in (lambda: running.search("gate"), lambda: running.add(boiler), starting.documents):
            with pytest.raises(Unavailable, match=f"Chroma server at {chroma.url}"):
                call()
        assert running.status.state == starting.status.state == "failed"
    finally:
        chroma.start()
    assert [document.name for document in running.documents()] == ["gate.txt"]
    running.add(boiler)
    assert best(starting, "boiler") == "The boiler is serviced in October."
    assert running.status.state == starting.status.state == "ready"


def test_a_server_that_is_lost_midway_keeps_the_old_version(served, chroma):
    library = served.open()
    library.add(served.file("gate.txt", "The gate code is 4417."))
    try:
        with pytest.raises(Unavailable):
            library.add(served.file("gate.txt", "The gate code is 9902."), progress=chroma.stop)
    finally:
        chroma.restart()
    assert best(library, "gate") == "The gate code is 4417."


def test_a_silent_server_is_waited_for_once_and_not_by_every_message(served, chroma, monkeypatch):
    monkeypatch.setattr(connecting, "TIMEOUT", httpx.Timeout(2))
    library = served.open()
    library.add(served.file("gate.txt", "The gate code is 4417."))
    chroma.process.send_signal(signal.SIGSTOP)
    try:
        with pytest.raises(Unavailable, match="timed out"):
            library.search("gate")
    finally:
        chroma.process.send_signal(signal.SIGCONT)
    with pytest.raises(Unavailable, match="timed out"):
        library.search("gate")
    monotonic = store.time.monotonic
    monkeypatch.setattr(store.time, "monotonic", lambda: monotonic() + store.SILENT_SECONDS)
    assert best(library, "gate") == "The gate code is 4417."


def test_a_server_that_comes_back_empty_gets_the_folder_again(served, chroma):
    served.file("folder/rules.txt", "Bins go out on Monday.")
    library = served.open()
    library.add(served.file("gate.txt", "The gate code is 4417."))
    chroma.stop()
    shutil.rmtree(chroma.folder)
    chroma.start()
    assert [document.name for document in library.documents()] == ["rules.txt"]


def test_a_table_is_answered_on_the_other_replica_until_it_is_removed(served):
    one, other = served.open(), served.open()
    one.add(served.file("catch.csv", "Boat,Catch\nTern,5\nSkua,10\n"))
    [table], plan = other.tables(), QueryPlan(operation="sum", column=1)
    assert other.query(table, plan).results == [(None, 15)]
    one.remove("catch.csv")
    assert other.tables() == []
    with pytest.raises(Unavailable):
        other.query(table, plan)
