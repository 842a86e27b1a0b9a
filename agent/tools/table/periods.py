"""The periods that a question names: "in March 2025", "Q2", "since last year", 4月份."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from agent.language import dates
from agent.language.dates.days import FromToday, InMonth
from agent.language.dates.when import recurs
from agent.language.patterns import folded
from agent.records import Span

MONTHS = (
    "jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sep(?:t|tember)? oct(?:ober)? "
    "nov(?:ember)? dec(?:ember)?"
)
NUMBERS = (
    "first 1st 一 上",
    "second 2nd 二 下",
    "third 3rd 三",
    "fourth 4th 四",
    *["五", "六", "七", "八", "九", "十", "十一", "十二"],
)
YEAR = (
    r"(?:(?<![\d$£€.,#-])(?:19[5-9]|20[0-4])\d(?![\d.,]\d|\d|-\d|[块元%])年?"
    r"|(?<!\d)2\d年|(?:last|this) year|[去今前]年)"
)
PART = (
    rf"\b(?P<month>{MONTHS.replace(' ', '|')})\b|(?P<zh_month>\d\d?|十[一二]?|[一二三四五六七八九])月份?"
    r"|\bq(?P<q>[1-4])\b|(?:the )?(?P<nth>first|second|third|fourth|1st|2nd|3rd|4th) (?P<of>quarter|half)"
    r"|第?(?P<zh_q>[一二三四1-4])季度|(?P<zh_half>[上下])半年|\bh(?P<h>[12])\b"
)
PERIOD = re.compile(rf"(?:(?P<before>{YEAR})[ 的]?)?(?:{PART})(?:,? ?(?:of )?(?P<after>{YEAR}))?|(?P<alone>{YEAR})")
RECENT = re.compile(r"(?:the )?(?:last|past) (?=\d|[a-z]+ (?:days|weeks|months|years))|最?近|过去")
NO_DAY = re.compile(r"(?i)\b(?:start|beginning|end) of|月份?[一二两三四五六七八九十底末初]+$")
"""The 一 of 3月一共 begins the next word."""
JOINT = re.compile(r"\s*(?:to|through|thru|until|till|[-–~到至])\s*")
SIDES = {
    "since": r"(?:since|from|starting)(?: the start of)? $|^ ?(?:onwards?|or later|以来|起|至今|开始)",
    "after": r"after $|^[以之]?后",
    "before": r"(?:before|prior to|earlier than) $|^[以之]?前",
    "until": r"(?:until|till|up to|by the end of) $|截[至止]到?$",
}


@dataclass(frozen=True)
class TablePeriod:
    span: Span
    first: date
    last: date
    has_year: bool = True
    """If not, its dates are in a stand-in year."""

    def in_year(self, year: int) -> "TablePeriod":
        def moved(day: date) -> date:
            is_open = day in (date.min, date.max)
            return day if is_open else day + relativedelta(years=year - LEAP_YEAR)

        return replace(self, first=moved(self.first), last=moved(self.last), has_year=True)

    def moved_to(self, year: int) -> "TablePeriod":
        own = (self.first if self.first != date.min else self.last).year
        return self.in_year(year - own + LEAP_YEAR)

    @property
    def is_year(self) -> bool:
        return (self.first, self.last) == (date(self.first.year, 1, 1), date(self.first.year, 12, 31))


LEAP_YEAR = 2000


def periods(text: str, now: datetime) -> list[TablePeriod]:
    plain, days = folded(text), list(_days(text, now))
    found = [*days, *(p for p in _months(plain, now) if not any(_overlap(p.span, day.span) for day in days))]
    joined: list[TablePeriod] = []
    for period in sorted(found, key=lambda period: period.span):
        before = joined[-1] if joined else None
        gap = plain[before.span[1] : period.span[0]] if before else ""
        if before and (JOINT.fullmatch(gap) or (gap == " and " and plain.endswith("between ", 0, before.span[0]))):
            joined[-1] = _through(before, period, plain)
        else:
            joined.append(period)
    return [_open_ended(period, plain) for period in joined]


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _days(text: str, now: datetime) -> Iterator[TablePeriod]:
    """What the grammar of dates reads better: single days, weeks, and "the last 30 days"."""
    for said, (start, end) in dates.scan(text):
        with suppress(dates.DateError):
            if isinstance(said, dates.Duration):
                if lead := next((r for r in RECENT.finditer(folded(text)) if r.end() == start), None):
                    yield TablePeriod((lead.start(), end), (said * -1).after(now.date()) + timedelta(1), now.date())
            elif said.timed or said.part or (said.length and said.length.months == 12):
                continue
            elif isinstance(day := said.day, InMonth) and day.month.number:
                if not NO_DAY.search(text[start:end]):
                    year = said.last.on(now.date(), "near").year if said.last and not recurs(said.last) else None
                    base = now if day.month.year else now.replace(year=year or LEAP_YEAR, month=1, day=1)
                    yield TablePeriod((start, end), *said.dates(base), has_year=bool(day.month.year or year))
            elif said.length or (isinstance(day, FromToday) and not said.offset):
                yield TablePeriod((start, end), *said.dates(now, "near"))


def _months(text: str, now: datetime) -> Iterator[TablePeriod]:
    for found in PERIOD.finditer(text):
        said = found["before"] or found["after"] or found["alone"] or ""
        if (
            found["month"] in ("may", "mar")
            and not said
            and not re.search(r"(?:in|for|of|about|since|and|to) $", text[: found.start()])
        ):
            continue
        digits = re.sub(r"\D", "", said)
        year = (
            int(digits) + 2000 * (len(digits) == 2)
            if digits
            else now.year - {"l": 1, "去": 1, "前": 2}.get(said[:1], 0)
        )
        nth = next((found[name] for name in ("zh_month", "q", "nth", "zh_q", "zh_half", "h") if found[name]), "1")
        number = int(nth) if nth.isdecimal() else 1 + next(at for at, own in enumerate(NUMBERS) if nth in own.split())
        if found["month"]:
            number = 1 + next(at for at, name in enumerate(MONTHS.split()) if name[:3] == found["month"][:3])
        is_half = found["zh_half"] or found["h"] or found["of"] == "half"
        months = 12 if found["alone"] else 1 if found["month"] or found["zh_month"] else 6 if is_half else 3
        if 0 < number * months <= 12:
            first = date(year if said else LEAP_YEAR, (number - 1) * months + 1, 1)
            yield TablePeriod(found.span(), first, first + relativedelta(months=months, days=-1), bool(said))


def _through(first: TablePeriod, last: TablePeriod, text: str) -> TablePeriod:
    if first.has_year != last.has_year:
        year = (first if first.has_year else last).first.year
        first, last = (each if each.has_year else each.in_year(year) for each in (first, last))
    lead = re.search(r"(?:from |between |从)?$", text[: first.span[0]])
    return TablePeriod((lead.start() if lead else first.span[0], last.span[1]), first.first, last.last, last.has_year)


def _open_ended(period: TablePeriod, text: str) -> TablePeriod:
    start, end = period.span
    for side, pattern in SIDES.items():
        leading, trailing = [*pattern.split("|^", 1), "(?!)"][:2]
        before, after = re.search(leading, text[:start]), re.match(trailing, text[end:])
        # "Orders from March" are March's own.
        if after or (before and before[0] != "from "):
            span, day = (before.start() if before else start, end + (after.end() if after else 0)), timedelta(1)
            ends = {"since": (period.first, date.max), "after": (period.last + day, date.max)}
            ends |= {"before": (date.min, period.first - day), "until": (date.min, period.last)}
            return TablePeriod(span, *ends[side], period.has_year)
    return period


def span_of(label: str) -> tuple[str, str]:
    """The first and last day of "2025", "2025-Q2", "2025-03" or "2025-03-09", in ISO 8601."""
    year, part, day = [*label.split("-"), "", ""][:3]
    if day:
        return label, label
    months = 3 if part.startswith("Q") else 1 if part else 12
    first = date(int(year), (int(part.removeprefix("Q") or 1) - 1) * months + 1, 1)
    return first.isoformat(), (first + relativedelta(months=months, days=-1)).isoformat()


def label_of(first: str, last: str) -> str | None:
    """The inverse of `span_of`, where there is one."""
    labels = (first[:4], f"{first[:4]}-Q{(int(first[5:7]) + 2) // 3}", first[:7], first)
    return next((label for label in labels if span_of(label) == (first, last)), None)
