"""The travel desk of examples/, with a scripted model that searches, books and reports.

with TravelDesk(tmp_path) as desk:
    assistant = Assistant(desk.settings())        # or a child process, with desk.environment
    turn = assistant.ask(HOTEL)                   # waits to run book_hotel with ROOM
    assistant.confirm(turn.id)                    # the answer now holds "Booked DEMO-0001"
    assert len(desk.bookings) == 1
"""

import json
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support.model_server import Calls, ModelServer
from tests.support.servers import eventually, free_port, is_listening

EXAMPLE = Path(__file__).parents[2] / "examples" / "travel_desk"
HOTEL = "Book a hotel in Chengdu for tomorrow night"
FLIGHT = "Book a return flight from Shanghai to Chengdu"
BOTH = "我有明后两天(从上海)去成都的出差，请帮我预订酒店和往返机票"
ROOM = {"hotel": "Panda Lodge", "check_in": "2027-03-08", "nights": 1}
OUT, BACK = {"flight": "DEMO101", "date": "2027-03-08"}, {"flight": "DEMO102", "date": "2027-03-09"}
PLANS = {
    "book_hotel": [Calls("search_hotels", {"city": "成都"}), Calls("book_hotel", ROOM)],
    "buy_airplane_ticket": [
        Calls("search_flights", {"origin": "Shanghai", "destination": "Chengdu"}),
        Calls("buy_airplane_ticket", OUT, "buy_airplane_ticket", BACK),
    ],
}


def travel_agent(asked):
    """Plays whichever specialist is asking. The router's calls, and llm's, get small talk."""
    plan = next((PLANS[tool] for tool in asked.tools if tool in PLANS), None)
    if not plan:
        return "Happy to chat."
    step = sum("tool_calls" in message for message in asked.messages)
    return plan[step] if step < len(plan) else " ".join(asked.said_by("tool")[1:])


@contextmanager
def listening(script, port, *arguments):
    """Run an MCP server's script over streamable HTTP."""
    with subprocess.Popen([sys.executable, script, "--port", str(port), *arguments]) as process:
        try:
            eventually(lambda: is_listening(port) or process.poll() is not None)
            assert process.poll() is None, "the MCP server did not start"
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            process.kill()


class TravelDesk(ExitStack):
    def __init__(self, folder, transport="stdio"):
        super().__init__()
        self.file = folder / "specialists.json"
        self.ledger = folder / "bookings.jsonl"
        self.transport = transport

    def __enter__(self):
        self.model = self.enter_context(ModelServer(default=travel_agent))
        self.environment = {**self.model.environment, "SWITCHBOARD_SPECIALISTS": str(self.file)}
        roster = json.loads((EXAMPLE / "specialists.json").read_bytes())
        servers, ledger = roster["mcpServers"], ["--ledger", str(self.ledger)]
        if self.transport == "stdio":
            servers["travel"] |= {"cwd": str(EXAMPLE), "args": [*servers["travel"]["args"], *ledger]}
        else:
            servers["travel"] = {"url": self.enter_context(listening(EXAMPLE / "server.py", free_port(), *ledger))}
        self.file.write_text(json.dumps(roster))
        self.ledger.write_text("")
        return self

    def settings(self, **others):
        return self.model.settings(specialists=self.file, **others)

    @property
    def bookings(self):
        """What the MCP server has really booked."""
        return [json.loads(line)["what"] for line in self.ledger.read_text(encoding="utf-8").splitlines()]
