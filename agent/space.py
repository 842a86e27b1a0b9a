"""Uploading the app to a Hugging Face Space. Nothing goes unless it is the app's own or the user names it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi
from huggingface_hub.errors import RepositoryNotFoundError

from knowledge.ingest.files import files_in

ROOT = Path(__file__).resolve().parents[1]
APP = ("app.py", "requirements.txt", "README.md", "LICENSE", "assets", "agent", "knowledge")
REPLACED = ("agent/", "knowledge/")
"""What the Space has in these folders and the upload has not is deleted."""
DOCUMENTS = "knowledge/documents/"
PLACEHOLDER = f"{DOCUMENTS}.gitkeep"
"""The app needs the folder, also with no documents."""


class SpaceUpload:
    """Making one sends no file. It prints as the list of what `send` would do."""

    def __init__(self, space: str, documents: Sequence[Path], others: Sequence[Path]) -> None:
        if not (ROOT / "app.py").exists():
            raise ValueError("A Space is uploaded from a clone of the repository, with `python app.py space`.")
        app = _by_place([ROOT / name for name in APP])
        self._app = {place: file for place, file in app.items() if not place.startswith(DOCUMENTS)}
        self._named = _by_place(others) | _documents(documents)
        self._space, self._hub = space, HfApi()
        with self._explained():
            found = self._hub.space_info(space)
        self._is_private = found.private
        kept = {*self._app, *self._named, PLACEHOLDER}
        there = [file.rfilename for file in found.siblings or ()]
        self._deleted = [place for place in there if place.startswith(REPLACED) and place not in kept]
        self._left = [place for place in there if not place.startswith((*REPLACED, ".git")) and place not in kept]

    def __str__(self) -> str:
        groups = {
            "The app": list(self._app),
            "Already in the Space, and left there": self._left,
            "To be deleted from the Space, whose history keeps them": self._deleted,
            "The files that you named": [f"{place}  (from {file})" for place, file in self._named.items()],
        }
        lists = ["\n  ".join([f"{title} ({len(lines)}):", *lines]) for title, lines in groups.items() if lines]
        readers = "private" if self._is_private else "public: anybody can download these files"
        return "\n".join([*lists, f"{self._space} is {readers}."])

    def send(self) -> str:
        """In one commit, whose address it gives."""
        files: dict[str, Path | bytes] = {**self._app, **self._named, PLACEHOLDER: b""}
        changes = [CommitOperationAdd(place, file) for place, file in files.items()]
        deletions = map(CommitOperationDelete, self._deleted)
        with self._explained():
            commit = self._hub.create_commit(
                self._space, [*changes, *deletions], commit_message="Upload Switchboard", repo_type="space"
            )
        return commit.commit_url

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except RepositoryNotFoundError:
            raise ValueError(f"{self._space} was not found. Create the Space, and run `hf auth login`.") from None
        except Exception as error:  # The hub and its HTTP client each have their own.
            raise OSError(f"The upload to {self._space} failed: {error}") from error


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise ValueError(f"{path} does not exist.")
    return files_in(path) if path.is_dir() else [path]


def _by_place(paths: Sequence[Path]) -> dict[str, Path]:
    """Each file keeps its place in the clone."""
    paths = [path.resolve() for path in paths]
    if outside := [path for path in paths if ROOT not in path.parents]:
        raise ValueError(f"{outside[0]} is not a file or folder inside {ROOT}.")
    return {file.relative_to(ROOT).as_posix(): file for path in paths for file in _files(path)}


def _documents(paths: Sequence[Path]) -> dict[str, Path]:
    """A file goes by its name, and a folder's files by their places in it."""
    placed: dict[str, Path] = {}
    for path in paths:
        for file in _files(path):
            place = DOCUMENTS + file.relative_to(path if path.is_dir() else path.parent).as_posix()
            if not placed.setdefault(place, file).samefile(file):
                raise ValueError(f"{placed[place]} and {file} would both be {place}. Rename one.")
    return placed
