"""Runs an MCP server, and ends it with all its children once the app is gone: `keeper.py APP_PID COMMAND...`.

A server should leave when its input closes, but a hung one does not, and an app that was killed cannot end it.
This is a script of its own, started as the leader of a new process group.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress


def keep(app: int, command: list[str]) -> None:
    server = subprocess.Popen(command)
    # The pipes are the server's alone, so that the app sees them close when it dies.
    os.close(0)
    os.close(1)
    while os.getppid() == app and server.poll() is None:
        with suppress(subprocess.TimeoutExpired):
            server.wait(0.2)
    with suppress(subprocess.TimeoutExpired):
        server.wait(1)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    keep(int(sys.argv[1]), sys.argv[2:])
