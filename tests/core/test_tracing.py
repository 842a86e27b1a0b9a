"""The real Langfuse client, in a process of its own, against a loopback collector."""

import gzip
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.model_server import ModelServer

KEYS = {"LANGFUSE_PUBLIC_KEY": "pk-test", "LANGFUSE_SECRET_KEY": "sk-test"}
TWO_TURNS = """
from agent import Assistant
with Assistant() as assistant:
    assistant.ask("17*23")
    assistant.ask("tell me a joke", tool="llm")
    print("answered", flush=True)
"""


class Collector(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        body = gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body
        self.server.awake.wait()
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
            self.server.spans += [span for scope in resource.scope_spans for span in scope.spans]
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def collector():
    with ThreadingHTTPServer(("127.0.0.1", 0), Collector) as server:
        server.spans, server.awake = [], threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.awake.set()
        server.shutdown()


def trace(collector, keys):
    """The collector is silent until both turns are answered, so a turn that waited for it would never end."""
    with ModelServer() as model:
        ours = {"PYTHONPATH": str(Path(__file__).parents[2]), "LANGFUSE_FLUSH_AT": "1", "LANGFUSE_TIMEOUT": "600"}
        address = {"LANGFUSE_BASE_URL": f"http://127.0.0.1:{collector.server_port}"}
        environment = os.environ | model.environment | ours | address | keys
        with subprocess.Popen([sys.executable, "-c", TWO_TURNS], env=environment, stdout=subprocess.PIPE) as process:
            deadline = threading.Timer(120, process.kill)
            deadline.start()
            said = process.stdout.readline()
            deadline.cancel()
            collector.awake.set()
    assert said == b"answered\n"
    return collector.spans


def test_each_turn_is_a_trace_with_its_decision_tool_calls_and_model_calls(collector):
    traces = {}
    for span in trace(collector, KEYS):
        traces.setdefault(span.trace_id, []).append(span)
    sums, jokes = sorted(traces.values(), key=lambda spans: "llm" in {span.name for span in spans})
    assert {"turn", "route", "guard", "calculator", "compose"} <= {span.name for span in sums}
    assert "confidence" in str(next(span for span in sums if span.name == "guard").attributes)
    assert any('"generation"' in str(span.attributes) and "A scripted reply" in str(span.attributes) for span in jokes)


def test_without_the_keys_nothing_is_sent(collector):
    assert trace(collector, {}) == []
