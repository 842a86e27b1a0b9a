"""Checks a SELECT that a model wrote. What runs is written anew from the checked tree, and can name no other table."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import sqlglot
from sqlglot import exp

from knowledge.tables.plan import PREFIX, BadQuery, Select
from knowledge.tables.schema import Schema

LONGEST = 3000
SYNTAX = """
Select Union Intersect Except Subquery With CTE Table TableAlias Identifier Column Columns Star Alias Literal Null
Boolean From Join Where Group Having Qualify Order Ordered Limit Offset Distinct Window WindowSpec Filter WithinGroup
Pivot UnpivotColumns Paren Tuple Neg Not And Or Add Sub Mul Div Mod DPipe EQ NEQ GT GTE LT LTE Is In Between Like ILike
Exists Case If Cast TryCast DataType DataTypeParam Interval Var"""
FUNCTIONS = """
Count CountIf Sum Avg Min Max Median Mode PercentileCont Stddev StddevSamp StddevPop Variance Corr ArgMax ArgMin
AnyValue First Last GroupConcat RowNumber Rank DenseRank Lag Lead FirstValue LastValue Abs Round Floor Ceil Pow Sqrt
Greatest Least Coalesce Nullif Lower Upper Trim Contains StartsWith EndsWith Year Quarter Month Week Day DayOfWeek
DayOfWeekIso Dayname Monthname LastDay Extract DateDiff DateTrunc TimestampTrunc TimeToStr"""
ALLOWED = frozenset([*SYNTAX.split(), *FUNCTIONS.split()])
"""By their names in sqlglot. None of them reads a file, a setting or the clock, or makes rows out of nothing."""
DATE_PARTS = frozenset({"year", "quarter", "month", "week", "day", "dow", "isodow", "years", "months", "weeks", "days"})


class Constant(NamedTuple):
    """A literal in a model's query, which has to be traced to the conversation."""

    text: str
    is_string: bool
    is_compared: bool
    """It is tested against, and so does not enter the result."""


class CheckedQuery(NamedTuple):
    select: Select
    shown: str
    """The same query under the names that the model used."""
    constants: list[Constant]
    """Its literals, but for those that only shape it: limits, positions, digits to round to and formats."""
    columns: set[str]
    """The names that it uses, in lower case."""


def checked(sql: str, tables: Mapping[str, Schema]) -> CheckedQuery:
    """`tables` are all that it may name, in lower case. Raises BadQuery."""
    tree = _parsed(sql)
    for node in tree.walk():
        is_unknown_word = isinstance(node, exp.Var) and node.name.lower() not in DATE_PARTS
        if type(node).__name__ not in ALLOWED or is_unknown_word or node.args.get("recursive"):
            raise BadQuery("not_allowed", node.sql("duckdb")[:60])
    own, used = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}, dict[str, Schema]()
    for table in tree.find_all(exp.Table):
        name = table.name.lower()
        if table.db or not isinstance(table.this, exp.Identifier) or not (name in own or name in tables):
            raise BadQuery("no_such_table", table.sql("duckdb")[:60])
        used |= {name: tables[name]} if name in tables else {}
    if not used or not all(map(_rests_on_data, tree.selects[:1])):
        raise BadQuery("no_data")
    balances = {c.name.lower() for table in used.values() for c in table.columns if c.role == "balance"}
    if summed := [each for each in tree.find_all(exp.Sum) if each.this.name.lower() in balances]:
        raise BadQuery("summed_balance", summed[0].this.name)
    shown, constants = tree.sql("duckdb", pretty=True, comments=False), list(_constants(tree))
    columns = {column.name.lower() for column in tree.find_all(exp.Column)}
    for schema in used.values():
        for column in (own for own in schema.columns if own.name.lower() in columns):
            currency = "" if column.currency is None else schema.columns[column.currency].name
            if column.doubt in ("formulas", "total"):
                raise BadQuery("in_doubt", column.name)
            if currency and currency.lower() not in columns:
                raise BadQuery("currencies", currency)
    _confine(tree)
    return CheckedQuery(Select(tree.sql("duckdb", comments=False), used), shown, constants, columns)


def _parsed(sql: str) -> exp.Query:
    try:
        statements = list(filter(None, sqlglot.parse(sql, "duckdb"))) if len(sql) <= LONGEST else []
    except (sqlglot.errors.SqlglotError, RecursionError):
        raise BadQuery("not_one_select") from None
    if len(statements) != 1 or not isinstance(tree := statements[0], exp.Query):
        raise BadQuery("not_one_select")
    return tree


def _rests_on_data(answer: exp.Expr) -> bool:
    return bool(answer.find(exp.Column, exp.Star, exp.Count))


def _constants(tree: exp.Query) -> Iterator[Constant]:
    for literal in tree.find_all(exp.Literal):
        is_shape = isinstance(literal.parent, exp.Limit | exp.Offset | exp.Group | exp.Ordered | exp.DataTypeParam)
        is_format = literal.arg_key == "format" and not any(map(str.isdigit, literal.name))
        is_quantile = isinstance(literal.parent, exp.PercentileCont) and literal.name in ("0.25", "0.5", "0.75")
        if not (is_shape or is_format or is_quantile or literal.arg_key == "decimals"):
            holder = (
                literal.parent.parent if isinstance(literal.parent, exp.Cast | exp.Neg | exp.Lower) else literal.parent
            )
            is_compared = isinstance(holder, exp.Predicate | exp.Contains | exp.StartsWith | exp.EndsWith)
            yield Constant(literal.name, literal.is_string, is_compared)


def _confine(tree: exp.Query) -> None:
    """Every table's name gets a prefix that only this query's own views have, so that none can reach past them."""
    for table in tree.find_all(exp.Table):
        if not (table.alias or isinstance(table.parent, exp.Pivot)):
            table.set("alias", exp.TableAlias(this=table.this.copy()))
        table.set("this", exp.to_identifier(PREFIX + table.name.lower(), quoted=True))
    for cte in tree.find_all(exp.CTE):
        cte.args["alias"].set("this", exp.to_identifier(PREFIX + cte.alias.lower(), quoted=True))
