"""Keyword search: BM25 by Tantivy, in memory, over the keywords that `words` makes of each passage."""

from collections.abc import Collection, Mapping, Sequence

from tantivy import Document, Index, Occur, Query, SchemaBuilder, Searcher

from knowledge.ingest.splitting import Chunk
from knowledge.search.terms import keywords

WRITER_BYTES = 15_000_000
"""The least that Tantivy takes."""
SCHEMA = (
    SchemaBuilder()
    .add_text_field("words", tokenizer_name="whitespace", index_option="freq")
    .add_text_field("version", tokenizer_name="raw", index_option="basic")
    .add_unsigned_field("row", fast=True)
    .build()
)

Address = tuple[str, int]
"""A document's version, and a passage's number in it."""


class Keywords:
    """The index as it stood at one moment. Later changes do not reach it."""

    def __init__(self, searcher: Searcher, versions: Mapping[int, str]) -> None:
        self._searcher, self._versions = searcher, versions

    def best(self, words: Mapping[str, float], versions: Collection[str], count: int) -> dict[Address, float]:
        """The passages of some versions that score highest, for words that each have a weight."""
        terms = (Query.boost_query(_term(word), weight) for word, weight in words.items())
        query = Query.boolean_query([(Occur.Should, term) for term in terms])
        if len(versions) < len(self._versions):
            within = Query.const_score_query(Query.term_set_query(SCHEMA, "version", list(versions)), 0)
            query = Query.boolean_query([(Occur.Must, query), (Occur.Must, within)])
        hits = self._searcher.search(query, count, count=False).hits
        rows = self._searcher.fast_field_values("row", [address for _, address in hits])
        found = (divmod(int(row or 0), 2**32) for row in rows)
        return {
            (self._versions[serial], number): score for (serial, number), (score, _) in zip(found, hits, strict=True)
        }


class KeywordIndex:
    """One thread at a time may change it."""

    def __init__(self) -> None:
        self._index = Index(SCHEMA)
        self._index.config_reader(reload_policy="manual")
        self._versions: dict[int, str] = {}

    def changed(self, added: Mapping[str, Sequence[Chunk]], removed: Collection[str]) -> Keywords:
        if added or removed:
            writer = self._index.writer(WRITER_BYTES, num_threads=1)
            for version in removed:
                writer.delete_documents_by_term("version", version)
            serials = dict(enumerate(added, max(self._versions, default=0) + 1))
            for serial, version in serials.items():
                for number, chunk in enumerate(added[version]):
                    words = " ".join(keywords(chunk.text))
                    row = {"words": words, "version": version, "row": serial * 2**32 + number}
                    writer.add_document(Document.from_dict(row, SCHEMA))
            writer.commit()
            writer.wait_merging_threads()
            self._index.reload()
            self._versions = {serial: kept for serial, kept in self._versions.items() if kept not in removed} | serials
        return Keywords(self._index.searcher(), self._versions)


def _term(word: str) -> Query:
    return Query.term_query(SCHEMA, "words", word, index_option="freq")
