"""Every test gets its own data folder, no language model, and none of the developer's settings."""

import os
import socket

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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
