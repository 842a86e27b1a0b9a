import pytest

from agent.tools.workflows.rates import counts, fitting_rate

NIGHTS = "What is the hotel allowance for 4 nights?"


def rate(question, passage):
    """With the passage's first sentence as the quote."""
    found = fitting_rate(question, counts(question), passage.split(". ")[0].split("。")[0], [passage])
    return found and found.number


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        (NIGHTS, [("4", "night")]),
        ("how much is the meal allowance for a three-day trip", [("3", "day")]),
        ("I drove 1,200.5 km, how much can I claim?", [("1200.5", "kilometre")]),
        ("total for 3 people for 2 nights", [("3", "person"), ("2", "night")]),
        ("出差住四晚能报销多少？", [("4", "night")]),
        ("3个月的健身补贴一共多少", [("3", "month")]),
        ("What is the hotel allowance?", []),
        ("Can I stay for 4 nights?", []),
        ("How much leave do I get after 5 years?", []),
        ("What is the allowance for 4 nights in 2025?", []),
        ("What is the allowance for 2-3 nights?", []),
        ("What is the allowance for two and a half days?", []),
        ("What do I need for 3 days of sick leave?", []),
        ("工作满5年有多少年假", []),
        ("3月的补贴是多少", []),
        ("培训经费一年有多少？", []),
        ("1466年一共有多少人？", []),
    ],
)
def test_only_a_count_of_what_is_paid_for_is_multiplied(question, wanted):
    assert [(count.number, count.unit) for count in counts(question)] == wanted


@pytest.mark.parametrize(
    ("question", "passage", "number"),
    [
        (NIGHTS, "The hotel allowance is $1,165.50 per night. Meals are $58 per day.", "1165.50"),
        (NIGHTS, "Hotels are paid up to 150 euros a night, and meals 40 euros a day.", "150"),
        (NIGHTS, "The hotel allowance is 150 per night. The parking allowance is 10 per night.", "150"),
        (NIGHTS, "Item: hotel; Rate per night: 120", "120"),
        (NIGHTS, "酒店住宿标准为每晚580元。", "580"),
        ("住宿4晚多少钱", "住宿每晚不超过五百元。", "500"),
        ("住宿4晚多少钱", "住宿标准是580元一晚。", "580"),
        ("total for 3 people for 2 nights", "It costs $90 per person per night.", "90"),
    ],
)
def test_the_one_fitting_rate_is_found(question, passage, number):
    assert rate(question, passage) == number


@pytest.mark.parametrize(
    ("question", "passage"),
    [
        (NIGHTS, "The hotel allowance is generous."),
        (NIGHTS, "The hotel allowance is $900 per week."),
        (NIGHTS, "The hotel allowance is $150 per night, or $220 in London."),
        (NIGHTS, "The hotel allowance is $150 per night for up to 3 nights."),
        (NIGHTS, "The hotel allowance is $150 per night. From June the hotel allowance is $170 per night."),
        (NIGHTS, "The hotel allowance is 1.250 € per night."),
        (NIGHTS, "The hotel allowance is $2k per night."),
        (NIGHTS, "The hotel allowance is $150 per night after the first."),
        (NIGHTS, "Parking is $10 per night."),
        (
            "What is the hotel allowance for 4 nights in London?",
            "The hotel allowance is 150 a night. London: 220 a night.",
        ),
        ("total for 3 people for 2 nights", "It costs $90 per night."),
        ("住宿4晚多少钱", "一线城市住宿每晚不超过五百元，其他城市不超过三百五十元。"),
        ("住宿4晚多少钱", "住宿每晚1.2万元。"),
    ],
)
def test_with_no_single_fitting_rate_nothing_is_guessed(question, passage):
    assert rate(question, passage) is None


@pytest.mark.parametrize(("hotel", "total"), [("per day", "669"), ("per night", None)])
def test_a_sum_over_two_rates_uses_both_or_names_the_one_that_is_lacking(assistant, tmp_path, hotel, total):
    (tmp_path / "trips.txt").write_text(f"The hotel allowance is $165 {hotel}. The meal allowance is $58 per day.")
    assistant.knowledge.add(tmp_path / "trips.txt")
    turn = assistant.ask("what is the hotel plus meal allowance for 3 days?")
    assert next((result.value for result in turn.results if result.tool == "calculator"), None) == total
    assert total or "hotel” the passage has no" in turn.answer
