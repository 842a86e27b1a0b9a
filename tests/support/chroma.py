"""A real Chroma server on loopback, which a test can stop and start again."""

import subprocess
import sys
from pathlib import Path

from tests.support.servers import eventually, free_port, is_listening


class Chroma:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        options = ["--host", "127.0.0.1", "--port", str(self.port), "--path", str(self.folder)]
        command = [str(Path(sys.executable).with_name("chroma")), "run", *options]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        eventually(lambda: is_listening(self.port) or self.process.poll() is not None)
        assert self.process.poll() is None, "Chroma did not start"
        return self

    def stop(self, *_):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.stop()
        return self.start()

    __enter__, __exit__ = start, stop
