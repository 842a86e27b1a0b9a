"""Arrays in files. Reading one runs no code: there is no pickle."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


def read(path: Path) -> Arrays:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
        return dict(stored)


def write(path: Path, arrays: Arrays) -> None:
    """The file is replaced whole, or not at all."""
    partial = path.with_name(f"{path.name}.{uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as output:
            np.savez(output, allow_pickle=False, **arrays)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@dataclass(frozen=True)
class Cache:
    """Keeps arrays under a hash of what made them. It reads all its folders, and writes to the last."""

    folders: Sequence[Path] = ()

    def __call__(self, kind: str, inputs: object, make: Callable[[], Arrays]) -> Arrays:
        """Load the arrays, or make them where the file is missing or damaged."""
        if not self.folders:
            return make()
        name = self.name(kind, inputs)
        for folder in self.folders:
            with suppress(Exception):
                if str((stored := read(folder / name)).pop("name")) == name:  # Another file's content is damage too.
                    return stored
        arrays = make()
        with suppress(OSError):  # With no room to keep them, they are made again at the next start.
            write(self.folders[-1] / name, arrays | {"name": np.array(name)})
        return arrays

    @staticmethod
    def name(kind: str, inputs: object) -> str:
        return f"{kind}-{hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:24]}.npz"
