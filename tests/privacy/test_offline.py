"""Every feature, in a network with nothing but loopback. strace also sees native code and child processes."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HOME

from agent import Settings
from agent.models.embedded.download import download
from tests.support.app import ROOT

pytestmark = pytest.mark.heavy

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CUT_OFF = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
CALLS = "connect,sendto,sendmsg,sendmmsg,?open,openat,?creat,?mkdir,mkdirat"
WATCHED = ["strace", "-ff", "--seccomp-bpf", "--decode-fds=path", f"--trace={CALLS}"]
ADDRESS = re.compile(r'sin6?_port=htons\((\d+)\)[^"]*"([^"]+)"')
WRITE = re.compile(r'(?:mkdir|creat|open(?=.*O_(?:WRONLY|RDWR|CREAT)))\w*\((?:\w+<([^>]*)>, )?"([^"]*)"')
NOT_FILES = ("/dev", "/proc")


@pytest.fixture(scope="module")
def watched(tmp_path_factory, shared_assistant):
    """The system calls, the ports that were named, and the folders that may be written to."""
    if sys.platform != "linux" or subprocess.run([*CUT_OFF, *WATCHED, "true"], capture_output=True).returncode:
        pytest.skip("this needs strace, ip and a network namespace")
    download(MODEL, lambda done, total: None)
    shared_assistant.router.prepare()
    for reranker in shared_assistant.knowledge.retriever.rerankers:
        reranker.load()
    own, home, temporary = (tmp_path_factory.mktemp(name) for name in ("own", "home", "temporary"))
    cache = Settings(_env_file=None).cache_dir
    environment = {
        **{"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": temporary, "HF_HOME": HF_HOME, "OMP_NUM_THREADS": "1"},
        **{"PYTHONPATH": ROOT, "PYTHONDONTWRITEBYTECODE": "1"},
        **{"SWITCHBOARD_DATA_DIR": own / "data", "SWITCHBOARD_CACHE_DIR": cache},
        "MPLCONFIGDIR": own,  # Gradio imports matplotlib if it is there, and only the benchmarks install it.
    }
    program = [sys.executable, "-m", "tests.privacy.every_feature", own, MODEL]
    said = subprocess.check_output([*CUT_OFF, *WATCHED, "-o", own / "calls", *program], cwd=own, env=environment)
    calls = [call for file in own.glob("calls.*") for call in file.read_text().splitlines()]
    return calls, json.loads(said.splitlines()[-1]), [own, cache, HF_HOME], temporary


def test_no_host_is_tried_that_the_user_did_not_name(watched):
    calls, ports, *_ = watched
    tried = {(found[2], int(found[1])) for call in calls if (found := ADDRESS.search(call))}
    assert tried == {("127.0.0.1", port) for port in ports}


def test_no_file_is_written_outside_our_folders_and_the_models_cache(watched):
    calls, _, folders, temporary = watched
    writes = [found for call in calls if "EEXIST" not in call and (found := WRITE.search(call))]
    paths = {Path(found[1] or folders[0], found[2]) for found in writes}
    assert folders[0] / "data" / "history.sqlite" in paths
    assert [path for path in paths if not any(map(path.is_relative_to, [*folders, temporary, *NOT_FILES]))] == []
    assert [path for path in temporary.rglob("*") if path.is_file()] == []
