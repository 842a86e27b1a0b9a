"""Arrays derived from the project's own files, kept in the cache folder under a hash of what made them."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


def cached(folder: Path, kind: str, inputs: object, make: Callable[[], Arrays]) -> Arrays:
    """Load the arrays, or make them where the file is missing or damaged. Loading runs no code: there is no pickle."""
    path = folder / f"{kind}-{hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:24]}.npz"
    with suppress(Exception), path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
        if str(stored["name"]) == path.name:  # Another file under this name is damage too.
            return dict(stored)
    arrays = make()
    partial = path.with_suffix(f".{uuid4().hex}.tmp")
    with suppress(OSError):  # With no room to keep them, they are made again at the next start.
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as output:
                np.savez(output, allow_pickle=False, name=path.name, **arrays)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    return arrays
