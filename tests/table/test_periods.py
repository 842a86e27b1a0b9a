from datetime import UTC, date, datetime

import pytest

from agent.language.dates import periods

NOW = datetime(2026, 3, 7, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("sales in March 2025", "2025-03-01", "2025-03-31"),
        ("Q2 of last year", "2025-04-01", "2025-06-30"),
        ("去年下半年", "2025-07-01", "2025-12-31"),
        ("25年第三季度", "2025-07-01", "2025-09-30"),
        ("from January to May 2024", "2024-01-01", "2024-05-31"),
        ("between 3 March and 9 April 2025", "2025-03-03", "2025-04-09"),
        ("2023-2024", "2023-01-01", "2024-12-31"),
        ("the last 30 days", "2026-02-06", "2026-03-07"),
        ("last month", "2026-02-01", "2026-02-28"),
        ("at the end of 2024", "2024-01-01", "2024-12-31"),
        ("since 2025", "2025-01-01", str(date.max)),
        ("2025年6月之前", str(date.min), "2025-05-31"),
        ("3月一共", "2000-03-01", "2000-03-31"),
    ],
)
def test_a_period_has_its_first_and_last_day(text, first, last):
    assert [(str(period.first), str(period.last)) for period in periods(text, NOW)] == [(first, last)]


@pytest.mark.parametrize("text", ["over $2000", "2000块以上", "order SO-2024", "2019.50", "may I see it", "13月"])
def test_a_figure_or_an_ordinary_word_is_no_period(text):
    assert periods(text, NOW) == []
