"""A full disk, a read-only one, and a first start with no network."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.heavy

ROOT = Path(__file__).parents[2]
OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


def test_a_full_or_read_only_disk_is_named_and_answers_go_on():
    if not shutil.which("unshare") or subprocess.run([*OWN_MOUNTS, "mount", "-t", "tmpfs", "tmpfs", "."]).returncode:
        pytest.skip("a small disk cannot be mounted: this needs Linux's user namespaces")
    command = [*OWN_MOUNTS, sys.executable, Path(__file__).with_name("on_a_small_disk.py")]
    said = json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, timeout=200))
    for state in ("full", "read-only"):
        assert "42" in said[state]["answer"]
        assert "not saved" in said[state]["answer"]
    assert all("free some space" in text.lower() for text in said["full"].values())
    assert all("SWITCHBOARD_DATA_DIR" in text for text in said["read-only"].values())
    assert said["freed"]["added"] == "note.md"
    assert said["kept"] == ["What is the gate code?", "8*9"]


def test_a_first_start_with_no_network_calculates_and_says_what_is_missing(tmp_path, nowhere):
    offline = {"HF_HOME": str(tmp_path / "hub"), "HF_ENDPOINT": nowhere, "SWITCHBOARD_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, ROOT / "app.py", "ask", "What is 6*7? And what do my documents say about parking?"]
    done = subprocess.run(command, env=os.environ | offline, capture_output=True, text=True, timeout=200)
    assert "42" in done.stdout
    assert "check the network" in done.stdout
    assert "Traceback" not in done.stderr
