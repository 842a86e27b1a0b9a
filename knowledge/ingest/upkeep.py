"""What brings the documents up to date at a start. Each step gives the reasons for any file that it refused."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from knowledge.common.errors import Unavailable
from knowledge.common.users import LOCAL
from knowledge.ingest.files import SourceFile, files_in
from knowledge.ingest.indexing import Indexer
from knowledge.storage.catalogue import Catalogue
from knowledge.storage.entries import FOLDER, key_of

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Upkeep:
    catalogue: Catalogue
    indexer: Indexer
    report: Callable[[str, float], None]
    """Is told the file at hand, and the share of the step that is done."""

    def follow_folder(
        self, folder: Path, clock: Callable[[], datetime], note_refused: Callable[[str, str], None]
    ) -> list[str]:
        """Index the folder's new and changed files, and forget its deleted ones."""
        catalogue, paths, refused = self.catalogue, files_in(folder), []
        present = {SourceFile.id_of(path, folder) for path in paths}
        for record in catalogue.records.values():
            if record.id.startswith(FOLDER) and record.id not in present:
                catalogue.remove(record)
        for done, path in enumerate(paths):
            report = self._progress(path.name, done, len(paths))
            try:
                report(0)
                file = SourceFile.at(path, folder)
                known = catalogue.records.get(key_of(LOCAL, file.id))
                if not known or known.digest != file.digest or known.is_outdated:
                    self.indexer.add(catalogue, file, None, clock().timestamp(), report)
            except ValueError as error:
                log.warning("Not indexed: %s", error)
                refused.append(str(error))
                note_refused(path.name, str(error))
        return refused

    def read_again(self) -> list[str]:
        """Read again what an earlier reader read, where the file is at hand."""
        catalogue, refused = self.catalogue, []
        outdated = [record for record in catalogue.records.values() if record.is_outdated]
        for done, record in enumerate(outdated):
            report = self._progress(record.name, done, len(outdated))
            try:
                if file := self.indexer.at_hand(catalogue, record):
                    self.indexer.add(catalogue, file, None, record.added, report)
                else:
                    self.indexer.recover_tables(catalogue, record)
            except ValueError as error:
                refused.append(str(error))
        return refused

    def erase_removed(self) -> None:
        """Rewrite embedded Chroma if it holds deleted text. Nothing else may be using the catalogue yet."""
        from knowledge.storage.chroma import Folder
        from knowledge.storage.store import DocumentStore

        store = self.catalogue.store
        if not (isinstance(store.home, Folder) and store.home.holds_deleted):
            return
        try:
            store.compact(self._progress(store.home.path.name, 0, 1))
        except Unavailable as error:  # The documents are as they were, and the next start tries again.
            log.warning("Removed documents are not erased yet: %s", error)
        else:
            store.close()
            self.catalogue.store = DocumentStore(store.home, store.encoder)

    def _progress(self, name: str, done: int, count: int) -> Callable[..., None]:
        return lambda fraction, *_: self.report(name, (done + fraction) / count)
