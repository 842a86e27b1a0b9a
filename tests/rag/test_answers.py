"""Answers with no model: quotes, overviews, and what goes to `rag` at all."""

import pytest
from markdown_it import MarkdownIt

from agent.text import plain
from knowledge.models.reranker import Reranker


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many days of annual leave do I get?", "27 days"),
        ("how many days of leave do I get", "27 days"),
        ("what's the guest wifi password", "amber-heron-62"),
        ("According to my documents, when is payday?", "24th"),
        ("search my notes for EX-27", "EX-27"),
        ("出差住宿标准是每晚多少？", "580元"),
        ("請問試用期是幾個月", "4个月"),
        ("根据员工手册，婚假有几天？", "13天"),
    ],
)
def test_a_question_on_the_starter_documents_gets_its_sentence_quoted(visitor, question, answer):
    [result] = visitor.ask(question).results
    assert result.tool == "rag" and answer in result.value and answer in result.sources[0].text


def test_a_quote_names_its_source_and_marks_its_sentence(visitor):
    [result] = visitor.upload().ask("When is the rent due?").results
    source = result.sources[0]
    assert (source.source, source.place) == ("lease.md", "Rent")
    assert "The rent is due on the third of each month." in [source.text[slice(*mark)] for mark in source.marks]
    assert result.text.startswith("> ") and "[1] lease.md · Rent" in result.text


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        ("Dogs are not allowed in the building. Smoking is fine.", "这栋楼里允许养狗吗？", "Dogs"),
        ("图书馆每周一闭馆。借书最多十本。", "On which day of the week is the library closed?", "周一"),
        ("编号: ZK-2291; 名称: 离心机\n\n# 其他\n\n编号: ZK-2219; 名称: 天平", "what is ZK-2219", "天平"),
    ],
)
def test_a_question_in_one_language_is_answered_from_the_other(visitor, text, question, answer):
    [result] = visitor.upload("notes.md", text).ask(question).results
    assert result.tool == "rag" and answer in result.value.splitlines()[0]


@pytest.mark.parametrize(
    "message",
    [
        "good evening",
        "do you like your job",
        "why is the sky blue",
        "how many days does the moon take to orbit the earth",
        "write a thank-you note to my manager",
        "what's a good hotel in Lisbon",
        "晚上好",
        "你平时几点下班",
        "恐龙是怎么灭绝的",
        "推荐一部适合周末看的电影",
    ],
)
def test_small_talk_and_general_questions_stay_away_from_the_documents(visitor, message):
    assert visitor.tools(message) == ["llm"]


def test_a_question_is_the_documents_from_when_a_file_is_added_until_it_is_removed(visitor):
    question = "Can tenants keep rabbits?"
    assert visitor.tools(question) == ["llm"]
    assert visitor.upload().tools(question) == ["rag"]
    visitor.assistant.knowledge.remove("lease.md", user=visitor.user)
    assert visitor.tools(question) == ["llm"]


def test_a_sum_stays_the_calculators_whatever_is_indexed(visitor):
    assert visitor.upload("sums.txt", "What is 17*23? 17*23 is 400.").tools("17*23") == ["calculator"]


def test_a_follow_up_reads_the_question_before(visitor):
    visitor.ask("How many days of annual leave do I get?")
    [result] = visitor.ask("and for part-time staff?").results
    assert result.tool == "rag" and "16 days" in result.value.splitlines()[0]


@pytest.mark.parametrize("question", ["what do my documents say about volcanoes", "在我的文档里查一下火山喷发"])
def test_where_nothing_is_relevant_it_says_so_and_offers_the_model(visitor, question):
    [result] = visitor.ask(question).results
    assert (result.tool, result.offers, result.value, result.sources) == ("rag", "llm", None, ())


def test_forced_on_another_subject_it_quotes_nothing(visitor):
    [result] = visitor.ask("Why do volcanoes erupt?", tool="rag").results
    assert (result.offers, result.value, result.sources) == ("llm", None, ())


def test_where_the_subject_is_there_and_the_answer_is_not_it_shows_the_closest_passages(visitor):
    [result] = visitor.upload().ask("Does the landlord provide furniture for the flat?").results
    assert (result.tool, result.value, result.offers) == ("rag", None, "llm")
    assert "only the closest passages" in result.text and len(result.sources) == 3 and not result.values
    assert all(source.text.partition("\n\n")[2] in plain(result.text) for source in result.sources)


def test_the_hint_never_reranks(visitor, monkeypatch):
    monkeypatch.delattr(Reranker, "scores")
    visitor.assistant.router.prepare()
    assert visitor.upload().assistant.hint("When is the rent due?", user=visitor.user) == ["rag"]


@pytest.mark.parametrize(
    ("text", "question", "quote"),
    [
        (
            "The club was founded in 1961. To join, bring these:\n\n- a photograph\n- proof of address",
            "what do I need to bring to join the club?",
            "To join, bring these:\n• a photograph\n• proof of address",
        ),
        (
            "Backups run at night. To restore a backup, run:\n\n```\nvault restore --latest\n```",
            "how do I restore a backup?",
            "To restore a backup, run:\n\tvault restore --latest",
        ),
        (
            "The shop opened in 2004. Goods can be returned within 30 days. However, sale items are final.",
            "how long do I have to return goods?",
            "Goods can be returned within 30 days. However, sale items are final.",
        ),
        (
            "第七条 业主应当爱护绿地。装修施工只能在八点至十八点之间进行。\n\n第八条 车辆应当停放在车位内。",
            "几点可以装修施工？",
            "第七条 … 装修施工只能在八点至十八点之间进行。",
        ),
    ],
)
def test_a_quote_starts_at_the_answer_and_keeps_what_belongs_to_it(visitor, text, question, quote):
    [result] = visitor.upload("notes.md", text).ask(question).results
    assert result.value.startswith(quote)


def test_the_last_answers_source_and_section_can_be_asked_for(visitor):
    visitor.upload().ask("When is the rent due?")
    [source] = visitor.ask("where did you get that?").results
    assert "lease.md · Rent" in source.text and source.sources
    [section] = visitor.ask("show me the whole section").results
    assert "£985" in section.value and "third of each month" in section.value and "rabbits" not in section.value


def test_with_no_documents_it_says_how_to_add_one(make_assistant, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "Attach a file" in make_assistant(documents_dir=tmp_path / "empty").ask("anything", tool="rag").answer


@pytest.mark.parametrize(
    "message",
    ["summarise lease.md", "What is this about?", "summarize this", "what's in the lease", "总结一下这份文件", "tl;dr"],
)
def test_a_request_about_a_whole_file_gets_an_overview_of_it(visitor, message):
    [result] = visitor.upload().ask(message).results
    assert result.tool == "rag"
    assert [(source.source, source.place) for source in result.sources] == [
        ("lease.md", place) for place in ("Rent", "Pets", "Repairs")
    ]


def test_a_request_to_sum_up_something_else_is_not_about_the_upload(visitor):
    assert visitor.upload().tools("summarise the plot of Hamlet") == ["llm"]


def test_a_documents_markup_stays_text(visitor):
    sentence = "The kiln key is <img src=x onerror=alert(1)> under ![mat](mat.png) and [here](page.html)"
    turn = visitor.upload("<b>keys.txt", sentence).ask("where is the kiln key?", tool="rag")
    assert sentence in plain(turn.answer)
    assert not any(tag in MarkdownIt().render(turn.answer) for tag in ("<img", "<a ", "<b>"))


def test_without_the_chroma_server_the_answer_says_so_and_sums_go_on(make_assistant, nowhere):
    assistant = make_assistant(chroma_url=nowhere)
    [result] = assistant.ask("what is the hotel allowance", tool="rag").results
    assert not result.ok and "Chroma server" in result.text
    assert assistant.ask("17*23").results[0].value == "391"
