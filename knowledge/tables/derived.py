"""What the rows show beyond their cells: a running balance, spending and income, quantity times price, and look-ups.

Each is marked on its column or added as a further one, so that a query treats it like any other.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import combinations_with_replacement, pairwise

from knowledge.search.terms import is_chinese
from knowledge.tables.cells import Cells
from knowledge.tables.schema import Column, Role

SAMPLE_ROWS, MOST_COMPARED = 60, 8
NEARLY_ALL = 0.8
CENT = 0.011
OUT = re.compile(
    r"debits?|dr|withdrawals?|(?:money |paid |cash )?out|expenses?|expenditure|spent|payments?|支出?|借方?"
)
IN = re.compile(r"credits?|cr|deposits?|(?:money |paid |cash )?in|income|received|receipts?|收入?|贷方?")
DECORATION = re.compile(r"[(（\[].*|amount|金额|发生额|[$€£¥]")
AMOUNT = re.compile(r"amount|\bamt|金额|发生额")
MEANS_OF_PAYMENT = re.compile(r"card|method|pay|tender|方式")
TOTAL = re.compile(r"total|amount|\bamt|revenue|sales$|value|额|总价|合计|小计")
QUANTITY = re.compile(r"qty|quantity|units$|units sold|stock$|on.?hand|数量|库存量?$|销量|件数")
PRICE = re.compile(r"price|unit.?cost|单价|售价|价格|进价")
CURRENCY = re.compile(r"currency|\bccy\b|^curr?$|币种|货币|币别")
CURRENCIES = re.compile(
    r"\b(?:usd|eur|gbp|jpy|cny|rmb|chf|[ca][au]d|hkd|sgd|inr)\b|[$€£¥₹]|人民币|[美欧日港][元币]|英镑"
)
NAMES: dict[Role, tuple[str, str]] = {"spending": ("Spending", "支出"), "income": ("Income", "收入")}


def with_derived(columns: Sequence[Cells], others: Sequence[Sequence[Cells]]) -> tuple[list[Cells], bool]:
    """All the columns, and whether the latest row stands first. `others` are the file's other tables."""
    own = list(columns)
    is_newest_first = _mark_balance(own)
    _add_flows(own)
    for other in others:
        own += _looked_up(own, other)
    return _with_currency([*own, *_worth(own)]), is_newest_first


def _with_currency(columns: list[Cells]) -> list[Cells]:
    """Ties the amounts to a column of currencies, if those differ. An amount whose header names one is in that."""
    for at, (column, _, _) in enumerate(columns):
        is_codes = column.values and all(CURRENCIES.fullmatch(cell.casefold()) for cell in column.values)
        if column.kind == "text" and column.distinct > 1 and (is_codes or CURRENCY.search(column.name.casefold())):
            for n, name in _numbers(columns).items():
                is_count = QUANTITY.search(name) and columns[n].column.role != "worth"
                if not (is_count or columns[n].column.unit or CURRENCIES.search(name)):
                    columns[n] = columns[n].marked(currency=at)
    return columns


def _numbers(columns: Sequence[Cells]) -> dict[int, str]:
    """The columns of numbers, with their names in lower case."""
    return {at: own.column.name.casefold() for at, own in enumerate(columns) if own.column.kind == "number"}


def _mark_balance(columns: list[Cells]) -> bool:
    """A running balance moves from row to row by one other column, or by the sum or difference of two."""
    compared = list(_numbers(columns))[-MOST_COMPARED:]
    samples = {at: [float(value or 0) for value in columns[at].values[:SAMPLE_ROWS]] for at in compared}
    days = next((list(filter(None, own.values)) for own in columns if own.column.kind == "date"), [])
    orders = [days[0] > days[-1]] if days and days[0] != days[-1] else [False, True]
    for is_newest_first in orders:
        rows = {at: sample[::-1] if is_newest_first else sample for at, sample in samples.items()}
        for at in reversed(compared):
            steps = [abs(after - before) for before, after in pairwise(rows[at])]
            for one, other in combinations_with_replacement([each for each in compared if each != at], 2):
                second = rows[other] if other != one else [0.0] * len(rows[one])
                if _moves_by(steps, rows[one][1:], second[1:]):
                    columns[at] = columns[at].marked(role="balance")
                    return is_newest_first
    return False


def _moves_by(steps: Sequence[float], one: Sequence[float], other: Sequence[float]) -> bool:
    for sign in (1, -1):
        fitting = [step for step, a, b in zip(steps, one, other, strict=True) if abs(step - abs(a + sign * b)) < CENT]
        if len(fitting) >= NEARLY_ALL * len(steps) and len({round(step, 2) for step in fitting} - {0}) > 1:
            return True
    return False


def _add_flows(columns: list[Cells]) -> None:
    """Spending and income as positive amounts, from a column for each, from marks such as Debit, or from signs."""
    numbers = {at: name for at, name in _numbers(columns).items() if not columns[at].column.role}
    out, into = (
        next((at for at, name in numbers.items() if side.fullmatch(DECORATION.sub("", name).strip(" _"))), None)
        for side in (OUT, IN)
    )
    if out is not None and into is not None:
        sizes = [[abs(Decimal(value or 0)) or None for value in columns[at].values] for at in (out, into)]
        if sum(map(all, zip(*sizes, strict=True))) <= (1 - NEARLY_ALL) * len(sizes[0]):
            for at, role, own in zip((out, into), NAMES, sizes, strict=True):
                columns[at] = _made(columns[at].column, role, own)._replace(texts=columns[at].texts)
        return
    amounts = [at for at, name in numbers.items() if AMOUNT.search(name)]
    if len(amounts) != 1:
        return
    amount = columns[amounts[0]]
    marks = next(filter(None, map(_marks, columns)), None)
    if not marks and Decimal(amount.column.least) >= 0:
        return
    values = [Decimal(value or 0) for value in amount.values]
    is_card = any(size < 0 and "cr" in (text or "").casefold() for size, text in zip(values, amount.texts, strict=True))
    signs = marks or [int(value.compare(0)) * (-1 if is_card else 1) for value in values]
    for role, wanted in zip(NAMES, (-1, 1), strict=True):
        own = [abs(value) if sign == wanted else None for value, sign in zip(values, signs, strict=True)]
        name = NAMES[role][is_chinese(amount.column.name)]
        columns.append(_made(replace(amount.column, name=name, sources=(amounts[0],)), role, own))


def _marks(cells: Cells) -> list[int] | None:
    """For a column that says Debit or Credit: -1 for each row of money out, and 1 for each of money in."""
    if cells.column.kind != "text" or MEANS_OF_PAYMENT.search(cells.column.name.casefold()):
        return None
    listed = cells.column.values[:MOST_COMPARED]
    signs = {cell: bool(IN.fullmatch(cell.casefold())) - bool(OUT.fullmatch(cell.casefold())) for cell in listed}
    if not {-1, 1} <= set(signs.values()):
        return None
    marks = [signs.get(cell or "", 0) for cell in cells.texts]
    return marks if sum(map(abs, marks)) >= NEARLY_ALL * len(marks) else None


def _looked_up(columns: Sequence[Cells], other: Sequence[Cells]) -> Iterator[Cells]:
    """The columns of another sheet whose first column is a key, and holds every cell of the one of its name here."""
    key, names = other[0], [own.column.name for own in columns]
    if key.column.name not in names or key.column.kind == "date" or key.column.distinct < len(key.texts):
        return
    at, rows = names.index(key.column.name), {cell: row for row, cell in enumerate(key.texts)}
    codes = columns[at].texts
    if columns[at].column.distinct == len(codes) or not rows.keys() >= set(codes):
        return
    for column, texts, values in other[1:]:
        if column.name not in names:
            found = [[cells[rows[code]] for code in codes] if cells else [] for cells in (texts, values)]
            filled = list(filter(None, found[0]))
            yield Cells(replace(column, role="joined", sources=(at,), filled=len(filled)), *found)


def _worth(columns: Sequence[Cells]) -> Iterator[Cells]:
    """Quantity times price, unless the table has its own totals."""
    numbers = _numbers(columns)
    quantities, prices = ([at for at, name in numbers.items() if kind.search(name)] for kind in (QUANTITY, PRICE))
    if any(map(TOTAL.search, numbers.values())):
        return
    for quantity in quantities[:2]:
        for price in (at for at in prices[:2] if at != quantity):
            pairs = zip(columns[quantity].values, columns[price].values, strict=True)
            products = [Decimal(one) * Decimal(other) if one and other else None for one, other in pairs]
            name = f"{columns[quantity].column.name} × {columns[price].column.name}"
            yield _made(replace(columns[price].column, name=name, sources=(quantity, price)), "worth", products)


def _made(like: Column, role: Role, numbers: Sequence[Decimal | None]) -> Cells:
    values = [None if number is None else f"{number:f}" for number in numbers]
    filled = [number for number in numbers if number is not None]
    least, greatest = (f"{end(filled, default=Decimal()):f}" for end in (min, max))
    column = replace(like, role=role, distinct=len(set(filled)), filled=len(filled), least=least, greatest=greatest)
    return Cells(
        replace(column, values=(), is_whole=False, short_name="" if like.sources else like.short_name), values, values
    )
