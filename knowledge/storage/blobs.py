"""What is kept of a document beside its passages: the file itself, and where its lines stand on its pages."""

import base64
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any, Protocol

PIECE = 1024 * 1024


class Blobs(Protocol):
    """Each belongs to a version of a document, and has a kind."""

    def put(self, version: str, kind: str, data: bytes) -> None: ...
    def get(self, version: str, kind: str) -> bytes | None: ...
    def versions(self) -> set[str]: ...
    def delete(self, versions: Collection[str]) -> None: ...


class FolderBlobs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, version: str, kind: str, data: bytes) -> None:
        self._folder.mkdir(exist_ok=True)
        with (self._folder / f"{version}.{kind}").open("wb") as file:
            file.write(data)
            os.fsync(file.fileno())

    def get(self, version: str, kind: str) -> bytes | None:
        try:
            return (self._folder / f"{version}.{kind}").read_bytes()
        except FileNotFoundError:
            return None

    def versions(self) -> set[str]:
        return {path.stem for path in self._folder.glob("[0-9]*-*.*")}

    def delete(self, versions: Collection[str]) -> None:
        for path in [path for version in versions for path in self._folder.glob(f"{version}.*")]:
            path.unlink(missing_ok=True)


class ChromaBlobs:
    """In pieces, as rows' metadata, because the Chroma server is all that replicas are sure to share."""

    def __init__(self, collection: Any) -> None:
        self._rows = collection

    def put(self, version: str, kind: str, data: bytes) -> None:
        for start in range(0, len(data), PIECE):
            piece = base64.b64encode(data[start : start + PIECE]).decode()
            self._rows.upsert([f"{version}:{kind}:{start // PIECE}"], [[1.0]], metadatas=[{"data": piece}])

    def get(self, version: str, kind: str) -> bytes | None:
        pieces: list[bytes] = []
        while found := self._rows.get([f"{version}:{kind}:{len(pieces)}"], include=["metadatas"])["metadatas"]:
            pieces.append(base64.b64decode(found[0]["data"]))
        return b"".join(pieces) or None

    def versions(self) -> set[str]:
        return {id.partition(":")[0] for id in self._rows.get(include=[])["ids"]}

    def delete(self, versions: Collection[str]) -> None:
        if ids := [id for id in self._rows.get(include=[])["ids"] if id.partition(":")[0] in versions]:
            self._rows.delete(ids)
