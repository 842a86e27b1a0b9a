import asyncio
import json
from io import BytesIO
from uuid import uuid4

import pytest

from agent.routes import inspection
from agent.routes.files import routes_in, sheet_in, written
from agent.routes.route import VISITOR, Register, Route
from tests.support.model_server import ModelServer
from tests.support.servers import Redis
from tests.support.shop import DELIVERY, HOURS, PARAPHRASE, REPAIRS


@pytest.fixture
def owner(shared_assistant):
    user = uuid4().hex
    shared_assistant.routes.save(user, [], [Route(**route) for route in (HOURS, REPAIRS, DELIVERY)])
    return user


def went(assistant, message, user="local"):
    return assistant.route(message, user=user).calls[0].tool


def examples_in(data, name, route, register):
    sheet = sheet_in(data, name)
    return sheet.examples(sheet.column, route, register)


def as_file(*routes):
    return json.dumps({"routes": routes}).encode()


@pytest.mark.parametrize(
    ("message", "tool"),
    [
        (PARAPHRASE, "opening-hours"),
        ("星期天你们开门吗", "opening-hours"),
        ("could you repair the brakes on my bike", "repairs"),
        ("my order hasn't arrived yet", "delivery"),
        ("are you there on saturday", "opening-hours"),
        ("what time do you shut", "opening-hours"),
        ("has it been sent yet", "delivery"),
        ("I don't need my bike repaired", "llm"),
        ("don't check where my order is", "llm"),
        ("what time is it in Lima?", "time"),
        ("17*23", "calculator"),
        ("who won the Tour de France in 2019?", "llm"),
        ("who invented the bicycle?", "llm"),
    ],
)
def test_a_route_takes_its_paraphrases_and_nothing_else(shared_assistant, owner, message, tool):
    assert went(shared_assistant, message, owner) == tool


def test_a_route_is_its_owners_alone_until_the_change_is_undone(shared_assistant, owner):
    turn = shared_assistant.ask(PARAPHRASE, user=owner)
    assert (turn.results[0].tool, turn.results[0].value) == ("opening-hours", HOURS["reply"])
    assert turn.decision.evidence.example in HOURS["examples"]
    assert went(shared_assistant, PARAPHRASE, "other") != "opening-hours"
    assert shared_assistant.correct(turn.id, "repairs", user=owner).results[0].value == REPAIRS["reply"]
    shared_assistant.routes.undo(owner)
    assert went(shared_assistant, PARAPHRASE, owner) not in ("opening-hours", "repairs")


def test_a_visitors_routes_are_limited(shared_assistant):
    many = [Route(name=f"r{number}", examples=[f"e{number}"], reply="x") for number in range(VISITOR.routes + 1)]
    with pytest.raises(ValueError, match="limit of 30 routes"):
        shared_assistant.routes.save("visitor", [], many)


def test_held_out_examples_show_which_routes_are_confused(shared_assistant, owner):
    twin = Route(name="holidays", examples=["are you open on Sundays?", "are you open on a Sunday"], reply="No.")
    shared_assistant.routes.save(owner, [], [twin])
    hours = inspection.accuracies(shared_assistant.routes.cascade_of(owner))["opening-hours"]
    assert (hours.confused_with, hours.examples) == ("holidays", 6)
    assert hours.right < 6


def test_the_file_serves_every_user_with_each_kind_of_route(make_assistant, tmp_path):
    gifts = {"name": "礼物", "examples": ["suggest a gift for a cyclist"], "prompt": "Suggest a bell."}
    lost = {"name": "lost", "examples": ["where is lost property kept"], "documents": ["shop"]}
    (tmp_path / "routes.json").write_bytes(as_file(HOURS, gifts, lost))
    (tmp_path / "shop.txt").write_text("Lost property is kept in the blue locker.")
    (tmp_path / "other.txt").write_text("Lost property is kept in the red van.")
    with ModelServer("A bell.") as server:
        assistant = make_assistant(server.settings(routes=tmp_path / "routes.json", router="local"))
        assert assistant.ask(PARAPHRASE, user="ann").answer == HOURS["reply"]
        assert assistant.ask("suggest a gift for a cyclist").results[0].tool == "礼物"
        assert "Suggest a bell." in server.requests[0].body["messages"][0]["content"]
        assert "shop" in assistant.ask("where is lost property kept").answer  # There is no such collection yet.
        assistant.knowledge.add(tmp_path / "shop.txt", collection="shop")
        assistant.knowledge.add(tmp_path / "other.txt")
        assert [s.source for s in assistant.ask("where is lost property kept").results[0].sources] == ["shop.txt"]


def test_a_route_saved_on_one_replica_holds_on_the_other(make_assistant, tmp_path):
    with Redis(tmp_path) as redis:
        one, other = (make_assistant(redis_url=redis.url, data_dir=tmp_path / name) for name in "ab")
        assert "opening-hours" not in other.tools_of("ann")
        one.routes.save("ann", [], [Route(**HOURS)])
        assert went(other, PARAPHRASE, "ann") == "opening-hours"


@pytest.mark.parametrize(
    ("message", "said"),
    [
        *((text, "When the shop is open.") for text in ("What can you do?", "What are you able to help with?", "help")),
        *((text, "你们周末开门吗") for text in ("你能做什么？", "你都能帮我干点啥")),
    ],
)
def test_what_can_you_do_lists_every_tool_and_route(shared_assistant, owner, message, said):
    [result] = shared_assistant.ask(message, user=owner).results
    assert said in result.text
    assert result.text.count("\n- ") == len(shared_assistant.tools) + 3
    assert ("四则运算" in result.text) == (not message.isascii())


@pytest.mark.parametrize(
    "message", ["what can you do about my noisy neighbour", "can you help with taxes", "你会做什么菜"]
)
def test_a_question_that_is_only_worded_like_it_gets_no_list(shared_assistant, message):
    assert "**calculator**" not in shared_assistant.ask(message).answer


def test_a_model_settles_a_near_miss_from_the_descriptions(make_assistant):
    with ModelServer(default='[{"tool": "delivery"}]') as server:
        assistant = make_assistant(server.settings())
        assistant.routes.save("local", [], [Route(**route) for route in (HOURS, REPAIRS, DELIVERY)])
        decision = assistant.route("courier never showed up")
        assert (decision.stage, decision.calls[0].tool) == ("model", "delivery")
        assert "near_miss" in [attempt.reason for attempt in decision.evidence.attempts]
        assert HOURS["description"] in server.requests[-1].body["messages"][0]["content"]
        for message in ("why is the sky blue?", "don't look for it in the post"):
            assert went(assistant, message) == "llm"


def test_a_lone_route_with_one_example_works(shared_assistant):
    shared_assistant.routes.save(user := uuid4().hex, [], [Route(name="7", examples=["where can I park?"], reply="x")])
    assert went(shared_assistant, "where do I park the car", user) == "7"
    assert inspection.accuracies(shared_assistant.routes.cascade_of(user))["7"].right == 0


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"routes": [\n{"name": }]}', "line 2 is not JSON"),
        (b"[]", "a list named"),
        (as_file(HOURS, HOURS | {"examples": ["x"]}), "route 2: The name “opening-hours” is taken"),
        (as_file(HOURS | {"name": "RAG"}), "route 1: The name “RAG” is taken"),
        (
            as_file(HOURS, REPAIRS | {"examples": ["How late  are you open"]}),
            "route 2: .* already an example of “opening",
        ),
        (as_file(HOURS | {"examples": []}), "route 1: .* at least 1"),
        (as_file(HOURS | {"examples": "one"}), "“examples” has the wrong form"),
        (as_file(HOURS | {"prompt": "Be kind."}), "exactly one of"),
        (as_file(HOURS | {"replies": "x"}), "“replies” is no field"),
    ],
)
def test_a_broken_file_is_refused_by_its_cause_and_place(data, cause):
    with pytest.raises(ValueError, match=f"^shop.json: .*{cause}"):
        routes_in(data, "shop.json", Register(["rag"]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_exported_file_reads_back_the_same(encoding):
    routes = [Route(**HOURS), Route(**DELIVERY)]
    assert routes_in(written(routes).encode(encoding), "a.json", Register([])) == routes


@pytest.mark.parametrize(
    "data",
    [
        "open late, or not?\n周末开门吗\n".encode(),
        '"open late, or not?"\r\n\r\n周末开门吗\r\n'.encode("utf-8-sig"),
        "Our questions;\nRoute;Example\nHours;open late, or not?\nother;no\nhours;周末开门吗\n".encode(),
        "id\ttext\n1\topen late, or not?\n2\t周末开门吗\n".encode("utf-16"),
        'Name,Question\nAnn,"open late, or not?"\nBo,周末开门吗\n'.encode(),
        'id,Customer message\n1,"open late, or not?"\n2,周末开门吗\n'.encode(),
    ],
)
def test_examples_are_read_as_spreadsheets_save_them(data):
    assert examples_in(data, "a.csv", "hours", Register([])) == ["open late, or not?", "周末开门吗"]


def test_an_example_that_another_route_has_is_refused_by_its_row():
    with pytest.raises(ValueError, match=r"a.csv: row 3: .*“delivery”"):
        examples_in(b"text\nhello\nWhere is my order\n", "a.csv", "new", Register([], [Route(**DELIVERY)]))


def test_a_follow_up_to_a_fixed_reply_is_routed_afresh(shared_assistant, owner):
    shared_assistant.ask(PARAPHRASE, conversation="c", user=owner)
    assert shared_assistant.ask("what about returns?", conversation="c", user=owner).answer != HOURS["reply"]


@pytest.mark.parametrize("name", ["list.txt", "list.csv"])
def test_a_plain_list_is_not_cut_at_its_commas(name):
    lines = ["hello, are you open?", '"Sunday" hours, please', "sorry, one question"]
    assert examples_in("\n".join(lines).encode(), name, "hours", Register([])) == lines
    assert examples_in("\n".join(lines[::2]).encode(), name, "hours", Register([])) == lines[::2]


def test_rows_that_are_all_for_other_routes_are_refused():
    with pytest.raises(ValueError, match="no row is for the route “hours”"):
        examples_in(b"intent,text\nrepairs,my chain broke\n", "a.csv", "hours", Register([]))


def test_a_renamed_route_keeps_its_corrections(shared_assistant, owner):
    shared_assistant.correct(shared_assistant.ask("12*12", user=owner).id, "repairs", user=owner)
    shared_assistant.routes.save(owner, ["repairs"], [Route(**REPAIRS | {"name": "workshop"})])
    assert went(shared_assistant, "12*12", owner) == "workshop"
    shared_assistant.routes.undo(owner)
    assert went(shared_assistant, "12*12", owner) == "repairs"


@pytest.mark.parametrize("message", ["How many days of annual leave do I get?", "what time is it in Lima?"])
def test_the_users_newest_word_on_a_message_wins(shared_assistant, owner, message):
    turn = shared_assistant.ask(message, user=owner)
    shared_assistant.correct(turn.id, "delivery", user=owner)
    shared_assistant.routes.save(owner, [], [Route(name="staff", examples=[message], reply="Ask Kim.")])
    assert went(shared_assistant, message.upper(), owner) == "staff"
    shared_assistant.routes.undo(owner)
    assert went(shared_assistant, message, owner) == "delivery"
    shared_assistant.routes.label(owner, turn, "repairs")
    assert went(shared_assistant, message, owner) == "repairs"
    shared_assistant.correct(turn.id, "delivery", user=owner)
    shared_assistant.routes.save(owner, ["opening-hours"], [])
    assert went(shared_assistant, message, owner) == "delivery"


def test_undo_takes_back_a_label_and_no_other_change(shared_assistant, owner):
    shared_assistant.routes.label(owner, shared_assistant.ask("12*12", user=owner), "time")
    assert went(shared_assistant, "12*12", owner) == "time"
    shared_assistant.routes.undo(owner)
    assert went(shared_assistant, "12*12", owner) == "calculator"
    assert len(shared_assistant.routes.of(owner).own) == 3


def test_a_follow_up_stays_with_a_routes_instructions_or_documents(shared_assistant, owner):
    text = b"The warranty on a frame lasts ten years.\n\nThe warranty on batteries lasts two years."
    shared_assistant.knowledge.add(BytesIO(text), name="cover.txt", user=owner)
    gifts = Route(name="gifts", examples=["what could I give a keen cyclist?"], prompt="Suggest a gift.")
    cover = Route(name="cover", examples=["how long is the warranty on a frame?"], documents=["cover.txt"])
    shared_assistant.routes.save(owner, [], [gifts, cover])
    said = [
        gifts.examples[0],
        "something cheaper?",
        "who invented the bicycle?",
        cover.examples[0],
        "and for batteries?",
    ]
    turns = [shared_assistant.ask(message, user=owner, conversation="c") for message in [*said, "17*23"]]
    assert [turn.results[0].tool for turn in turns] == ["gifts", "gifts", "llm", "cover", "cover", "calculator"]
    assert "two years" in turns[4].answer


def test_the_context_setting_holds_for_a_model_connected_on_the_page(make_assistant):
    assistant = make_assistant(model_context=1024)
    with ModelServer() as server:
        asyncio.run(assistant.model.connect(server.url, "scripted", "", "en"))
        assert "context of 1,024 tokens" in assistant.ask("word " * 3000, tool="llm").answer
