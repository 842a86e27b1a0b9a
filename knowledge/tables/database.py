"""Turns a plan into SQL with bound values, and runs it in a DuckDB that can reach no file and no network."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from decimal import Context, Decimal
from typing import Any

from knowledge.common.errors import Unavailable
from knowledge.common.phrases import refusal
from knowledge.common.queue import Queue
from knowledge.tables.packing import columns_in
from knowledge.tables.plan import (
    ENTRY,
    JOINT,
    MOST_MATCHES,
    MOST_ROWS,
    PREFIX,
    BadQuery,
    Filter,
    Outcome,
    QueryPlan,
    Rows,
    Select,
)
from knowledge.tables.schema import Column, Schema, quoted

MAX_SECONDS = 10
MAX_WAITING = 64
CELLS_IN_MEMORY, CELLS_FETCHED = 20_000_000, 10_000
CONFIG: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "memory_limit": "2GB",
    "temp_directory": "",
    "threads": 2,
    "lock_configuration": True,
}
AGGREGATES = {
    "sum": "sum({v})",
    "mean": "sum({v})",
    "min": "min({v})",
    "max": "max({v})",
    "latest": "arg_max({v}, {order})",
    "distinct": "count(DISTINCT {t})",
}
PERIODS = {
    "year": "strftime({v}, '%Y')",
    "quarter": "year({v}) || '-Q' || quarter({v})",
    "month": "strftime({v}, '%Y-%m')",
    "day": "{v}::VARCHAR",
}


class Database:
    """Each column is there twice: `t0` has the cells as they stand, and `v0` their values."""

    def __init__(self, seconds: float = MAX_SECONDS) -> None:
        self._seconds, self._turns = seconds, Queue("questions", MAX_WAITING)
        self._connection: Any = None
        self._loaded: OrderedDict[str, tuple[str, int]] = OrderedDict()
        self._count = 0

    def run(self, schema: Schema, plan: QueryPlan, blob: Callable[[Schema], bytes]) -> Outcome:
        """`blob` fetches a table that is not in memory."""
        plan.check(schema.columns)
        if plan.operation in ("columns", "width"):
            names = [column.name for column in schema.columns if not column.sources]
            size = Decimal(len(names)) if plan.operation == "width" else ", ".join(names)
            return Outcome([(None, size)], schema.rows, 0, [])
        with self._bounded([schema], blob) as [table]:
            return Query(schema, plan, table).run(self._connection)

    def cells(
        self, schema: Schema, column: int, words: Sequence[str], blob: Callable[[Schema], bytes]
    ) -> list[list[str]]:
        """For each word, the shortest MOST_MATCHES of the cells that hold it, whatever their case and accents."""
        with self._bounded([schema], blob) as [table]:
            sql = (
                f"SELECT DISTINCT t{column} AS cell FROM {table} WHERE contains(lower(strip_accents(t{column})), ?) "
                f"ORDER BY length(cell), cell LIMIT {MOST_MATCHES}"
            )
            return [[cell for (cell,) in self._connection.execute(sql, [word]).fetchall()] for word in words]

    def select(self, query: Select, blob: Callable[[Schema], bytes]) -> Rows:
        import duckdb

        with self._bounded(list(query.tables.values()), blob) as tables:
            views = ", ".join(map(_view, query.tables, query.tables.values(), tables))
            try:
                found = self._connection.execute(f"WITH {views} FROM ({query.sql}) LIMIT {MOST_ROWS}")
                return [column[0] for column in found.description], found.fetchall()
            except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
                raise BadQuery("failed", str(error).partition("\n")[0].replace(PREFIX, "")[:200]) from None

    @contextmanager
    def _bounded(self, schemas: Sequence[Schema], blob: Callable[[Schema], bytes]) -> Iterator[list[str]]:
        """Loads the tables and gives their names, for one query at a time that is stopped at its bounds."""
        import duckdb

        with self._turns.acquire():
            self._connection = self._connection or duckdb.connect(config=CONFIG)
            timer = threading.Timer(self._seconds, self._connection.interrupt)
            try:
                tables = [self._table(schema, blob) for schema in schemas]
                timer.start()
                yield tables
            except (duckdb.InterruptException, duckdb.OutOfMemoryException):
                raise Unavailable(refusal("costly_query", seconds=self._seconds)) from None
            finally:
                timer.cancel()

    def keep_only(self, versions: Collection[str]) -> None:
        if gone := [key for key in self._loaded.copy() if key.partition(":")[0] not in versions]:
            with self._turns.acquire():
                for key in gone:
                    self._drop(key)

    def close(self) -> None:
        with self._turns.acquire():
            self._loaded.clear()
            if self._connection:
                self._connection.close()
            self._connection = None

    def _drop(self, key: str) -> None:
        if loaded := self._loaded.pop(key, None):
            self._connection.execute(f"DROP TABLE {loaded[0]}")

    def _table(self, schema: Schema, blob: Callable[[Schema], bytes]) -> str:
        import pandas

        if schema.key not in self._loaded:
            cells, self._count = schema.rows * len(schema.columns), self._count + 1
            while self._loaded and cells + sum(size for _, size in self._loaded.values()) > CELLS_IN_MEMORY:
                self._drop(next(iter(self._loaded)))
            given, selected = dict[str, object](), []
            for at, (column, (texts, values)) in enumerate(zip(schema.columns, columns_in(blob(schema)), strict=True)):
                given |= {f"t{at}": texts} | ({f"v{at}": values} if values else {})
                selected += [f"t{at}::VARCHAR AS t{at}"]
                selected += [f"TRY_CAST(v{at}::VARCHAR AS {_type(column)}) AS v{at}"] if values else []
            self._connection.register("given", pandas.DataFrame(given, dtype=object))
            try:
                self._connection.execute(f"CREATE TABLE table{self._count} AS SELECT {', '.join(selected)} FROM given")
            finally:
                self._connection.unregister("given")
            self._loaded[schema.key] = f"table{self._count}", cells
        self._loaded.move_to_end(schema.key)
        return self._loaded[schema.key][0]


def _type(column: Column) -> str:
    return "DATE" if column.kind == "date" else "DOUBLE" if column.is_float else "DECIMAL(38, 9)"


def _view(name: str, schema: Schema, table: str) -> str:
    """The table as a SELECT sees it: typed columns under their own names."""
    columns = [
        f"{'t' if column.kind == 'text' else 'v'}{at} AS {quoted(own)}"
        for at, (column, own) in enumerate(zip(schema.columns, schema.names, strict=True))
    ]
    if any(column.role == "balance" for column in schema.columns):
        columns.append(f"{'-' * schema.is_newest_first}rowid AS {ENTRY}")
    return f"{quoted(PREFIX + name)} AS (SELECT {', '.join(columns)} FROM {table})"


class Query:
    """One plan as SQL, with its bound values."""

    def __init__(self, schema: Schema, plan: QueryPlan, table: str) -> None:
        self._schema, self._plan = schema, plan
        self.values: list[object] = []
        flows = [at for at in (plan.column, plan.by) if at is not None and schema.columns[at].is_flow]
        conditions = [*map(self._condition, plan.filters), *(f"v{at} IS NOT NULL" for at in flows)]
        self._source = self._unranked = f"{table} WHERE {' AND '.join(conditions) or 'true'}"
        self._order = "DESC" if plan.rank == "most" else "ASC"
        self._age = "-rowid" if schema.is_newest_first else "rowid"
        self._rows_order = f"ORDER BY {self._age} DESC" if plan.operation == "latest" else ""
        if plan.operation in ("min", "max"):
            self._rows_order = f"ORDER BY v{plan.column} {'DESC' if plan.operation == 'max' else 'ASC'}"
        if plan.operation == "lookup" and plan.rank:
            self._rows_order = f"ORDER BY v{plan.by} {self._order}"
            ranked = f"v{plan.by} IS NOT NULL QUALIFY rank() OVER ({self._rows_order}) <= {plan.limit}"
            self._source = f"(SELECT * FROM {self._source} AND {ranked})"

    @property
    def sql(self) -> str:
        """For each result: its label, its value, how many cells went into it, and how many rows."""
        plan = self._plan
        names = {"t": f"t{plan.column}", "v": self._value(plan.column), "order": self._age}
        counts = f"count({'*' if plan.column is None else names['v']}), count(*)"
        if plan.operation == "lookup" and plan.column is not None:
            order = (
                f"ORDER BY {'max' if plan.rank == 'most' else 'min'}(v{plan.by}) {self._order}"
                if plan.rank
                else "ORDER BY 1"
            )
            return f"SELECT {names['t']}, {names['v']}, {counts} FROM {self._source} GROUP BY 1, 2 {order}"
        aggregate = AGGREGATES.get(plan.operation, "count(*)").format(**names)
        if plan.group is None:
            return f"SELECT NULL, {aggregate}, {counts} FROM {self._source}"
        label = (
            PERIODS[plan.period or "day"].format(v=f"v{plan.group}") if self._is_date(plan.group) else f"t{plan.group}"
        )
        if plan.subgroup is not None:
            label = f"concat({label}, '{JOINT}', t{plan.subgroup})"
        size = f"avg({names['v']})" if plan.operation == "mean" else aggregate
        grouped = f"SELECT {label}, {aggregate}, {counts} FROM {self._source}"
        if not plan.rank:
            return f"{grouped} GROUP BY 1 ORDER BY {'1' if self._is_date(plan.group) else f'{size} DESC, 1'}"
        ranked = f"QUALIFY rank() OVER (ORDER BY {size} {self._order}) <= {plan.limit}"
        return f"{grouped} AND {label} IS NOT NULL GROUP BY 1 {ranked} ORDER BY {size} {self._order}, 1"

    def run(self, connection: Any) -> Outcome:
        plan = self._plan
        counts = "sum(cells) OVER (), sum(lines) OVER ()"
        sql = f"SELECT *, {counts} FROM ({self.sql}) AS results (label, value, cells, lines) LIMIT {MOST_ROWS}"
        found = connection.execute(sql, self.values).fetchall()
        cells, matched = found[0][-2:] if found else (0, 0)
        results = [(label, self._result(value, used)) for label, value, used, *_ in found]
        texts = ", ".join(f"t{at}" for at in range(len(self._schema.columns)))
        by = "NULL" if plan.by is None else f"v{plan.by}"
        most = max(plan.limit, min(MOST_ROWS, CELLS_FETCHED // len(self._schema.columns)))
        sql = f"SELECT {texts}, {by} FROM {self._source} {self._rows_order} LIMIT {most}"
        rows = connection.execute(sql, self.values).fetchall()
        ranked_by = [self._result(row[-1], 1) for row in rows if plan.by is not None]
        skipped = 0 if plan.operation in ("lookup", "latest") else matched - cells
        return Outcome(results, matched, skipped, [row[:-1] for row in rows], ranked_by, self._is_mixed(connection))

    def _is_mixed(self, connection: Any) -> bool:
        plan, columns = self._plan, self._schema.columns
        amounts = (plan.by, plan.column if plan.operation != "lookup" else None)
        currency = next((columns[at].currency for at in amounts if at is not None), None)
        if currency is None or (currency in (plan.group, plan.subgroup) and not plan.rank):
            return False
        sql = f"SELECT count(DISTINCT t{currency}) > 1 FROM {self._unranked}"
        return bool(connection.execute(sql, self.values).fetchall()[0][0])

    def _result(self, value: Any, cells: int) -> Decimal | str | None:
        if not isinstance(value, int | float | Decimal):
            return None if value is None else str(value)
        size = Decimal(f"{value:.15g}" if isinstance(value, float) else value)
        return Context(50).divide(size, cells) if self._plan.operation == "mean" else size

    def _is_date(self, column: int) -> bool:
        return self._schema.columns[column].kind == "date"

    def _value(self, column: int | None) -> str:
        return f"t{column}" if column is None or self._schema.columns[column].kind == "text" else f"v{column}"

    def _condition(self, test: Filter) -> str:
        text, value, kind = f"t{test.column}", self._value(test.column), self._schema.columns[test.column].kind
        bound = f"TRY_CAST(? AS {_type(self._schema.columns[test.column])})"
        self.values += test.values
        match test.test:
            case "is":
                sql = f"lower({text}) IN ({', '.join(['lower(?)'] * len(test.values))})"
            case "contains":
                sql = " AND ".join([f"contains(lower({text}), lower(?))"] * len(test.values))
            case "filled":
                sql = f"{value} <> 0" if kind == "number" else f"{text} IS NOT NULL"
            case "between":
                sql = f"{value} BETWEEN {bound} AND {bound}"
            case comparison:
                sql = f"{value} {comparison} {bound}"
        return f"NOT coalesce({sql}, false)" if test.negated else f"({sql})"
