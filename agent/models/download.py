"""Fetching a model from the Hugging Face Hub, with progress."""

import errno
import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from agent.models.faults import Fault, brief

FILES = ["*.safetensors", "*.json", "*.txt", "*.model", "*.jinja"]
DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES)


def download(name: str, progress: Callable[[int, int], None]) -> Path:
    """The model's folder in the Hub's cache. A model that is already there needs no network."""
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

    listed = HfApi().model_info(name, files_metadata=True, timeout=10).siblings or []
    sizes = {
        file.rfilename: file.size or 0
        for file in listed
        if "/" not in file.rfilename and any(Path(file.rfilename).match(pattern) for pattern in FILES)
    }
    done, total = 0, sum(sizes.values()) or 1

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float = 1) -> None:
            self.n += n
            progress(min(done + int(self.n), total), total)

    # The weights come last, so that a folder which has them is complete.
    for file in sorted(sizes, key=lambda file: file.endswith(".safetensors")):
        hf_hub_download(name, file, tqdm_class=Bar)
        done += sizes[file]
    return Path(hf_hub_download(name, "config.json", local_files_only=True)).parent
