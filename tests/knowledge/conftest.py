"""Libraries on real stores: embedded Chroma, or a `chroma run` server."""

from contextlib import ExitStack
from datetime import UTC, datetime

import httpx
import pytest

from knowledge import Knowledge
from knowledge.models.encoder import Encoder
from tests.support.chroma import Chroma


class Place:
    """A data folder, a documents folder and a clock, with the libraries that a test opens on them."""

    def __init__(self, root, url=None):
        self.root, self.url = root, url
        self.data, self.folder = root / "data", root / "folder"
        self.folder.mkdir()
        self.now = datetime(2026, 5, 12, 9, 0, tzinfo=UTC)
        self.opened = ExitStack()

    def open(self, encoder=None):
        library = Knowledge(
            self.data, encoder or Encoder(), documents_dir=self.folder, chroma_url=self.url, clock=lambda: self.now
        )
        self.opened.callback(library.close)
        return library

    def restart(self, encoder=None):
        self.opened.close()
        return self.open(encoder)

    def file(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path


@pytest.fixture(scope="session")
def chroma(tmp_path_factory):
    with Chroma(tmp_path_factory.mktemp("chroma")) as server:
        yield server


@pytest.fixture
def embedded(tmp_path):
    place = Place(tmp_path)
    with place.opened:
        yield place


@pytest.fixture
def served(tmp_path, chroma):
    place = Place(tmp_path, chroma.url)
    with place.opened:
        yield place
    collections = f"{chroma.url}/api/v2/tenants/default_tenant/databases/default_database/collections"
    with httpx.Client(trust_env=False) as client:
        for collection in client.get(collections).json():
            client.delete(f"{collections}/{collection['name']}").raise_for_status()


@pytest.fixture(params=["embedded", "served"])
def place(request):
    return request.getfixturevalue(request.param)
