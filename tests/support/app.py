"""The real app, as a child process on a free loopback port.

with App(tmp_path, SWITCHBOARD_PUBLIC="1") as app:
    httpx.get(app.url)
    app.restart()       # the same port and data
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

import httpx

from tests.support.servers import eventually, free_port, is_listening

ROOT = Path(__file__).parents[2]
OWN_SETTINGS = ("SWITCHBOARD_", "OPENAI_", "LANGFUSE_", "GRADIO_", "SPACE_")


class App:
    """It has no language model and no weather service, unless the environment given names them."""

    def __init__(self, folder, *, script=ROOT / "app.py", runner=(), **environment):
        self.folder, self.script, self.port = Path(folder), script, free_port()
        self.runner = runner
        self.url = f"http://127.0.0.1:{self.port}"
        self.data = self.folder / "data"
        self.log = self.folder / f"app-{self.port}.log"
        nowhere = f"http://127.0.0.1:{free_port()}"
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(OWN_SETTINGS)},
            "GRADIO_SERVER_PORT": str(self.port),
            "SWITCHBOARD_DATA_DIR": str(self.data),
            "SWITCHBOARD_MODEL": "none",
            "SWITCHBOARD_WEATHER_URL": nowhere,
            "SWITCHBOARD_GEOCODING_URL": nowhere,
            **environment,
        }

    def start(self):
        """Returns once the page is served. The models may still be loading."""
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, *self.runner, self.script],
                cwd=self.folder,
                env=self.environment,
                stdout=log,
                stderr=log,
            )
        try:
            eventually(self._is_serving, 120)
        except BaseException:
            self.kill()
            raise
        return self

    def stop(self, *_):
        self.process.terminate()
        try:
            self.process.wait(30)
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def post(self, path, body=None, **headers):
        """Header names are written with underscores."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return httpx.post(self.url + path, json=body or {}, headers=headers, timeout=120, trust_env=False)

    def ask(self, *arguments, **headers):
        """The turn that /ask gives."""
        return self.post("/gradio_api/run/ask", {"data": arguments}, **headers).raise_for_status().json()["data"][0]

    def event(self, name, *inputs, data=None, **headers):
        """Call one of the page's events directly, as anybody could. Of one that streams, this gives the first reply."""
        body = {"data": inputs, "event_data": data, "session_hash": "direct"}
        reply = self.post(f"/gradio_api/run/{name}", body, **headers)
        return self._queued(name, body, headers) if reply.status_code == 404 else reply

    def _queued(self, name, body, headers):
        """On a Space, an event that uses the queue can be called only through it."""
        events = httpx.get(f"{self.url}/config", trust_env=False).json()["dependencies"]
        [number], session = [event["id"] for event in events if event["api_name"] == name], uuid4().hex
        self.post("/gradio_api/queue/join", body | {"fn_index": number, "session_hash": session}, **headers)
        stream = httpx.get(f"{self.url}/gradio_api/queue/data?session_hash={session}", timeout=120, trust_env=False)
        messages = [json.loads(line.removeprefix("data:")) for line in stream.text.splitlines() if line]
        last = next(message for message in messages if message["msg"] == "process_completed")
        return httpx.Response(200 if last["success"] else 500, json=last["output"], request=stream.request)

    def wait_until_loaded(self):
        def status():
            return self.event("header_status", x_switchboard_token="s" * 20).raise_for_status().json()["data"][0]

        eventually(lambda: not re.search("state (loading|idle)", status()), 600)

    def _is_serving(self):
        assert self.process.poll() is None, self.log.read_text()
        return is_listening(self.port) and httpx.get(self.url, timeout=60, trust_env=False).is_success

    __enter__, __exit__ = start, stop
