"""Every test gets its own data folder, no language model, and none of the developer's settings."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from datetime import UTC, datetime

import pytest
from hypothesis import settings

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # Or gradio_client, in the tests of the endpoints, would report its use.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Some tests run OCR here, and not in the reader's own process.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

NOW = datetime(2026, 5, 12, 9, 0, tzinfo=UTC)
SLOW = ("ui", "privacy", "faults", "knowledge", "models", "router", "specialists")


def pytest_xdist_setupnodes():
    """Download the models and fit the classifier before the workers all would; then give each one core."""
    program = "from agent import Assistant, Settings; assistant = Assistant(Settings(_env_file=None))\n"
    program += "assistant.router.prepare(); [reranker.load() for reranker in assistant.knowledge.retriever.rerankers]"
    subprocess.run([sys.executable, "-c", program], check=True)
    os.environ["OMP_NUM_THREADS"] = "1"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The slow go first. A worker takes a file whole, and all the page's tests, so that their apps start only once."""
    ranks = {folder: rank for rank, folder in enumerate(SLOW)}
    items.sort(key=lambda item: ranks.get(item.path.parent.name, len(SLOW)))
    for item in items:
        folder = item.path.parent.name
        item.add_marker(pytest.mark.xdist_group(folder if folder == "ui" else f"{folder}/{item.path.stem}"))


@pytest.fixture(scope="session", autouse=True)
def vectors_computed_once():
    """The real encoder's. Most tests begin by indexing the same sample documents."""
    from knowledge.models.encoder import _SentenceEncoder

    compute, known = _SentenceEncoder.vectors, {}

    def vectors(network, batch):
        if (key := (network, *(tuple(row.ids) for row in batch))) not in known:
            known[key] = compute(network, batch)
        return known[key].copy()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_SentenceEncoder, "vectors", vectors)
        yield


@pytest.fixture(scope="session")
def nowhere():
    """A loopback address of our own that refuses connections."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{closed.getsockname()[1]}"


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch, nowhere):
    for name in list(os.environ):
        if name.startswith(("SWITCHBOARD_", "OPENAI_", "LANGFUSE_", "GRADIO_", "SPACE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SWITCHBOARD_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("SWITCHBOARD_MODEL", "none")
    monkeypatch.setenv("SWITCHBOARD_WEATHER_URL", nowhere)
    monkeypatch.setenv("SWITCHBOARD_GEOCODING_URL", nowhere)
    monkeypatch.chdir(tmp_path)  # away from any .env


@pytest.fixture
def make_assistant():
    """Makes assistants with a fixed clock and the given settings, and closes them after the test."""
    from agent import Assistant
    from agent.settings import Settings

    with ExitStack() as made:
        yield lambda settings=None, tools=None, **values: made.enter_context(
            Assistant(settings or Settings(**values), tools=tools, clock=lambda: NOW)
        )


@pytest.fixture
def assistant(make_assistant):
    return make_assistant()


@pytest.fixture(scope="module")
def shared_assistant(tmp_path_factory, nowhere):
    """One assistant for a module's tests, which keep to conversations and users of their own."""
    from agent import Assistant
    from agent.settings import Settings

    values = {"model": "none", "router": "auto", "redis_url": None, "chroma_url": None, "specialists": None}
    folder = tmp_path_factory.mktemp("data")
    given = Settings(_env_file=None, data_dir=folder, weather_url=nowhere, geocoding_url=nowhere, **values)
    with Assistant(given, clock=lambda: NOW) as assistant:
        yield assistant
