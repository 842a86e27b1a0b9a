"""What offers add to declining, and what our own work costs in a turn that a model reads. Both in embeddings."""

import json
import tempfile
from pathlib import Path
from typing import Any

from langchain_core.language_models import SimpleChatModel
from langchain_core.messages import BaseMessage

from agent import Assistant, Settings, default_tools
from agent.models import trial
from agent.text import toml_beside
from benchmarks.measure import medians, report

RUNS = range(100, 130)
LEDGER = "Date,Payee,Units,Amount\n" + "".join(
    f"2025-{n % 12 + 1:02}-09,Shop {n % 7},{n % 5},{n}.5\n" for n in range(300)
)
UNPROVED = {
    "a story": "it says up to 60% off and the lamp was {}, what does it cost now?",
    "a table": "which payee got the most, over {} or so?",
}
READ = "Nadia had {} acorns. Her cousin gave her 26 more. How many does she have now?"


class Instant(SimpleChatModel):
    """Replies at once, so that all the time is ours."""

    reply: str = ""

    @property
    def _llm_type(self) -> str:
        return "instant"

    def _call(self, messages: list[BaseMessage], *_: Any, **__: Any) -> str:
        known = toml_beside(trial.__file__, "trial.toml")
        if messages[0].text != known["prompt"]:
            return self.reply
        return "\n".join(f"{number}. {each['example']}" for number, each in enumerate(known["readings"], 1))


def main(folder: Path) -> None:
    (ledger := folder / "ledger.csv").write_text(LEDGER, encoding="utf-8")
    with Assistant(Settings(data_dir=folder / "plain", model="none"), tools=default_tools()) as assistant:
        assistant.knowledge.add(ledger)
        suggests = {name: tool.suggest for name, tool in assistant.tools.items()}

        def ask(message: str, *, offers: bool) -> None:
            for name, tool in assistant.tools.items():
                tool.suggest = suggests[name] if offers else None
            assistant.ask(message)

        for name, message in UNPROVED.items():
            offering, declining, embedding = medians(
                RUNS,
                lambda n, message=message: ask(message.format(n), offers=True),
                lambda n, message=message: ask(message.format(n + 100), offers=False),
                lambda n, message=message: assistant.encoder.embed(message.format(n + 200)),
            )
            report(f"offers for {name}, beyond declining", offering - declining, embedding, "ms", at_most=2)

    with Assistant(Settings(data_dir=folder / "read"), model=(model := Instant())) as assistant:
        assistant.knowledge.add(ledger)

        def read(n: int) -> None:
            model.reply = json.dumps([{"tool": "calculator", "input": f"{n}+26"}])
            assert assistant.ask(READ.format(n), conversation="c").results[0].value == str(n + 26)

        turn, embedding = medians(RUNS, read, lambda n: assistant.encoder.embed(READ.format(n + 200)))
        report("our own work in a sum that a model reads", turn, embedding, "ms", at_most=5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
