"""Which figures of a model's text count as standing in a source."""

from datetime import UTC, datetime

import pytest

from agent.contract import Request
from agent.proofs import TrustedText, proofs_of
from agent.proposals import Refused

ASKED = Request("is there a room tomorrow for 3 of us?", datetime(2027, 3, 7, 9, tzinfo=UTC))


@pytest.mark.parametrize(
    ("written", "source"),
    [
        ("You get 20 days.", "Staff get twenty days."),
        ("It costs $1350.", "The budget is $1,350 a year."),
        ("It is 42p a mile.", "We pay 42 pence per mile."),
        ("The rate is 6%.", "Members pay 6 per cent."),
        ("须在30天内申请，费用400元。", "应当在三十日内申请，每只四百元。"),
        ("From 12 April 2027.", '{"check_in": "2027-04-12"}'),
        ("It opens at 3:30 pm.", "Opens 15:30."),
        ("Use form EX-27.", "Submit form EX-27."),
        ("Flight DEMO101 leaves at 08:05 and costs ¥980.", '{"flight": "DEMO101", "leaves": "08:05", "price": 980}'),
        ("A room for 3 on 8 March.", ""),
    ],
)
def test_a_figure_is_proved_however_it_is_written(written, source):
    assert proofs_of(written, [TrustedText(source, "passage", 1)], ASKED)


@pytest.mark.parametrize(
    ("written", "source"),
    [
        ("You get 27 weeks.", "Staff get 27 days."),
        ("You get twenty-eight days.", "Staff get 27 days."),
        ("It costs $35.", "The budget is $1,350."),
        ("It costs $31.", "Take them by 31 March."),
        ("By 30 March.", "Take the 30 days by 31 March."),
        ("On 12 April 2028.", "It starts on 12 April 2027."),
        ("It opens at 3:30 am.", "Opens 15:30."),
        ("罚款五百元。", "罚款四百元。"),
        ("Booked DEMO-0002.", "Booked DEMO-0001."),
    ],
)
def test_any_other_figure_is_refused_without_being_told(written, source):
    with pytest.raises(Refused, match=r"^\D+$"):
        proofs_of(written, [TrustedText(source, "passage", 1)], ASKED)


def test_a_list_and_a_count_of_its_items_need_no_proof():
    assert proofs_of("There are two:\n1. Panda Lodge\n2. River Inn", [], ASKED) == []
