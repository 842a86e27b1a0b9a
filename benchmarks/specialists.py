"""Two specialists in one turn, beside the slower one alone. The MCP server is real, and the model is scripted."""

import tempfile
import time
from pathlib import Path

from agent import Assistant
from benchmarks.measure import medians, report
from tests.support.travel import BOTH, FLIGHT, HOTEL, TravelDesk, travel_agent

MODEL_SECONDS = 0.25
RUNS = 10


def slow_agent(asked: object) -> object:
    time.sleep(MODEL_SECONDS)
    return travel_agent(asked)


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        TravelDesk(Path(folder)) as desk,
        Assistant(desk.settings(data_dir=folder, router="local")) as assistant,
    ):
        desk.model.default = slow_agent
        assert [call.tool for call in assistant.ask(BOTH).decision.calls] == ["hotel", "flight"]
        both, *alone = medians(
            range(RUNS), *(lambda _, text=text: assistant.ask(text) for text in (BOTH, HOTEL, FLIGHT))
        )
        report("two specialists, beside the slower one", both, max(alone), "ms", at_most=1.2)
