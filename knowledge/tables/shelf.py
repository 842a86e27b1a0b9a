"""The documents' tables, fetched from the store when a question first needs them."""

from collections.abc import Sequence

from knowledge.catalogue import Catalogue
from knowledge.entries import Entry
from knowledge.errors import Unavailable
from knowledge.phrases import refusal
from knowledge.tables.database import Database
from knowledge.tables.packing import SCHEMAS, schemas_in
from knowledge.tables.plan import Outcome, Plan
from knowledge.tables.schema import Schema


class Shelf:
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

    def query(self, catalogue: Catalogue, visible: Sequence[Entry], table: Schema, plan: Plan) -> Outcome:
        files, _, number = table.key.partition(":")
        if not (record := next((record for record in visible if record.files == files), None)):
            raise Unavailable(refusal("table_gone"))

        def fetch() -> bytes:
            if not (blob := catalogue.store.blob(record, f"table{number}")):
                raise Unavailable(refusal("table_gone"))
            return blob

        return self._database.run(table, plan, fetch)

    def close(self) -> None:
        self._database.close()
