"""`switchboard space`, against a stand-in for the Hub."""

import base64
import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.app import ROOT

LEFT_BY_RECIPES = ("dump.rdb", "chroma-data/chroma.sqlite3", "routes.json", "my-documents/pay.md", ".env")


class Hub(BaseHTTPRequestHandler):
    """It has one public Space, and takes binary files through Git LFS."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        if self.path.partition("?")[0] != "/api/spaces/ada/desk":
            return self.reply({}, 404, {"X-Error-Code": "RepoNotFound"})
        siblings = [{"rfilename": name} for name in self.server.files]
        return self.reply({"id": "ada/desk", "private": False, "siblings": siblings})

    def do_PUT(self):
        body = self.body()
        self.server.large[hashlib.sha256(body).hexdigest()] = body
        self.reply({})

    def do_POST(self):
        body, url = self.body(), self.server.url
        if "/preupload/" in self.path:
            paths = [file["path"] for file in json.loads(body)["files"]]
            modes = {path: "lfs" if path.endswith((".png", ".npz")) else "regular" for path in paths}
            self.reply({"files": [{"path": p, "uploadMode": m, "shouldIgnore": False} for p, m in modes.items()]})
        elif self.path.endswith("/objects/batch"):
            actions = {"actions": {"upload": {"href": f"{url}/large"}}}
            self.reply({"objects": [each | actions for each in json.loads(body)["objects"]]})
        elif "/commit/" in self.path:
            for change in map(json.loads, body.splitlines()):
                self.commit(change["key"], change["value"])
            self.reply({"commitUrl": f"{url}/spaces/ada/desk/commit/1", "commitOid": "1"})
        else:
            self.reply({})

    def commit(self, kind, value):
        if kind == "file":
            self.server.files[value["path"]] = base64.b64decode(value["content"])
        elif kind == "lfsFile":
            self.server.files[value["path"]] = self.server.large[value["oid"]]
        elif kind == "deletedFile":
            del self.server.files[value["path"]]

    def body(self):
        return self.rfile.read(int(self.headers["Content-Length"]))

    def reply(self, value, status=200, headers=None):
        self.send_response(status)
        for name, header in {"Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, header)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.large = {".gitattributes": b"", "knowledge/documents/old.md": b"old"}, {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    clone = tmp_path_factory.mktemp("clone")
    shutil.copytree(ROOT, clone, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*", "tests", "benchmarks"))
    for name in (*LEFT_BY_RECIPES, "knowledge/documents/private.md"):
        (clone / name).parent.mkdir(exist_ok=True)
        (clone / name).write_text("# private")
    (clone / "menu.md").write_text("Soup")
    return clone


def space(clone, hub, *arguments, typed=""):
    own = {"HF_ENDPOINT": hub.url, "HF_HOME": str(clone / ".hub"), "HF_TOKEN": "hf_test", "HF_HUB_DISABLE_XET": "1"}
    command = [sys.executable, "app.py", "space", *arguments]
    return subprocess.run(command, cwd=clone, env=os.environ | own, input=typed, capture_output=True, text=True)


@pytest.mark.heavy
def test_the_app_and_the_named_documents_are_listed_and_then_uploaded(clone, hub, tmp_path):
    done = space(clone, hub, "ada/desk", "menu.md", typed="y\n")
    assert done.returncode == 0, done.stderr
    listed = done.stdout.partition("Upload?")[0]
    assert "is public" in listed and "knowledge/documents/old.md" in listed
    assert [name for name in hub.files if name not in listed] == [".gitattributes", "knowledge/documents/.gitkeep"]
    assert not any(content == b"# private" for content in hub.files.values())
    assert {Path(name).name for name in hub.files if name.startswith("knowledge/documents/")} == {".gitkeep", "menu.md"}
    for name, content in hub.files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    assert "391" in subprocess.check_output([sys.executable, "app.py", "ask", "17*23"], cwd=tmp_path, text=True)


@pytest.mark.heavy
def test_without_a_yes_nothing_is_uploaded(clone, hub):
    before = dict(hub.files)
    done = space(clone, hub, "ada/desk", "my-documents", "--with", "routes.json")
    assert (done.returncode, hub.files, hub.large) == (1, before, {})
    assert "knowledge/documents/pay.md" in done.stdout and "\n  routes.json" in done.stdout


@pytest.mark.heavy
def test_a_missing_space_is_named(clone, hub):
    done = space(clone, hub, "ada/other", "--yes")
    assert (done.returncode, "ada/other was not found" in done.stderr) == (2, True)


def test_a_missing_document_or_two_of_one_name_are_refused(clone):
    from agent.space import SpaceUpload  # which refuses before it asks the Hub

    with pytest.raises(ValueError, match=r"absent\.md does not exist"):
        SpaceUpload("ada/desk", [clone / "absent.md"], [])
    with pytest.raises(ValueError, match=r"would both be knowledge/documents/__init__\.py"):
        SpaceUpload("ada/desk", [clone / "agent" / "__init__.py", clone / "knowledge" / "__init__.py"], [])
