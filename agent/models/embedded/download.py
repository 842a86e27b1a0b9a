"""Fetching a model from the Hugging Face Hub, with progress."""

import errno
import io
import json
import re
from collections.abc import Callable
from pathlib import Path

from agent.models.faults import Fault, brief

WEIGHTS = ".safetensors"
SMALL_FILES = (".json", ".txt", ".model", ".jinja")
NEEDED = re.compile(r"model|config|chat_template|token|vocab|merges|piece")
"""In the names of a model's own files. A repository may also hold the logs of its training."""
DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES)


def download(name: str, progress: Callable[[int, int], None]) -> Path:
    """The model's folder in the Hub's cache. A model that is already there needs no network.

    `progress` is given the bytes done and the bytes in all, of the file that is on its way.
    """
    try:
        return _on_disk(name) or _fetch(name, progress)
    except Exception as error:
        key = "not_saved" if getattr(error, "errno", None) in DISK_ERRORS else "not_downloaded"
        raise Fault(key, model=name, detail=brief(str(error).strip().partition("\n")[0])) from error


def _on_disk(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json")
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    index = folder / "model.safetensors.index.json"
    weights = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else ["model.safetensors"]
    return folder if all((folder / file).exists() for file in weights) else None


def _fetch(name: str, progress: Callable[[int, int], None]) -> Path:
    """File by file, since `snapshot_download` has threads that would hold the process open until it is done."""
    from huggingface_hub import HfApi, hf_hub_download
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        """A progress bar that reports its share and draws nothing."""

        def __init__(self, total: int | None = None, initial: int = 0, **_: object) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO())

        def update(self, n: int = 1) -> None:
            self.n += n
            progress(self.n, max(self.n, self.total or 1))

    listed = [file.rfilename for file in HfApi().model_info(name, timeout=10).siblings or []]
    files = [
        file for file in listed if "/" not in file and NEEDED.search(file) and file.endswith((*SMALL_FILES, WEIGHTS))
    ]
    # The weights come last, so that a folder which has them is complete.
    for file in sorted(files, key=lambda file: file.endswith(WEIGHTS)):
        hf_hub_download(name, file, tqdm_class=Bar)
    return Path(hf_hub_download(name, "config.json", local_files_only=True)).parent
