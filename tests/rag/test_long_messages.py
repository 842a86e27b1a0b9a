"""Long, repetitive messages are still read rightly. benchmarks/messages.py has what they cost."""

import pytest

from agent.language.negation import without_refusals
from agent.language.quantities import quantities
from agent.router.guard import MAX_CALLS
from agent.tools.rag.naming import named
from knowledge.models.reranker import Reranker

NAMES = " ".join(f"report{number}.pdf" for number in range(1400))


@pytest.mark.parametrize(
    ("text", "unknown"),
    [
        (NAMES, ""),
        (f"{NAMES}. What is the rent according to lease.pdf?", "lease.pdf"),
        (f"summarise lease.pdf {NAMES}", "lease.pdf"),
    ],
    ids=["none", "last", "first"],
)
def test_the_file_that_is_pointed_at_is_found_among_many_names(text, unknown):
    assert named(text, [], ()).unknown == unknown


def test_a_long_question_is_reranked_by_its_start_and_its_end():
    reranker, passages = Reranker("english"), ["The rent is 900 euros a month.", "Dogs are not allowed."]
    padding = "I hope that you are well. "
    short, long = (reranker.scores(padding * times + "How much is the rent?", passages) for times in (20, 200))
    assert short == long and long[0] > long[1]


def test_a_refusal_is_found_after_many_empty_lines():
    assert without_refusals("Hello" + "\n" * 19_000 + "  don't book it").split() == ["Hello"]


def test_each_of_thousands_of_quantities_is_read():
    assert [each.value for each in quantities(" ".join(f"{n} km," for n in range(1, 2001)))] == list(range(1, 2001))


def test_requests_past_the_limit_are_left_out_and_the_rest_answered(assistant):
    turn = assistant.ask(" ".join(f"What is {number}*11?" for number in range(1, MAX_CALLS + 3)))
    assert [result.value for result in turn.results] == [str(number * 11) for number in range(1, MAX_CALLS + 1)]
    assert turn.decision.left_out == 2


def test_a_request_that_is_repeated_word_for_word_is_one_call(shared_assistant):
    calls = shared_assistant.route("time in Oslo. time in Oslo. time in Oslo. time in Lima.").calls
    assert [call.tool for call in calls] == ["time", "time"]
