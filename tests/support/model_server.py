"""A scripted OpenAI-compatible server on loopback.

    with ModelServer("first reply", Error(500), Says("slow words", delay=0.1)) as server:
        assistant = Assistant(server.settings())        # or a child process, with server.environment
        ...
        assert server.requests[0].message == "what the user wrote"

Each request takes the next step of the script, and then `default`. A step is a string, `Says`, `Calls`, `Error` or
`Silence`, or a function from the `Asked` request to one of those, which suits requests that come in any order.
"""

import json
import select
import threading
import time
import uuid
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from agent.models import trial
from agent.settings import Settings
from agent.text import toml_beside

MODEL = "scripted"
TRIAL = toml_beside(trial.__file__, "trial.toml")


@dataclass
class Says:
    text: str | list[str]
    """A string is streamed word by word, and a list chunk by chunk."""
    delay: float = 0
    """Seconds before each chunk."""
    finish: str = "stop"
    """A finish reason; or after the text "cut" the connection, "end" the body with no reason, or "hang"."""
    hold: threading.Event | None = None
    """After the first chunk, waits for this."""

    @property
    def chunks(self):
        if isinstance(self.text, list):
            return self.text
        first, *rest = self.text.split(" ")
        return [first, *(f" {word}" for word in rest)]


class Calls:
    """One tool call, `Calls("book_hotel", {"city": "Chengdu"})`, or several as further pairs of arguments."""

    def __init__(self, *pairs, delay=0, reasoning=(), extra=None):
        self.calls = list(zip(pairs[::2], pairs[1::2], strict=True))
        self.delay, self.reasoning, self.extra = delay, reasoning, extra


@dataclass
class Error:
    status: int
    message: str = "scripted fault"
    headers: dict[str, str] = field(default_factory=dict)


class Silence:
    """Accepts the request and never answers."""


@dataclass
class Asked:
    """A request that the server received."""

    body: dict
    headers: dict[str, str]
    path: str = ""
    hung_up: threading.Event = field(default_factory=threading.Event)
    """Set if the client left before the reply ended."""

    @property
    def messages(self):
        return self.body["messages"]

    def said_by(self, role):
        return [message["content"] for message in self.messages if message["role"] == role]

    @property
    def system(self):
        return "\n".join(self.said_by("system"))

    @property
    def message(self):
        """The user's last message."""
        return self.said_by("user")[-1]

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", ())]


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 512
    fingerprint = None
    is_weak = False
    """It fails the trial of a new model, which is answered outside the script and only counted."""
    trials = 0
    context = None
    """With one, it has Ollama's own API too."""
    is_loaded = False
    page = None
    """With one, it is a website, which gives that for any address."""

    def __init__(self, *script, default="A scripted reply.", models=(MODEL,), port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.script = deque(script)
        self.default = default
        self.models = models
        self.requests: list[Asked] = []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.environment = {"OPENAI_BASE_URL": self.url, "SWITCHBOARD_MODEL": MODEL}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def settings(self, **others):
        return Settings(**{"openai_base_url": self.url, "model": MODEL, **others})

    def then(self, *steps):
        """Add to the script."""
        self.script.extend(steps)

    def step_for(self, asked):
        if asked.body.get("messages", [{}])[0].get("content") == TRIAL["prompt"]:
            self.trials += 1
            replies = ("1+1" if self.is_weak else reading["example"] for reading in TRIAL["readings"])
            return Says(["\n".join(f"{number}. {reply}" for number, reply in enumerate(replies, 1))])
        self.requests.append(asked)
        try:
            step = self.script.popleft()
        except IndexError:
            step = self.default
        step = step(asked) if callable(step) else step
        return Says(step) if isinstance(step, str) else step


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        if self.server.page:
            self.send_page()
        elif self.path == "/api/ps" and self.server.context:
            loaded = [{"name": f"{MODEL}:latest", "context_length": self.server.context}] * self.server.is_loaded
            self.send_json(200, {"models": [{"name": "other:latest", "context_length": 512}, *loaded]})
        else:
            self.send_json(200, {"object": "list", "data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.page:
            return self.send_page()
        if self.path == "/api/generate":
            self.server.is_loaded = True
            return self.send_json(200, {"done": True})
        asked = Asked(body, {name.lower(): value for name, value in self.headers.items()}, self.path)
        try:
            match step := self.server.step_for(asked):
                case Error():
                    self.send_json(step.status, {"error": {"message": step.message}}, step.headers)
                case Silence():
                    self.wait_until(lambda: False)
                case Calls() | Says() if self.path.endswith("/responses"):
                    self.stream_response(step, body.get("include", ()))
                case Calls():
                    self.stream_calls(step)
                case Says():
                    self.stream_text(step)
        except ConnectionError:
            asked.hung_up.set()
            self.close_connection = True
        return None

    def send_page(self):
        self.begin(200, {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(self.server.page)})
        self.wfile.write(self.server.page)

    def stream_text(self, step):
        self.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for chunk in step.chunks:
            self.pause(step.delay)
            self.send_delta({"role": "assistant", "content": chunk})
            if step.hold:
                self.wait_until(step.hold.is_set)
        match step.finish:
            case "cut":
                self.close_connection = True
            case "hang":
                self.wait_until(lambda: False)
            case "end":
                self.send_chunk("")
            case reason:
                self.finish_with(reason)

    def stream_calls(self, step):
        self.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        self.pause(step.delay)
        for thought in step.reasoning:
            self.send_delta({"role": "assistant", "reasoning_content": thought})
        for index, (name, arguments) in enumerate(step.calls):
            function = {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}
            call = {"index": index, "id": f"call_{uuid.uuid4().hex}", "type": "function", "function": function}
            call |= {"extra_content": step.extra} if step.extra else {}
            self.send_delta({"role": "assistant", "tool_calls": [call]})
        self.finish_with("tool_calls")

    def stream_response(self, step, include):
        """In the events of the Responses API."""
        self.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        if isinstance(step, Calls):
            [(name, arguments)] = step.calls
            item = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": name, "arguments": ""}
            delta = {"type": "response.function_call_arguments.delta", "delta": json.dumps(arguments)}
        else:
            item = {"type": "message", "id": "msg_1", "role": "assistant", "content": [], "status": "in_progress"}
            delta = {"type": "response.output_text.delta", "delta": step.text, "content_index": 0}
        thought = {"type": "reasoning", "id": "rs_1", "summary": []}
        sealed = thought | ({"encrypted_content": "sealed"} if "reasoning.encrypted_content" in include else {})
        response = {"id": "resp_1", "object": "response", "created_at": 0, "model": MODEL, "output": [], "tools": []}
        response |= {"parallel_tool_calls": True, "tool_choice": "auto", "status": "completed"}
        for event in (
            {"type": "response.output_item.added", "output_index": 0, "item": thought},
            {"type": "response.output_item.done", "output_index": 0, "item": sealed},
            {"type": "response.output_item.added", "output_index": 1, "item": item},
            delta | {"output_index": 1, "item_id": item["id"]},
            {"type": "response.completed", "response": response},
        ):
            self.send_chunk(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n")
        self.send_chunk("")

    def pause(self, seconds):
        end = time.monotonic() + seconds
        self.wait_until(lambda: time.monotonic() >= end, min(seconds, 0.02))

    def wait_until(self, condition, interval=0.02):
        """A client sends nothing while it waits for a reply, so a readable socket is one that it has closed."""
        while not condition():
            if self.server.closing.is_set() or select.select([self.connection], [], [], interval)[0]:
                raise ConnectionResetError

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def send_json(self, status, value, headers=None):
        body = json.dumps(value).encode()
        self.begin(status, {"Content-Type": "application/json", "Content-Length": len(body), **(headers or {})})
        self.wfile.write(body)

    def send_delta(self, delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        event = {"id": "chat", "object": "chat.completion.chunk", "created": 0, "model": MODEL, "choices": [choice]}
        self.send_chunk(f"data: {json.dumps(event | {'system_fingerprint': self.server.fingerprint})}\n\n")

    def finish_with(self, reason):
        self.send_delta({}, reason)
        self.send_chunk("data: [DONE]\n\n")
        self.send_chunk("")

    def send_chunk(self, text):
        data = text.encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
