"""Asking for a clause by its number."""

import pytest

from agent.tools.rag.clauses.references import citing

LEASE = """# Flat lease

## 1. Rent

1.1 The rent is £985 a month.

## 2. Pets

2.1 One cat may stay.

2.2 Dogs need written consent.

2.3 The tenant must not:

(a) breed animals;

(b) feed pigeons.
"""
CLUB = "Rowing club bylaws\n\nArticle I\nSection 1. Anyone may join.\n\n"
CLUB += "Article II\nSection 1. We meet in May.\nSection 2. Ten are a quorum."
LAW = "# 养犬管理条例\n\n第十一条 养犬须登记。\n\n第十二条 不得有下列行为：\n\n（一）遗弃犬只；\n\n（二）虐待犬只。"
DOGS, CAT = "2.2 Dogs need written consent.", "2.1 One cat may stay."


@pytest.fixture
def reader(visitor):
    return visitor.upload("lease.md", LEASE).upload("club.txt", CLUB).upload("养犬管理条例.md", LAW)


def last_result(visitor, messages):
    [result] = [visitor.ask(message) for message in messages.split(" >> ")][-1].results
    return result


@pytest.mark.parametrize(
    ("messages", "wanted"),
    [
        ("what does clause 2.2 say?", DOGS),
        ("What does clause 2.2 of the lease say?", DOGS),
        ("according to lease.md, what is in §2.2?", DOGS),
        ("what does 2.2 say", DOGS),
        ("does clause 2.2 let me have a poodle?", DOGS),
        ("My landlord keeps citing clause 2.2. What does it say?", DOGS),
        ("第2.2条是什么", DOGS),
        ("邻居说我违反了第十一条，这条写的什么", "第十一条 养犬须登记。"),
        ("show me clauses 2.1 and 2.2", f"{CAT}\n{DOGS}"),
        ("clause 2.3(b) please", "2.3 The tenant must not: … (b) feed pigeons."),
        ("read section 1 of Article II", "Section 1. We meet in May."),
        ("养犬管理条例第12条第二项", "第十二条 不得有下列行为： … （二）虐待犬只。"),
        ("clause 2.1 >> and 2.2?", DOGS),
        ("clause 2.1 >> what about the next one?", DOGS),
        ("第十二条怎么说 >> 上一条呢", "第十一条 养犬须登记。"),
        ("article 2 section 2 >> and section 1?", "Section 1. We meet in May."),
    ],
)
def test_a_clause_is_quoted_alone(reader, messages, wanted):
    result = last_result(reader, messages)
    assert (result.tool, result.value) == ("rag", wanted)
    [source] = result.sources[:1]
    assert source.text[slice(*source.marks[0])] in wanted


@pytest.mark.parametrize(
    "messages",
    [
        "what does clause 2.9 say?",
        "what does clause 2.9 say about dogs?",
        "clause 2.3 of the rowing club bylaws",
        "第九十条是什么",
        "What is Article II, Section 4?",
        "article 1 section 1 >> and section 2?",
    ],
)
def test_a_clause_that_is_not_there_is_not_answered_for_by_another(reader, messages):
    result = last_result(reader, messages)
    assert (result.tool, result.value) == ("rag", None)
    assert "I found no “" in result.text or "没有找到“" in result.text


@pytest.mark.parametrize(
    "message",
    [
        "what does Article 2 of the US Constitution say?",
        "what is nato article 2",
        "clause 2.2 of ISO 9001",
        "what is chapter 11?",
        "what does article 2 jurisdiction mean",
        "what is section 230?",
        "民法典第十二条是什么",
        "what's new in python 2.2?",
        "write a poem about clause 2.2",
    ],
)
def test_a_number_in_another_work_is_not_the_documents(reader, message):
    assert reader.tools(message) == ["llm"]


def test_a_number_that_two_documents_have_is_quoted_from_each_until_one_is_named(visitor):
    visitor.upload("lease.md", LEASE).upload("garage contract.md", "2.1 No petrol.\n\n2.2 No welding.")
    both = last_result(visitor, "what does clause 2.2 say?")
    assert "more than one" in both.text and len(both.sources) == 2
    assert last_result(visitor, "clause 2.2 of the lease >> and in the garage contract?").value == "2.2 No welding."


def test_a_number_that_stands_in_many_places_is_asked_about(visitor):
    visitor.upload(
        "kettle.md",
        "".join(
            f"# {task}\n\n1. Unplug it.\n2. Start the {task.lower()}.\n\n"
            for task in ("Descaling", "Rinsing", "Drying", "Packing")
        ),
    )
    asked = last_result(visitor, "what does step 2 say?")
    assert asked.value is None and "kettle.md · Drying" in asked.text
    assert last_result(visitor, "step 2 of drying").value == "2. Start the drying."


@pytest.mark.parametrize("message", ["what is 2.2 * 4", "square root of 2.25", "2.2 miles in km", "1.1 + 2.2"])
def test_a_sum_does_not_look_for_clauses(reader, message, monkeypatch):
    looked = []
    monkeypatch.setattr(reader.assistant.knowledge, "outlines", lambda *_, **__: looked.append(message) or {})
    assert (reader.tools(message), looked) == (["calculator"], [])


@pytest.mark.parametrize("word", ["say ", "in ", "里面", "说说"])
def test_a_long_run_of_small_words_is_read_one_way(word):
    """Trying every way to cut such a run would never end."""
    message = f"My landlord cites clause 2, what {word * 60}"
    assert citing(message).is_bare()
    assert not citing(f"{message}zebra").is_bare()
