"""What is quoted as the answer, what is only shown, and what a follow-up leans on."""

import pytest

from knowledge.ingest.splitting import Chunk
from knowledge.quoting.quotes import Excerpt
from knowledge.search.candidates import LocatedPassage

LETTER = "Dear Ms Vale,\n\nWe will replace your boiler on 4 May. The work will cost £2,340, payable on completion."


def test_a_kind_of_leave_is_not_answered_by_the_holiday_rule(visitor):
    [result] = visitor.ask("how much maternity leave do I get?").results
    assert "27 days" not in (result.value or "")
    assert any("22 weeks" in source.text for source in result.sources)


@pytest.mark.parametrize(
    "question",
    [
        "What is the hotel allowance in Paris?",
        "去东京出差的住宿标准是每晚多少？",
        "what's the finance director's name?",
        "how much is a replacement badge?",
        "what's the mileage rate for a motorbike?",
    ],
)
def test_a_passage_that_lacks_what_the_question_turns_on_is_no_answer(visitor, question):
    assert [(result.value, result.values) for result in visitor.ask(question, tool="rag").results] == [(None, ())]


def test_a_quote_carries_its_quantities(visitor):
    result = visitor.ask("What is the hotel allowance for 4 nights?").results[0]
    assert (result.values[0].value, result.values[0].origin) == ("165", "sample-handbook.md")


@pytest.mark.parametrize(("question", "is_said"), [("what's our pension?", True), ("why is the sky blue", False)])
def test_a_question_on_ones_own_affairs_is_told_that_the_documents_had_nothing(visitor, question, is_said):
    turn = visitor.upload().ask(question)
    assert turn.results[0].tool == "llm" and ("nothing on this in your documents" in turn.answer) == is_said


def test_a_short_question_that_stands_by_itself_is_not_mixed_with_the_one_before(visitor):
    visitor.ask("How many days of annual leave do I get?")
    turn = visitor.ask("when is payday")
    assert not turn.decision.calls[0].follows and turn.results[0].value.startswith("Payday is the 24th")


def test_an_attached_file_stays_the_subject(visitor):
    visitor.upload().upload("letter.txt", LETTER).ask("what is this?", attached=["letter.txt"])
    assert "£2,340" in visitor.ask("how much will it cost?").results[0].value


def test_a_sum_on_the_last_answer_gets_no_other_quote(visitor):
    visitor.ask("how much is refunded for gym membership?")
    assert visitor.ask("what's that per year?", tool="rag").results[0].value is None


def test_the_confidence_in_an_attachment_goes_by_how_well_it_fits(visitor):
    asked = ("When is the rent due?", "Why do volcanoes erupt?")
    fitting, unrelated = (visitor.upload().ask(text, attached=["lease.md"]).decision.confidence for text in asked)
    assert fitting > 0.95 > unrelated


@pytest.mark.parametrize(
    ("body", "article"),
    [
        ("3.1 Rent is due monthly. It is paid by transfer.", "3.1"),
        ("3.1 Rent is due monthly.\n3.2 Water is metered. It is paid by transfer.", "3.2"),
        ("3.1 Rent is due monthly.\n3.2 Water is paid by transfer.", ""),
        ("3.1 Rent is due monthly.\n4. DEPOSIT\nIt is paid by transfer.", ""),
        ("第七条 业主应当爱护绿地。第八条 车辆应当登记。车辆应当停放在车位内。", "第八条"),
        ("第七条 业主应当爱护绿地。\n附件\n车辆应当停放在车位内。", ""),
    ],
)
def test_a_quote_gets_the_number_of_its_own_article_or_none(body, article):
    excerpt = Excerpt(LocatedPassage(None, [Chunk(body)], 0))
    assert excerpt.article_at(excerpt.spans[-1][0]) == article
