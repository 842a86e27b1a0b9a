"""The documents' tables, fetched from the store when a question first needs them."""

from collections.abc import Callable, Iterable, Sequence

from knowledge.common.errors import Unavailable
from knowledge.common.phrases import refusal
from knowledge.storage.catalogue import Catalogue
from knowledge.storage.entries import Entry
from knowledge.tables.database import Database
from knowledge.tables.packing import SCHEMAS, schemas_in
from knowledge.tables.plan import Outcome, QueryPlan, Rows, Select
from knowledge.tables.schema import Schema


class TableCache:
    def __init__(self) -> None:
        self._schemas: dict[str, list[Schema]] = {}
        self._database = Database()

    def schemas(self, catalogue: Catalogue, records: Sequence[Entry]) -> list[Schema]:
        """Also forgets the tables of documents that have gone, whichever replica removed them."""
        current = {record.files for record in catalogue.snapshot.records.values() if record.tables and record.version}
        known = {files: own for files, own in self._schemas.items() if files in current}
        self._database.keep_only(current)
        for record in records:
            if record.tables and record.files not in known and (blob := catalogue.store.blob(record, SCHEMAS)):
                known[record.files] = schemas_in(blob, record.files)
        self._schemas = known
        return [schema for record in records for schema in known.get(record.files, ())]

    def query(self, catalogue: Catalogue, visible: Sequence[Entry], table: Schema, plan: QueryPlan) -> Outcome:
        return self._database.run(table, plan, _fetcher(catalogue, visible, [table]))

    def cells(
        self, catalogue: Catalogue, visible: Sequence[Entry], table: Schema, column: int, words: Sequence[str]
    ) -> list[list[str]]:
        return self._database.cells(table, column, words, _fetcher(catalogue, visible, [table]))

    def select(self, catalogue: Catalogue, visible: Sequence[Entry], query: Select) -> Rows:
        return self._database.select(query, _fetcher(catalogue, visible, query.tables.values()))

    def close(self) -> None:
        self._database.close()


def _fetcher(catalogue: Catalogue, visible: Sequence[Entry], tables: Iterable[Schema]) -> Callable[[Schema], bytes]:
    """Refuses at once a table that this user cannot see, also if it is in memory."""
    records = {record.files: record for record in visible}
    if any(table.key.partition(":")[0] not in records for table in tables):
        raise Unavailable(refusal("table_gone"))

    def fetch(table: Schema) -> bytes:
        files, _, number = table.key.partition(":")
        if not (blob := catalogue.store.blob(records[files], f"table{number}")):
            raise Unavailable(refusal("table_gone"))
        return blob

    return fetch
